"""The real `huoji` command, run as its users run it."""

import asyncio
import itertools
import json
import os
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from huoji.bot.new_shop import create_shop
from huoji.config.settings import Settings
from tests import forking
from tests.servers import free_port
from tests.shops import listening, until

HUOJI = str(Path(sys.executable).with_name("huoji"))
_OUR_SETTINGS = Settings.variable_names() | {"HUOJI_SHOP", "LANGSMITH_TRACING"}
_OUR_SETTINGS |= {"PYTHONDONTWRITEBYTECODE"}  # or each start would compile Huoji afresh


def environment(**settings):
    """The developer's own keys and addresses must not reach a test."""
    return {name: value for name, value in os.environ.items() if name not in _OUR_SETTINGS} | settings


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


async def huoji(*arguments, lines=(), cwd=None, **settings):
    """In a process of its own, with the imports done."""
    with tempfile.TemporaryDirectory() as folder:
        _, out, err = streams = [Path(folder, name) for name in ("in", "out", "err")]
        for path, text in zip(streams, (_typed(lines), "", ""), strict=True):
            path.write_text(text, "utf-8")
        command = list(map(str, arguments))
        process = await asyncio.to_thread(
            forking.start, command, streams, cwd or Path.cwd(), environment(**settings)
        )
        try:
            await until(lambda: not process.is_alive(), 200)
        finally:
            process.kill()
        return Finished(process.exitcode, out.read_text("utf-8"), err.read_text("utf-8"))


def _typed(lines):
    return "".join(f"{line}\n" for line in lines)


async def installed_huoji(*arguments, lines=(), cwd=None, **settings):
    """The installed script in a new interpreter, for what depends on how it starts."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        HUOJI,
        *map(str, arguments),
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        cwd=cwd,
        env=environment(**settings),
    )
    out, err = await process.communicate(_typed(lines).encode())
    encoding = "utf-8" if "--json" in arguments else settings.get("PYTHONIOENCODING", "utf-8")
    return Finished(process.returncode, out.decode(encoding), err.decode(encoding))


class Served:
    """One `huoji serve` process."""

    def __init__(self, process, port, log_path):
        self.process, self.port, self._log_path = process, port, log_path
        self.url = f"http://127.0.0.1:{port}"

    @property
    def log(self):
        return self._log_path.read_text()

    async def stop(self, how=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(how)
        return await self.process.wait()

    async def kill(self):
        return await self.stop(signal.SIGKILL)


class Deployment:
    """`async with Deployment(folder, SETTING=...) as shop:` ends every process that it started."""

    def __init__(self, folder, sample="geek-mall", **settings):
        if not (folder / "huoji.toml").exists():
            create_shop(folder, sample)
        self.folder = folder
        self.settings = {"HUOJI_SHOP": str(folder), "HUOJI_RATE_LIMITS": "off"} | settings
        self.started = []
        self._numbers = itertools.count()

    async def serve(self, *arguments, port=None, caught_up=True, **settings):
        """Without `caught_up`, it returns as soon as the port answers."""
        port = port or free_port()
        log_path = self.folder / f"serve-{next(self._numbers)}.log"
        with log_path.open("w") as log:
            env = environment(**self.settings | settings, HUOJI_PORT=str(port))
            process = await asyncio.create_subprocess_exec(
                HUOJI, "serve", *arguments, stderr=log, stdout=log, env=env
            )
        served = Served(process, port, log_path)
        self.started.append(served)
        await until(lambda: process.returncode is not None or listening(port), 200)
        if caught_up:
            signs = ("Caught up", "The encoder could not be loaded")
            await until(lambda: process.returncode is not None or any(s in served.log for s in signs), 400)
        assert process.returncode is None, served.log
        return served

    async def run(self, *arguments, **more):
        return await huoji(*arguments, **self.settings | more)

    async def listed(self, what):
        return (await self.run(what, "list", "--json")).rows

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for served in self.started:
            await served.kill()

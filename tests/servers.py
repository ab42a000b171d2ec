"""Real Redis and PostgreSQL servers on free loopback ports."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def require(program, *folders):
    """The program's path. Without it the test is skipped, except in CI, where a skip would hide a gap."""
    path = shutil.which(program, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{program} is not installed")
    return path


class Server:
    """A process that can be stopped and started again on the same port."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="huoji-test-"))
        self.run_options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def start(self):
        self.process = subprocess.Popen(self.command, **self.run_options)
        deadline = time.monotonic() + 60
        while subprocess.run(self.ready_command, **self.run_options).returncode:
            assert self.process.poll() is None and time.monotonic() < deadline, (
                f"{self.command} did not start"
            )
            time.sleep(0.05)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class RedisServer(Server):
    def __init__(self):
        server, client = require("redis-server"), require("redis-cli")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.command = [server, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.ready_command = [client, "-u", self.url, "ping"]

    def flush(self):
        subprocess.run([*self.ready_command[:-1], "flushall"], check=True, **self.run_options)


class PostgresServer(Server):
    stop_signal = signal.SIGINT  # SIGTERM would wait for clients to leave

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.programs = Path(require("initdb", *debian)).resolve().parent
        super().__init__()
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
            self.run_options["user"] = "nobody"
        initdb = [self.programs / "initdb", "-D", "data", "-U", "huoji", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run([*initdb, "--no-locale"], check=True, **self.run_options)
        self.address = ["-h", "127.0.0.1", "-p", str(self.port)]
        self.command = [self.programs / "postgres", "-D", "data", "-F", "-k", "", *self.address]
        self.ready_command = [self.programs / "pg_isready", "-U", "huoji", *self.address]

    def create_database(self, name, template="template1"):
        createdb = [self.programs / "createdb", "-U", "huoji", *self.address, "-T", template, name]
        subprocess.run(createdb, check=True, **self.run_options)
        return f"postgresql://huoji@127.0.0.1:{self.port}/{name}"

    def require_tls(self):
        """Before it starts. Returns the certificate, which is for 127.0.0.1 and signs itself."""
        data = self.folder / "data"
        request = [require("openssl"), "req", "-x509", "-nodes", "-subj", "/CN=test", "-days", "2"]
        request += ["-newkey", "rsa:2048", "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", data / "server.key", "-out", data / "server.crt"]
        subprocess.run([*request, *files], check=True, **self.run_options)
        (data / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 trust\n")
        self.command.append("-l")
        return data / "server.crt"


class PgBouncer(Server):
    """In transaction mode it has fewer connections to the server than Huoji opens, and takes them in turn."""

    def __init__(self, postgres, mode):
        program = require("pgbouncer", "/usr/sbin")
        super().__init__()
        (self.folder / "users.txt").write_text('"huoji" ""\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {self.port}\nunix_socket_dir =\nauth_type = trust\nauth_file = users.txt\n"
            f"pool_mode = {mode}\nserver_round_robin = 1\n"
            f"default_pool_size = {20 if mode == 'session' else 3}\n"
        )
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
            self.run_options["user"] = "nobody"
        self.command = [program, "pgbouncer.ini"]
        self.ready_command = [*postgres.ready_command[:-1], str(self.port)]

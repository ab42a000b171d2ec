"""A mirror of the Hugging Face hub with one model. Like real mirrors, it passes on pointers into Xet."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web
from aiohttp.test_utils import TestServer

MODEL, COMMIT = "shop/tiny", "c" * 40


@dataclass
class HubStandIn:
    folder: Path
    """The model's files."""
    is_down: bool = False
    weights_served: int = 0
    xet_requests: int = 0

    async def __aenter__(self):
        app = web.Application(middlewares=[self._guard])
        app.router.add_get(f"/api/models/{MODEL}/tree/{{revision}}", self._tree)
        app.router.add_get(f"/api/models/{MODEL}/xet-read-token/{{revision}}", self._xet)
        app.router.add_get(f"/api/models/{MODEL}{{revision:.*}}", self._model)
        app.router.add_get(f"/{MODEL}/resolve/{{revision}}/{{name:.+}}", self._file)
        self._server = TestServer(app, host="127.0.0.1")
        await self._server.start_server()
        self.url = str(self._server.make_url("")).rstrip("/")
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    @web.middleware
    async def _guard(self, request, handler):
        return web.Response(status=403) if self.is_down else await handler(request)

    async def _model(self, _):
        return web.json_response({"id": MODEL, "sha": COMMIT})

    async def _tree(self, _):
        files = {path.relative_to(self.folder).as_posix(): path for path in self.folder.rglob("*.*")}
        return web.json_response(
            [
                {"type": "file", "path": name, "size": path.stat().st_size, "oid": _sha256(path)[:40]}
                for name, path in files.items()
            ]
        )

    async def _xet(self, _):
        self.xet_requests += 1
        return web.Response(status=404)

    async def _file(self, request):
        path = self.folder / request.match_info["name"]
        if not path.is_file():
            return web.Response(status=404, headers={"X-Error-Code": "EntryNotFound"})
        headers = {"X-Repo-Commit": COMMIT, "ETag": f'"{_sha256(path)[:40]}"'}
        if path.suffix == ".safetensors":
            self.weights_served += request.method == "GET"
            headers["ETag"] = f'"{_sha256(path)}"'
            headers["X-Xet-Hash"] = _sha256(path)[::-1]
            headers["X-Xet-Refresh-Route"] = f"{self.url}/api/models/{MODEL}/xet-read-token/{COMMIT}"
        return web.Response(body=path.read_bytes(), headers=headers)


def _sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()

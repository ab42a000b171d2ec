"""Takes whatever is posted to it, as a group robot or a webhook would."""

from collections import defaultdict

from aiohttp import web


class Receiver:
    def __init__(self):
        self.taken = defaultdict(list)
        """JSON bodies, by the first part of the path."""
        self.refusing = {}
        """The status to answer with, likewise."""
        self.codes = {}
        """The `errcode` to answer with inside a 200, likewise."""
        self.queries = {}

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{name}{rest:.*}", self._take)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _take(self, request):
        name = request.match_info["name"]
        if name in self.refusing:
            return web.Response(status=self.refusing[name])
        if request.method == "GET":
            raise web.HTTPNotFound
        self.queries[name] = request.query
        if not (code := self.codes.get(name, 0)):
            self.taken[name].append(await request.json())
        return web.json_response({"errcode": code})

"""What the loopback sites share: a port, a list of writes, and faults."""

import asyncio

from aiohttp import web
from aiohttp.test_utils import TestServer


class SiteServer:
    """Each fault strikes once: the next write of that name, or of any name."""

    def __init__(self):
        self.writes = []  # the names of those that worked, in order
        self.hanging = asyncio.Event()  # set once a write hangs
        self._resumed = asyncio.Event()
        self._faults = {}
        app = web.Application(client_max_size=2**25)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._server = TestServer(app, host="127.0.0.1")

    async def __aenter__(self):
        await self._server.start_server()
        self.url = f"http://127.0.0.1:{self._server.port}"
        return self

    async def __aexit__(self, *error):
        self.resume()
        await self._server.close()

    def refuse(self, name=None, *, status=403, message="Sorry, you are not allowed to do that."):
        self._faults[name] = ("refuse", web.json_response({"message": message}, status=status))

    def fail_after(self, name=None):
        """The write works, and a gateway loses its answer."""
        self._faults[name] = ("fail", web.Response(status=504, text="Gateway Timeout"))

    def hang_after(self, name=None):
        """The write works, and is not answered until `resume`."""
        self.hanging.clear()
        self._resumed.clear()
        self._faults[name] = ("hang", None)

    def resume(self):
        self._resumed.set()

    async def write(self, name, change, *arguments):
        fault, response = self._faults.pop(name, None) or self._faults.pop(None, (None, None))
        if fault == "refuse":
            return response
        result = change(*arguments)
        self.writes.append(name)
        if fault == "hang":
            self.hanging.set()
            await self._resumed.wait()
        return response if fault == "fail" else result

    async def _handle(self, request):
        result = await self.answer(request)
        return result if isinstance(result, web.Response) else web.json_response(result)

"""The ways in which a call to the loopback Discord can be made to go wrong."""

import asyncio

from aiohttp import web

from tests.servers.discord_limits import answer

KINDS = ("429", "global_429", "500", "hang", "garbage", "drop_after_store", "bad_form")
CALLS = ("send", "edit", "upload", "history", None)


class Faults:
    def __init__(self):
        self.pending = []
        self.hang_seconds = 60
        self.retry_after = 0.05

    def add(self, kind, times, on):
        assert kind in KINDS
        assert on in CALLS
        self.pending += [(kind, on)] * times

    def take(self, call):
        for index, (kind, on) in enumerate(self.pending):
            if on in (call, None):
                del self.pending[index]
                return kind
        return None

    async def apply(self, call, request, handler):
        """Only `drop_after_store` lets the call take effect."""
        match kind := self.take(call):
            case None:
                return await handler(request)
            case "429" | "global_429":
                body = {"retry_after": self.retry_after, "global": kind == "global_429"}
                return answer(body | {"message": "Rate limited"}, 429, {"Via": "1.1 google"})
            case "500":
                return answer({"code": 0, "message": "Internal Server Error"}, 500)
            case "bad_form":
                return answer({"code": 50035, "message": "Invalid Form Body"}, 400)
            case "garbage":
                return web.Response(text="<html>Just a moment…</html>", content_type="text/html")
            case "hang":
                await asyncio.sleep(self.hang_seconds)
            case "drop_after_store":
                await handler(request)
        if request.transport:
            request.transport.abort()
        return web.Response()

"""A web site, a Tavily and a SearXNG on one loopback port."""

import asyncio
from dataclasses import dataclass
from html import escape

from aiohttp import web
from aiohttp.test_utils import TestServer

HOST = "127.0.0.1"
TAVILY_KEY = "tvly-test-key"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    json: dict | None


class WebServer:
    """Started by `async with`. Each method that sets up a path returns its URL."""

    def __init__(self):
        self.requests = []
        self.searches = []  # the queries that either search API was given
        self.results = []  # what both find: dicts of url, title, content and maybe raw_content
        self.search_status = 200
        self._handlers = {"/tavily/search": self._tavily, "/searxng/search": self._searxng}
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._server = TestServer(app, host=HOST)

    async def __aenter__(self):
        await self._server.start_server()
        return self

    async def __aexit__(self, *error):
        await self._server.close()

    def url(self, path="", *, host=HOST):
        return f"http://{host}:{self._server.port}{path}"

    @property
    def tavily_url(self):
        return self.url("/tavily")

    @property
    def searxng_url(self):
        return self.url("/searxng")

    @property
    def env(self):
        """The settings that let a bot fetch from this site and search it through SearXNG."""
        return {"COPYDESK_FETCH_ALLOWED_HOSTS": HOST, "SEARXNG_URL": self.searxng_url}

    def serve(self, path, body, content_type="text/html", *, status=200, headers=None):
        async def handler(request):
            return web.Response(
                body=body.encode() if isinstance(body, str) else body,
                status=status,
                headers={"Content-Type": content_type, **(headers or {})},
            )

        self._handlers[path] = handler
        return self.url(path)

    def page(self, path, title, *paragraphs):
        """An article, between a menu and a footer that a reader should leave out."""
        article = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
        return self.serve(
            path,
            f"<!doctype html><html><head><title>{escape(title)}</title></head><body>"
            '<nav><a href="/">Home</a> <a href="/pricing">Pricing</a></nav>'
            f"<article><h1>{escape(title)}</h1>{article}</article>"
            "<footer>All rights reserved</footer></body></html>",
            "text/html; charset=utf-8",
        )

    def redirect(self, path, to):
        return self.serve(path, "", status=302, headers={"Location": to})

    def stall(self, path):
        """A path that never answers."""
        self._handlers[path] = lambda request: asyncio.Event().wait()
        return self.url(path)

    async def _handle(self, request):
        body = await request.json() if request.can_read_body else None
        self.requests.append(
            Request(request.method, request.path, dict(request.query), dict(request.headers), body)
        )
        if request.path not in self._handlers:
            raise web.HTTPNotFound
        return await self._handlers[request.path](request)

    async def _tavily(self, request):
        if request.method != "POST":
            raise web.HTTPMethodNotAllowed(request.method, ["POST"])
        if request.headers.get("Authorization") != f"Bearer {TAVILY_KEY}":
            raise web.HTTPUnauthorized
        asked = await request.json()
        results = [
            {
                **result,
                "raw_content": result.get("raw_content")
                if asked.get("include_raw_content")
                else None,
            }
            for result in self.results[: asked.get("max_results", 5)]
        ]
        return self._found(asked["query"], results)

    async def _searxng(self, request):
        if request.query.get("format") != "json":
            return web.Response(text="<html>Results</html>", content_type="text/html")
        results = [
            {key: value for key, value in result.items() if key != "raw_content"}
            for result in self.results
        ]
        return self._found(request.query["q"], results)

    def _found(self, query, results):
        self.searches.append(query)
        return web.json_response({"query": query, "results": results}, status=self.search_status)

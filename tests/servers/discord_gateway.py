"""The loopback Discord's gateway: sessions that identify, take events and resume."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from tests.servers.chat import until

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11
DELAY_SECONDS = 0.2


@dataclass(eq=False)
class Link:
    """One socket. Frames go through a queue, so that plain functions can send them in order."""

    socket: web.WebSocketResponse
    transport: asyncio.Transport
    outbox: asyncio.Queue = field(default_factory=asyncio.Queue)
    heartbeats: int = 0

    def send(self, op, data=None):
        self.outbox.put_nowait(json.dumps({"op": op, "d": data}))

    async def write(self):
        with suppress(ConnectionError):
            while True:
                await self.socket.send_str(await self.outbox.get())


@dataclass
class Session:
    link: Link | None
    frames: list = field(default_factory=list)

    def dispatch(self, name, data):
        frame = {"op": DISPATCH, "t": name, "s": len(self.frames) + 1, "d": data}
        self.frames.append(json.dumps(frame))
        if self.link:
            self.link.outbox.put_nowait(self.frames[-1])


class Gateway:
    def __init__(self, chat):
        self.chat = chat
        self.sessions = {}
        self.identifies = 0
        self.intents = 0
        self.links = set()

    def dispatch(self, name, data):
        for session in self.sessions.values():
            session.dispatch(name, data)

    def dispatch_unreliably(self, name, data):
        """For what people do, which `event_fault` may duplicate, delay or drop."""
        match self.chat.event_fault and self.chat.event_fault():
            case "duplicate":
                self.dispatch(name, data)
                self.dispatch(name, data)
            case "delay":
                asyncio.get_running_loop().call_later(DELAY_SECONDS, self.dispatch, name, data)
            case None:
                self.dispatch(name, data)

    async def connected(self):
        """Ask for a heartbeat, because the socket of a killed bot looks open for a moment."""
        while True:
            link = await until(lambda: next(filter(None, self._listening()), None))
            beats = link.heartbeats
            link.send(HEARTBEAT)
            await until(lambda: link.heartbeats > beats or link not in self._listening())  # noqa: B023
            if link in self._listening():
                return

    async def disconnect(self, *, resumable=True, code=4000):
        for session in self.sessions.values():
            session.link = None
        if not resumable:
            self.sessions.clear()
        for link in list(self.links):
            await link.socket.close(code=code)

    async def serve(self, request):
        link = Link(web.WebSocketResponse(timeout=1), request.transport)
        await link.socket.prepare(request)
        self.links.add(link)
        writer = asyncio.create_task(link.write())
        link.send(HELLO, {"heartbeat_interval": 41250})
        try:
            async for frame in link.socket:
                if frame.type is web.WSMsgType.TEXT:
                    await self._answer(link, **frame.json())
        finally:
            writer.cancel()
            self.links.discard(link)
            for session in self.sessions.values():
                if session.link is link:
                    session.link = None
        return link.socket

    def _listening(self):
        return [session.link for session in self.sessions.values()]

    async def _answer(self, link, op, d):
        if op == HEARTBEAT:
            link.heartbeats += 1
            link.send(HEARTBEAT_ACK)
        elif d["token"] != self.chat.token:
            await link.socket.close(code=4004)
        elif op == IDENTIFY:
            self.intents = d["intents"]
            await self._identify(link)
        elif op == RESUME and (session := self.sessions.get(d["session_id"])):
            session.link = link
            for frame in session.frames[d["seq"] :]:
                link.outbox.put_nowait(frame)
            session.dispatch("RESUMED", {})
        else:
            link.send(INVALID_SESSION, False)

    async def _identify(self, link):
        self.identifies += 1
        if not self.chat.message_content_intent:
            await link.socket.close(code=4014)
            return
        world, session_id = self.chat.world, f"session-{self.identifies}"
        self.sessions = {key: session for key, session in self.sessions.items() if session.link}
        session = self.sessions[session_id] = Session(link)
        ready = {
            "user": world.bot.user,
            "guilds": [{"id": world.id, "unavailable": True}],
            "session_id": session_id,
            "resume_gateway_url": self.chat.url.replace("http", "ws", 1) + "/gateway",
        }
        session.dispatch("READY", ready)
        session.dispatch("GUILD_CREATE", world.guild_at_connect())

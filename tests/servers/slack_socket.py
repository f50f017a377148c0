"""The Socket Mode side of the loopback Slack."""

import asyncio
import json
import time
from contextlib import suppress
from itertools import count

from aiohttp import WSMsgType, web

from tests.servers.chat import until


class Sockets:
    def __init__(self):
        self.open = []
        self.transports = []
        self.ack_seconds = 3
        self.ack_latencies = []
        self.delivered = []  # every (type, payload) that was ever sent
        self.acknowledged = []  # payloads
        self._owed = []  # events that go out again, as retries, on the next connection
        self._waiting = {}  # envelope id -> when it was sent, its socket, and the end of the wait
        self._ids = count(1)
        self._tasks = set()

    async def serve(self, request):
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.open) + 1})
        self.open.append(socket)
        self.transports.append(request.transport)
        owed, self._owed = self._owed, []
        self.in_background(self.retry(owed))
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    sent_at, _, over = self._waiting.pop(json.loads(frame.data)["envelope_id"])
                    self.ack_latencies.append(time.monotonic() - sent_at)
                    over.set()
        finally:
            self.open.remove(socket)
            for _, sent_on, over in self._waiting.values():
                if sent_on is socket:
                    over.set()
        return socket

    async def deliver(self, kind, payload, *, attempt=0, keep=True):
        """Send an envelope and wait for its acknowledgement. Slack retries only events."""
        live = [socket for socket in self.open if not socket.closed]
        if not live:
            self._owed += [payload] * (keep and kind == "events_api")
            return
        socket, id_ = live[-1], f"envelope-{next(self._ids)}"
        envelope = {"type": kind, "envelope_id": id_, "payload": payload}
        if kind == "events_api":
            envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
        self.delivered.append((kind, payload))
        over = asyncio.Event()  # polling, for a thousand envelopes, would delay what it times
        self._waiting[id_] = time.monotonic(), socket, over
        with suppress(ConnectionError, TimeoutError):
            await socket.send_json(envelope)
            await asyncio.wait_for(over.wait(), self.ack_seconds)
        if id_ not in self._waiting:
            self.acknowledged.append(payload)
        elif kind == "events_api":
            if attempt == 0 or socket.closed:
                await self.deliver(kind, payload, attempt=attempt + 1)
            else:
                self._owed.append(payload)

    async def retry(self, events):
        for payload in events:
            await self.deliver("events_api", payload, attempt=1)

    def in_background(self, coroutine):
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def disconnect(self):
        for socket in self.open.copy():
            await socket.close()
            await until(lambda socket=socket: socket not in self.open)

    async def close(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.disconnect()

"""A loopback proxy that speaks HTTP and SOCKS5 on one port, and reaches only loopback."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy:
    """Started by `async with`. `ports` holds those that it was asked to reach."""

    def __init__(self):
        self.ports = []
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks)

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        with suppress(OSError, EOFError, asyncio.CancelledError):
            first = await reader.readexactly(1)
            greet = _socks if first == b"\x05" else _http
            port, opening = await greet(first, reader, writer)
            self.ports.append(port)
            from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
            to_server.write(opening)
            await asyncio.gather(_pipe(reader, to_server), _pipe(from_server, writer))
        writer.close()


async def _socks(_version, reader, writer):
    await reader.readexactly((await reader.readexactly(1))[0])
    writer.write(b"\x05\x00")
    kind = (await reader.readexactly(4))[3]
    await reader.readexactly({1: 4, 4: 16}.get(kind) or (await reader.readexactly(1))[0])
    port = int.from_bytes(await reader.readexactly(2))
    writer.write(b"\x05\x00\x00\x01" + bytes(6))
    return port, b""


async def _http(first, reader, writer):
    head = first + await reader.readuntil(b"\r\n\r\n")
    method, target, _ = head.decode().split(" ", 2)
    if method != "CONNECT":
        return urlsplit(target).port, head
    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
    return int(target.rpartition(":")[2]), b""


async def _pipe(reader, writer):
    try:
        while data := await reader.read(65536):
            writer.write(data)
    finally:
        writer.close()

"""`/health` and `/metrics`, for whatever watches over `copydesk run`."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from aiohttp import web
from prometheus_client import Gauge
from prometheus_client.aiohttp import make_aiohttp_handler

from bots.settings import Settings, SettingsError
from bots.threads.services import Services

log = logging.getLogger(__name__)

CONNECTED = Gauge("copydesk_platform_connected", "1 while the connection is up.", ["platform"])
BUSY_THREADS = Gauge("copydesk_busy_threads", "Threads with events that are not yet handled.")


@asynccontextmanager
async def monitoring(
    settings: Settings, services: Services, *, listening: bool = True
) -> AsyncIterator[None]:
    if not listening:  # there is no connection to report on
        services = replace(services, platforms={})
    runner = web.AppRunner(_application(services), access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        if settings.copydesk_monitor_port:
            await _listen(runner, settings)
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: Settings) -> None:
    host, port = settings.copydesk_monitor_host, settings.copydesk_monitor_port
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        problem = (
            f"Cannot serve /health on {host}:{port} ({error.strerror})."
            " Check COPYDESK_MONITOR_HOST and COPYDESK_MONITOR_PORT."
        )
        # An endpoint that nobody asked for is no reason to keep a second bot from starting.
        if settings.model_fields_set & {"copydesk_monitor_host", "copydesk_monitor_port"}:
            raise SettingsError(problem) from error
        log.warning("%s", problem)


def _application(services: Services) -> web.Application:
    export = make_aiohttp_handler()

    async def health(_: web.Request) -> web.Response:
        connected = {name: one.is_connected for name, one in services.platforms.items()}
        status = 200 if all(connected.values()) else 503
        return web.json_response({"connected": connected}, status=status)

    async def metrics(request: web.Request) -> web.StreamResponse:
        for name, platform in services.platforms.items():
            CONNECTED.labels(name).set(platform.is_connected)
        BUSY_THREADS.set(len(await services.storage.inbox.busy_threads()))
        return await export(request)

    application = web.Application()
    application.add_routes([web.get("/health", health), web.get("/metrics", metrics)])
    return application

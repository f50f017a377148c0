"""`copydesk run`."""

import asyncio
import gc
import logging
import signal
from contextlib import suppress

from bots.app import chat_platforms, open_dispatcher
from bots.cli.starting import EMBEDDED_WARNING, NO_PLATFORM
from bots.logs import start_logging
from bots.monitoring import monitoring
from bots.settings import Settings, SettingsError

log = logging.getLogger(__name__)


async def serve(settings: Settings, *, listening: bool = True) -> None:
    """Serve until SIGTERM or Ctrl-C, either of which also cuts a slow start-up short."""
    serving = asyncio.create_task(_serve(settings, listening=listening))
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
    with suppress(asyncio.CancelledError):
        await serving
    log.info("Stopped. Unfinished work resumes at the next start")


async def _serve(settings: Settings, *, listening: bool) -> None:
    if not (listening or settings.database_url):
        raise SettingsError("--worker-only needs COPYDESK_DATABASE_URL, to get its work from.")
    platforms = chat_platforms(settings)
    if not platforms:
        raise SettingsError(NO_PLATFORM)
    start_logging(settings)
    if settings.is_embedded:
        log.warning(EMBEDDED_WARNING)
    async with (
        open_dispatcher(settings, platforms, listening=listening) as dispatcher,
        monitoring(settings, dispatcher.services, listening=listening),
    ):
        dispatcher.maintain(retention_days=settings.copydesk_retention_days)
        log.info("Serving %s", " and ".join(platform.name for platform in platforms))
        await dispatcher.services.models.warm_up()
        gc.freeze()  # or each full collection would stall the loop to look at every module
        await asyncio.Event().wait()

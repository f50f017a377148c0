"""`copydesk run`."""

import asyncio
import logging
import signal

from copydesk.bots.app import chat_platforms, open_desk
from copydesk.bots.cli.starting import warn_if_embedded
from copydesk.bots.logs import log_to_stderr
from copydesk.bots.settings import Settings, SettingsError

log = logging.getLogger(__name__)


async def serve(settings: Settings) -> None:
    platforms = chat_platforms(settings)
    if not platforms:
        raise SettingsError(
            "Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN. `copydesk setup` shows how."
        )
    warn_if_embedded(settings)
    log_to_stderr()
    stopping = asyncio.Event()
    async with open_desk(settings, platforms) as desk:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
        desk.keep_house(retention_days=settings.copydesk_retention_days)
        log.info("Serving %s", " and ".join(platform.name for platform in platforms))
        await stopping.wait()

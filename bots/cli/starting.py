"""Starting a command: what keeps it from starting is said in one line."""

import asyncio
from collections.abc import Coroutine
from typing import NoReturn

import typer

from bots.settings import Settings, SettingsError, load_settings

EMBEDDED_WARNING = (
    "Using a small embedded model. For a strong one, set OPENAI_API_KEY and COPYDESK_MODEL in .env."
)
NO_PLATFORM = (
    "Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN. `copydesk setup` shows how."
)


def fail(reason: str) -> NoReturn:
    typer.echo(f"copydesk: {reason}", err=True)
    raise typer.Exit(1)


def settings_or_exit() -> Settings:
    try:
        return load_settings()
    except SettingsError as error:
        fail(str(error))


def warn_if_embedded(settings: Settings) -> None:
    if settings.is_embedded:
        typer.echo(EMBEDDED_WARNING, err=True)


def launch(command: Coroutine[None, None, None]) -> None:
    from agent.llm.types import ModelError
    from agent.proxies import BadProxy
    from bots.platform import PlatformError
    from memory.outages import Outage
    from memory.storage import StorageError

    try:
        asyncio.run(command)
    except (SettingsError, StorageError, Outage, PlatformError, BadProxy) as error:
        fail(str(error))
    except ModelError as error:
        fail(error.detail or error.cause)

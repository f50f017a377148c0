"""Starting a command: what keeps it from starting is said in one line."""

import atexit
import gc
import getpass
from collections.abc import Coroutine
from typing import TYPE_CHECKING, NoReturn

import typer

if TYPE_CHECKING:  # `--help` imports this module, and should not wait for pydantic or asyncio
    from bots.settings import Settings

EMBEDDED_WARNING = (
    "Using a small embedded model. For a strong one, set OPENAI_API_KEY and COPYDESK_MODEL in .env."
)
NO_PLATFORM = (
    "Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or DISCORD_TOKEN. `copydesk setup` shows how."
)
YOUNG_OBJECTS = 20_000  # between collections, in place of Python's 700


def fail(reason: str) -> NoReturn:
    typer.echo(f"copydesk: {reason}", err=True)
    raise typer.Exit(1)


def settings_or_exit() -> "Settings":
    from bots.settings import SettingsError, load_settings

    try:
        return load_settings()
    except SettingsError as error:
        fail(str(error))


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a user id that has no name
        return "you"


def warn_if_embedded(settings: "Settings") -> None:
    if settings.is_embedded:
        typer.echo(EMBEDDED_WARNING, err=True)


def launch(command: Coroutine[None, None, None]) -> None:
    import asyncio

    from agent.llm.types import ModelError
    from agent.proxies import BadProxy
    from bots.platform import PlatformError
    from bots.settings import SettingsError
    from memory.outages import Outage
    from memory.storage import StorageError

    _resume_collection()
    try:
        asyncio.run(command)
    except (SettingsError, StorageError, Outage, PlatformError, BadProxy) as error:
        fail(str(error))
    except ModelError as error:
        fail(error.detail or error.cause)


def _resume_collection() -> None:
    """Spare the garbage collector what lives as long as the process, at the exit too."""
    if not gc.isenabled():
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS)
        gc.enable()
        atexit.register(gc.freeze)

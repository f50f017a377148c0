"""`copydesk write`."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from rich.console import Console

from agent.document.languages import tag_of
from agent.document.structure import title_of
from agent.sources import isolation
from agent.sources.documents import Unreadable
from bots.app import open_dispatcher
from bots.cards.common import markdown_of
from bots.cards.notices import unreadable_text
from bots.cli.starting import fail, warn_if_embedded
from bots.export import formats
from bots.export.errors import NoFont
from bots.logs import start_logging
from bots.messages import Words
from bots.platform import Refused
from bots.settings import Settings
from bots.terminal import files
from bots.terminal.adapter import Terminal
from bots.terminal.events import new_thread, terminal_event
from bots.terminal.rendering import plain
from bots.threads.thread import Thread
from memory.articles import Version


async def write_article(
    settings: Settings, request: str, sources: Sequence[Path], output: Path | None, user: str
) -> None:
    if not request.strip():
        fail("Say what to write, such as: copydesk write '800 words on code review'")
    if output and not output.parent.is_dir():
        fail(f"There is no folder {output.parent} to write into.")
    await _check_readable(sources)
    warn_if_embedded(settings)
    start_logging(settings, to_file=True)
    place = new_thread("write")
    terminal = Terminal(Console(stderr=True), settings.copydesk_data_dir / "articles")
    async with open_dispatcher(
        settings, [terminal], unattended=True, only_thread=place.id
    ) as dispatcher:
        terminal.progress.draft_so_far = dispatcher.services.models.calls.draft_so_far
        await dispatcher.receive(terminal_event(place, user, request, sources))
        await dispatcher.settled(place)
        thread = Thread(dispatcher.services, place, dispatcher.receive, request)
        await thread.load()
        resume = f"copydesk chat --thread {place.thread}"
        if thread.state["halt"]:
            fail(f"The article is unfinished. To go on, type `retry` in: {resume}")
        if not thread.state["version"]:
            fail("No article was written.")
        version = await thread.version(thread.state["version"])
    if output is None:
        sys.stdout.buffer.write(markdown_of(version).encode())
        return
    try:
        await asyncio.to_thread(_save, version, output)
    except NoFont as missing:
        fail(f"No font here covers {missing.script} text. The article is kept in: {resume}")
    except OSError as error:
        fail(f"Cannot write {output} ({error.strerror}). The article is kept in: {resume}")


async def _check_readable(sources: Sequence[Path]) -> None:
    """Nobody is there to notice that an article was written without its source."""
    for path in sources:
        try:
            await isolation.read(path.name, await asyncio.to_thread(files.read, path))
        except Refused as refusal:
            fail(str(refusal))
        except Unreadable as error:
            fail(plain(unreadable_text(path.name, error.cause, error.detail, Words("en"))))


def _save(version: Version, path: Path) -> None:
    """In the format that the name's ending says, or else as Markdown."""
    ending, draft = path.suffix.removeprefix(".").casefold(), version["draft"]
    kind = cast(formats.Format, ending if ending in ("html", "docx", "pdf") else "md")
    title, language = title_of(draft["sections"]), tag_of(draft["language"])
    path.write_bytes(formats.export(markdown_of(version), kind, title=title, language=language))

"""The terminal as a chat platform."""

import asyncio
import shlex
import time
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from rich.console import Console

from bots.conversations import CannotRead, Conversation, Wanted
from bots.events import Attachment, Event, Place
from bots.platform import FORM_ACTION, Button, Finding, Listener, Message, Receipt
from bots.terminal import files
from bots.terminal.progress import ProgressLine
from bots.terminal.rendering import plain, print_line, print_markdown


class Terminal:
    """Prints the bot's messages on `console`, and saves its files under `folder`."""

    name = "terminal"

    def __init__(self, console: Console, folder: Path) -> None:
        self.console = console
        self.progress = ProgressLine(console)
        self.open_thread: str | None = None  # once set, other threads' messages are labelled
        self.is_connected = False
        self._folder = folder
        self._working: dict[str, str] = {}  # the text of each progress message, by its id

    async def open(self) -> None:
        """There is nothing to sign in to."""

    async def listen(self, listener: Listener) -> None:
        """Events come from `converse`, which owns the keyboard."""
        self.is_connected = True
        listener.connected(self.name)

    async def close(self) -> None:
        self.is_connected = False
        self._working.clear()
        self.progress.show("")

    async def check(self) -> list[Finding]:
        return []

    async def complete(self, event: Event) -> Event:
        return event

    async def refresh(self, event: Event) -> Event | None:
        return event

    async def history(self, place: Place, since: float = 0) -> list[Event]:
        """Nothing can be typed while the bot is away, so nothing is missed."""
        return []

    async def conversation(self, place: Place, person_id: str, wanted: Wanted) -> Conversation:
        raise CannotRead("no_channels")

    async def download(self, attachment: Attachment) -> bytes:
        return await asyncio.to_thread(files.read, Path(attachment.location))

    def split(self, markdown: str) -> list[str]:
        return [markdown] if markdown.strip() else []

    async def send(self, place: Place, key: str, message: Message) -> Receipt:
        receipt = Receipt(uuid4().hex, time.time())
        await self._show(place, receipt.message_id, message)
        return receipt

    async def find(self, place: Place, key: str, message: Message, since: float) -> Receipt | None:
        """What an earlier run printed cannot be looked up, and may be off the screen."""
        return None

    async def copies(self, place: Place, key: str, message: Message, since: float) -> list[str]:
        return []

    async def edit(self, place: Place, message_id: str, message: Message) -> None:
        """Only progress can change: what has been printed stays as it is."""
        if message.is_progress or message_id in self._working:
            await self._show(place, message_id, message)

    async def delete(self, place: Place, message_id: str) -> None:
        self._end_progress(message_id)

    async def react(self, event: Event) -> None:
        if self.progress.in_prompt:
            print_line(self.console, "✓ seen")

    async def branch(self, place: Place, key: str, title: str, since: float = 0) -> Place:
        suffix = sha256(key.encode()).hexdigest()[:6]
        return place.model_copy(update={"thread": f"{place.thread}-{suffix}"})

    async def link(self, place: Place) -> str:
        command = f"copydesk chat --thread {shlex.quote(place.thread)}"
        ticks = "`" * (command.count("`") + 1)
        return f"{ticks}{command}{ticks}"

    async def is_private_thread(self, place: Place) -> bool:
        return False

    async def can_see(self, place: Place, person_id: str) -> bool:
        return True

    async def _show(self, place: Place, message_id: str, message: Message) -> None:
        elsewhere = f"in thread {place.thread}" if self._is_elsewhere(place) else ""
        if message.is_progress:
            self._working[message_id] = _joined(plain(message.text), plain(elsewhere))
            self.progress.show(self._working[message_id])
            return
        self._end_progress(message_id)
        saved = None
        if message.file:
            saved = await asyncio.to_thread(files.save, self._folder, place.thread, message.file)
        with self.console:  # one write, so that a prompt below is redrawn once
            if label := _joined(elsewhere, message.only_for and f"only for {message.only_for}"):
                print_line(self.console, f"({label})", "yellow")
            if message.text:
                print_markdown(self.console, message.text)
            if saved:
                print_line(self.console, f"Saved {saved}", "green")
            if message.buttons:
                hints = _joined(*map(_hint, message.buttons))
                print_line(self.console, f"Type: {hints}", "cyan")
            self.console.line()

    def _is_elsewhere(self, place: Place) -> bool:
        return self.open_thread not in (None, place.thread)

    def _end_progress(self, message_id: str) -> None:
        if self._working.pop(message_id, None) is not None:
            self.progress.show(next(iter(self._working.values()), ""))


def _hint(button: Button) -> str:
    """What to type in place of a click."""
    if button.action == FORM_ACTION:
        return "what you want changed"
    same = button.label.casefold() == button.action
    return button.action if same else f"{button.action} ({button.label})"


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))

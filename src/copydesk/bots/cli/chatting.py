"""`copydesk chat`."""

from datetime import datetime

from rich.console import Console

from copydesk.bots.app import open_desk
from copydesk.bots.cli.starting import warn_if_embedded
from copydesk.bots.desk.events import Place
from copydesk.bots.logs import log_to_file
from copydesk.bots.settings import Settings
from copydesk.bots.terminal.adapter import Terminal
from copydesk.bots.terminal.chat import converse
from copydesk.bots.terminal.events import terminal_event, terminal_place
from copydesk.bots.terminal.rendering import print_line


def new_thread(prefix: str) -> Place:
    return terminal_place(f"{prefix}-{datetime.now().astimezone():%m%d-%H%M%S}")


async def chat_in_terminal(settings: Settings, thread: str | None, user: str) -> None:
    place = terminal_place(thread) if thread else new_thread("chat")
    terminal = Terminal(Console(), settings.copydesk_data_dir / "articles")
    terminal.open_thread = place.thread
    warn_if_embedded(settings)
    log_to_file(settings.copydesk_data_dir)
    async with open_desk(settings, [terminal], only_thread=place.id) as desk:
        if not await desk.services.storage.inbox.thread(place.id):
            greeting = "What shall I write? Give the subject, readers and length, or type `help`."
            print_line(terminal.console, greeting)
        elif terminal.console.is_terminal:
            await desk.receive(terminal_event(place, user, "status"))
        await converse(
            terminal, place, user, receive=desk.receive, settled=lambda: desk.settled(place)
        )
    if not thread:
        print_line(terminal.console, f"To come back: copydesk chat --thread {place.thread}")

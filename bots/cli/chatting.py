"""`copydesk chat`."""

from rich.console import Console

from bots.app import open_dispatcher
from bots.cli.starting import warn_if_embedded
from bots.logs import start_logging
from bots.settings import Settings
from bots.terminal.adapter import Terminal
from bots.terminal.chat import converse
from bots.terminal.events import new_thread, terminal_event, terminal_place
from bots.terminal.rendering import print_line


async def chat_in_terminal(settings: Settings, thread: str | None, user: str) -> None:
    place = terminal_place(thread) if thread else new_thread("chat")
    terminal = Terminal(Console(), settings.copydesk_data_dir / "articles")
    terminal.open_thread = place.thread
    warn_if_embedded(settings)
    start_logging(settings, to_file=True)
    async with open_dispatcher(settings, [terminal], only_thread=place.id) as dispatcher:
        terminal.progress.draft_so_far = dispatcher.services.models.calls.draft_so_far
        if not await dispatcher.services.storage.inbox.thread(place.id):
            greeting = "What shall I write? Give the subject, readers and length, or type `help`."
            print_line(terminal.console, greeting)
        elif terminal.console.is_terminal:
            await dispatcher.receive(terminal_event(place, user, "status"))
        await converse(
            terminal,
            place,
            user,
            receive=dispatcher.receive,
            settled=lambda: dispatcher.settled(place),
        )
    if not thread:
        print_line(terminal.console, f"To come back: copydesk chat --thread {place.thread}")

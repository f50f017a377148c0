"""The loop behind `copydesk chat`."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import patch_stdout

from bots.events import Event, Place
from bots.terminal.adapter import Terminal
from bots.terminal.composer import COMMANDS, Composer
from bots.terminal.events import terminal_event
from bots.terminal.rendering import print_line

Receive = Callable[[Event], Awaitable[None]]
Settled = Callable[[], Awaitable[None]]


async def converse(
    terminal: Terminal, place: Place, user: str, *, receive: Receive, settled: Settled
) -> None:
    """Pass what is typed to `receive` until input ends. `settled` waits for the bot to rest."""
    terminal.open_thread = place.thread
    composer = Composer(terminal.console, place, user)
    with suppress(EOFError):
        if sys.stdin.isatty() and terminal.console.is_terminal:
            await _Keyboard(terminal, place, composer, receive, settled).run()
        else:
            await _read_lines(terminal, composer, receive, settled)


async def _read_lines(
    terminal: Terminal, composer: Composer, receive: Receive, settled: Settled
) -> None:
    await settled()
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        try:
            event = composer.enter(line.decode("utf-8-sig"))
        except UnicodeDecodeError:
            # The lines after it were written as answers to it, so they cannot be sent either.
            print_line(terminal.console, "Stopped at a line that is not UTF-8 text.", "red")
            return
        if event:
            await receive(event)
            await settled()


class _Keyboard:
    """A prompt that stays open, below the bot's messages, while the bot works."""

    def __init__(
        self,
        terminal: Terminal,
        place: Place,
        composer: Composer,
        receive: Receive,
        settled: Settled,
    ) -> None:
        self._terminal = terminal
        self._place = place
        self._composer = composer
        self._receive = receive
        self._settled = settled
        self._work = asyncio.ensure_future(settled())
        self._stopping = False

    async def run(self) -> None:
        session = PromptSession[str](
            self._prompt,
            key_bindings=self._keys(),
            prompt_continuation="  ",
            refresh_interval=0.2,
            erase_when_done=True,  # the composer echoes the line, without the progress above it
        )
        progress = self._terminal.progress
        progress.in_prompt = True
        progress.show(progress.text)
        print_line(self._terminal.console, f"Thread {self._place.thread}\n{COMMANDS}\n")
        try:
            with patch_stdout(raw=True):
                while True:
                    await self._take_line(session)
        finally:
            progress.in_prompt = False
            self._work.cancel()

    async def _take_line(self, session: PromptSession[str]) -> None:
        try:
            event = self._composer.enter(await session.prompt_async())
            self._stopping = False
        except KeyboardInterrupt:
            if self._work.done() or self._stopping:
                raise EOFError from None
            self._stopping = True
            print_line(self._terminal.console, "Stopping. Ctrl-C again leaves.\n")
            event = terminal_event(self._place, self._composer.user, "stop")
        if event:
            await self._receive(event)
            self._work.cancel()
            self._work = asyncio.ensure_future(self._settled())

    def _prompt(self) -> StyleAndTextTuples:
        progress = self._terminal.progress
        status = progress.text or ("" if self._work.done() else "…")
        return [
            *(("", f"{line}\n") for line in progress.draft_lines()),
            ("ansicyan", status and f"{status}\n"),
            ("bold", self._composer.prompt),
        ]

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("escape", "enter")
        def new_line(press: KeyPressEvent) -> None:
            press.current_buffer.insert_text("\n")

        @keys.add("c-c")
        def interrupt(press: KeyPressEvent) -> None:
            if self._work.done() and press.current_buffer.text:
                press.current_buffer.reset()
            else:
                press.current_buffer.append_to_history()
                press.app.exit(exception=KeyboardInterrupt)

        return keys

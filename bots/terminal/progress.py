"""The one line that says what the bot is doing."""

import time

import regex
from rich.console import Console
from rich.status import Status
from rich.text import Text

from bots.terminal.rendering import print_line

REPEAT_SECONDS = 15


class ProgressLine:
    """Drawn by the prompt if there is one, else in place on a terminal, else logged sparsely."""

    def __init__(self, console: Console) -> None:
        self.text = ""
        self.in_prompt = False
        self._console = console
        self._status = Status("", console=console)
        self._logged_at = 0.0

    def show(self, text: str) -> None:
        """Replace the line. An empty text clears it."""
        previous, self.text = self.text, text
        if self.in_prompt or not text:
            self._status.stop()
        elif self._console.is_interactive:
            self._status.update(Text(text, "dim"))
            self._status.start()
        elif _step(text) != _step(previous) or time.monotonic() > self._logged_at + REPEAT_SECONDS:
            self._logged_at = time.monotonic()
            print_line(self._console, text)


def _step(text: str) -> str:
    """A progress text without its counters, clock and bar."""
    return regex.sub(r"\P{L}+", "", text)

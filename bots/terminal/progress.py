"""The line that says what the bot is doing, under the latest words of its draft."""

import time
from collections.abc import Callable

import regex
from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from bots.terminal.rendering import MAX_WIDTH, harmless, print_line

REPEAT_SECONDS = 15
MOST_DRAFT_LINES = 20


class ProgressLine:
    """Drawn by the prompt if there is one, else in place on a terminal, else logged sparsely."""

    def __init__(self, console: Console) -> None:
        self.text = ""
        self.in_prompt = False
        self.draft_so_far: Callable[[], str] = str
        self._console = console
        self._spinner = Spinner("dots", style="status.spinner")
        self._live = Live(
            console=console, get_renderable=self._in_place, transient=True, refresh_per_second=10
        )
        self._logged_at = 0.0

    def show(self, text: str) -> None:
        """Replace the line. An empty text clears it."""
        previous, self.text = self.text, text
        if self.in_prompt or not text:
            self._live.stop()
        elif self._console.is_interactive:
            self._spinner.update(text=Text(text, "dim"))
            self._live.start()
        elif _step(text) != _step(previous) or time.monotonic() > self._logged_at + REPEAT_SECONDS:
            self._logged_at = time.monotonic()
            print_line(self._console, text)

    def draft_lines(self) -> list[str]:
        """The draft's last lines: few enough to stay on the screen, where they can be erased."""
        if not (draft := harmless(self.draft_so_far())):
            return []
        width, height = self._console.size
        most = max(1, min(MOST_DRAFT_LINES, height - 6))
        paragraphs = "\n".join(draft.split("\n")[-most:])
        lines = Text(paragraphs).wrap(self._console, min(width - 1, MAX_WIDTH))
        return [line.plain for line in lines[-most:]]

    def _in_place(self) -> Group:
        return Group(*map(Text, self.draft_lines()), self._spinner)


def _step(text: str) -> str:
    """A progress text without its counters, clock and bar."""
    return regex.sub(r"\P{L}+", "", text)

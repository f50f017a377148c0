"""Turn typed lines into messages, and carry out the terminal's own commands."""

from pathlib import Path

import regex
from rich.console import Console

from bots.events import Event, Place
from bots.platform import Refused
from bots.terminal import files
from bots.terminal.events import terminal_event
from bots.terminal.rendering import harmless, print_line

COMMANDS = "/attach PATH adds a file · /as NAME changes who is speaking · /quit leaves"

# Neither `// side talk` nor `/a/path` is a command.
_COMMAND = regex.compile(r"/([a-z]+)(?:\s+(.+))?", regex.IGNORECASE)


class Composer:
    """Who is speaking, and the files that wait for their next message."""

    def __init__(self, console: Console, place: Place, user: str) -> None:
        self.user = user
        self.paths: list[Path] = []
        self._console = console
        self._place = place

    @property
    def prompt(self) -> str:
        return f"{harmless(self.user)} › "

    def enter(self, line: str) -> Event | None:
        """Echo a line and return its message, if it makes one. `/quit` raises `EOFError`."""
        line = line.strip()
        if not line and not self.paths:
            return None
        print_line(self._console, f"{self.prompt}{line}\n", "bold")
        try:
            if command := _COMMAND.fullmatch(line):
                self._obey(command[1].lower(), command[2])
                return None
            return self._message(line)
        except Refused as refusal:
            print_line(self._console, f"{refusal}\n", "red")
            return None

    def _message(self, text: str) -> Event:
        try:
            event = terminal_event(self._place, self.user, text, self.paths)
        except OSError as error:
            self.paths.remove(Path(error.filename))
            raise Refused(f"Not sent: {error.filename} is no longer there.") from error
        self.paths = []
        return event

    def _obey(self, command: str, argument: str | None) -> None:
        match command, argument:
            case "quit" | "exit", None:
                raise EOFError
            case "as", str(name):
                self.user = name.removeprefix("@") or self.user
            case "attach", str(typed):
                self._attach(files.typed_paths(typed))
            case _:
                print_line(self._console, f"{COMMANDS}\n")

    def _attach(self, paths: list[Path]) -> None:
        for path in paths:
            files.read(path)  # so that a problem shows now, before the message is typed
        self.paths = list(dict.fromkeys([*self.paths, *paths]))
        names = ", ".join(path.name for path in self.paths)
        print_line(self._console, f"Attached to your next message: {names}\n")

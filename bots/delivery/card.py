"""What the bot posts, before it is cut to a platform's size."""

from dataclasses import dataclass

from bots.messages import Markdown
from bots.platform import File

NOTHING = Markdown("")
RETRY = "retry"  # stands in for a gate, on the button that goes on with unfinished work


@dataclass(frozen=True)
class Card:
    text: Markdown = NOTHING
    buttons_for: str = ""  # a gate. The commands' declarations say which buttons it gets
    files: tuple[File, ...] = ()
    ping: str = ""
    only_for: str = ""
    shows: str = ""  # the gate that whoever can see this card has seen
    overflow: Markdown = NOTHING  # if set, it stands in for the text past ten messages

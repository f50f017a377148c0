"""What a command is. Parsing, help, buttons and the router's list all read these declarations."""

from collections.abc import Awaitable, Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from agent.state import Reply
from bots.events import Event
from bots.platform import ButtonStyle
from bots.threads.thread import Thread

NUMBER = r"(\d{1,6})"
VERSION = rf"(?:v|version |版本)? ?{NUMBER}"

CardKind = Literal[
    "plan", "draft", "final", "reopen", "progress", "retry", "rules", "own_rules", "suggestions",
    "publishing", "routine", "private",
]  # fmt: skip


@dataclass(frozen=True)
class Command:
    """A command as somebody gave it, with its arguments."""

    name: str
    text: str = ""
    numbers: tuple[int, ...] = ()

    @property
    def number(self) -> int:
        return self.numbers[0] if self.numbers else 0


Handler = Callable[[Command, Event, Thread], Awaitable[None]]


@dataclass(frozen=True)
class ButtonSpec:
    """Its label is `button.NAME` in `bots/messages`, and a click gives the bare command."""

    on: tuple[CardKind, ...]  # with none, it only confirms a command given in plain words
    style: ButtonStyle = "plain"
    warned_label: str = ""  # another key of `button`, for a card that has warned of gaps
    per_destination: bool = False  # one for each site that the channel may publish to


@dataclass
class Declaration:
    """Its line of help is `help.NAME` in `bots/messages`."""

    name: str  # stored in posted buttons, so it never changes
    # The whole message, in any letter case. `NUMBER` groups and one named `text` are arguments.
    pattern: str = ""
    _: KW_ONLY
    not_as_question: bool = False  # "approve?" asks, and does not approve
    opening: str = ""  # a pattern that opens the message. The rest is the text, exactly as typed
    opening_unless: Callable[[str], bool] | None = None  # the message is plain language after all
    # Where this says no, what somebody typed is plain language. A click or a referral is not.
    applies: Callable[[Command, Event, Thread], Awaitable[bool]] | None = None
    is_in_help: bool = True  # an answer to one card is explained on that card alone
    button: ButtonSpec | None = None
    who: Literal["anyone", "admins_to_change"] = "anyone"  # to change is to give it a text
    # During another turn it waits for its own, or is answered at once, or cancels that turn.
    while_busy: Literal["waits", "answers", "cancels"] = "waits"
    starts_work: bool = False  # it counts against a person's limit on running articles
    inferable: bool = False  # a model may read it from plain words; never to sign off or erase
    handler: Handler | None = None  # answers it, outside the graph
    # What the graph is told, after any handler. Without it, the graph hears nothing.
    to_graph: Callable[[Command, Reply, Thread], Awaitable[Reply | None]] | None = None

    @property
    def is_typed(self) -> bool:
        return bool(self.pattern or self.opening)

    @property
    def is_listed(self) -> bool:
        return self.is_typed and self.is_in_help

    def permits(self, command: Command, event: Event, thread: Thread) -> bool:
        is_restricted = self.who == "admins_to_change" and command.text
        return not is_restricted or thread.services.access.is_admin(event.sender, event.place)


@dataclass(frozen=True)
class Group:
    """Commands that help lists together, under the title `help_group.NAME`."""

    name: str
    declarations: list[Declaration] = field(default_factory=list)

    def add(self, declaration: Declaration) -> Callable[[Handler], Handler]:
        """Add a command. As a decorator, this also gives it its handler."""
        self.declarations.append(declaration)

        def handled_by(handler: Handler) -> Handler:
            declaration.handler = handler
            return handler

        return handled_by

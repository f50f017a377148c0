"""Reading a command. A message is one only if that is all it is."""

import re

from agent.state import has_work_left
from bots.commands.confirmations import open_question
from bots.commands.declaration import NUMBER, Command
from bots.commands.registry import DECLARATIONS
from bots.events import Event
from bots.threads.thread import Thread

_DECORATION = re.compile(r"^[`*_/]+|(?<![`*_.,!?。，！？…~ ])[`*_.,!?。，！？…~ ]+$")
_COURTESY = re.compile(
    r"^(?:please |请)|[,，]? ?(?:\bplease|\bthanks|\bthank you|谢谢)$", re.IGNORECASE
)


def parse(event: Event) -> Command | None:
    if event.is_aside or event.read_as:
        return None
    if event.kind == "click" and event.text in DECLARATIONS:
        return Command(event.text)
    if not event.text.strip():
        return Command("help") if event.to_bot and not event.attachments else None
    return parse_text(event.text)


async def command_in(event: Event, thread: Thread) -> Command | None:
    """Like `parse`, but some words are a command only where the thread has a use for it."""
    command = parse(event)
    if command and command.name == "stop" and await _answers_question(event, thread):
        return Command("not now")
    applies = command and DECLARATIONS[command.name].applies
    if command and applies and event.kind not in ("click", "referral"):
        return command if await applies(command, event, thread) else None
    return command


async def _answers_question(event: Event, thread: Thread) -> bool:
    """`cancel` is a name of `stop`, and also the natural no to a question about publishing."""
    is_at_rest = thread.state["stage"] == "final" and not has_work_left(thread.state)
    return is_at_rest and bool(await open_question(event, thread))


def parse_text(text: str) -> Command | None:
    text = text.strip()
    line = " ".join(text.split())
    bare = _DECORATION.sub("", _COURTESY.sub("", _DECORATION.sub("", line))) or line
    return _whole_message(bare, is_question=bool(re.search("[?？]", text))) or _opening(text)


def _whole_message(text: str, *, is_question: bool) -> Command | None:
    for name, one in DECLARATIONS.items():
        if one.pattern and (match := re.fullmatch(one.pattern, text, re.IGNORECASE)):
            if is_question and one.not_as_question:
                return None
            numbers = (group for group in match.groups() if re.fullmatch(NUMBER, group or ""))
            return Command(name, match.groupdict().get("text") or "", tuple(map(int, numbers)))
    return None


def _opening(text: str) -> Command | None:
    for name, one in DECLARATIONS.items():
        match = one.opening and re.match(one.opening, text, re.IGNORECASE | re.DOTALL)
        if match and not (one.opening_unless and one.opening_unless(text)):
            return Command(name, text[match.end() :].strip())
    return None

"""A person's own draft, attached or pasted, becomes v1 unchanged."""

import re
from typing import Any, NamedTuple

from langgraph.types import Command

from agent.briefing import Briefing
from agent.context import Context
from agent.document.lengths import MAX_LENGTH
from agent.document.structure import parse
from agent.document.text import find_quote, length
from agent.planning.schemas import Reading
from agent.research.material import take_in
from agent.state import State, Update, empty_draft, notice
from agent.versions import next_version

# What belongs to a text on either side of its words: "# " and a quotation mark, or a full stop.
_OPENING = re.compile(r"(?:^[#>*+\- \t]+)?[*_\"“'‘(\[《「]*\Z", re.MULTILINE)
_MARKS = r"[^\w\n]{0,8}"
_CLOSING = re.compile(r"[^\w\s]*(?:\s*\Z)?")


class OwnDraft(NamedTuple):
    instruction: str
    text: str


async def attached(state: State, context: Context) -> str:
    """The first file's text, or the article from which this one is to be made."""
    keys = [key for key in (state["replies"][0]["original"], *state["brief"]["files"]) if key]
    upload = await context.thread.uploads.get(keys[0]) if keys else None
    return upload["text"] if upload else ""


def find(reading: Reading, message: str, attachment: str) -> OwnDraft | None:
    """The model names a pasted text's first and last words. It is cut out exactly."""
    first, last = (
        _as_written(words, message) for words in (reading.text_starts, reading.text_ends)
    )
    if not first or _opens(attachment, first):  # the message only names the file's title
        return OwnDraft(message, attachment) if attachment else None
    start = _start(first, message)
    end = _end(last, message) if last and last in message[start:] else len(message)
    opening, closing = _OPENING.search(message, 0, start), _CLOSING.match(message, end)
    assert opening
    assert closing
    start, end = opening.start(), closing.end()
    around = (part.strip("`:： \n") for part in (message[:start], message[end:]))
    return OwnDraft("\n".join(filter(None, around)), message[start:end])


def _opens(text: str, first: str) -> bool:
    return bool(find_quote(first, text[: 2 * len(first)]))


def _start(first: str, message: str) -> int:
    """The instruction may quote the same words. The text is set off by a line break or a colon."""
    set_off = re.search(rf"(?:^|[:：] ?){_MARKS}({re.escape(first)})", message, re.MULTILINE)
    return set_off.start(1) if set_off else message.index(first)


def _end(last: str, message: str) -> int:
    """An instruction that follows may quote them too, but not as the end of a line."""
    ends = re.finditer(rf"{re.escape(last)}(?={_MARKS}$)", message, re.MULTILINE)
    return max((one.end() for one in ends), default=message.rindex(last) + len(last))


def _as_written(words: str, message: str) -> str:
    return words.strip() if words.strip() in message else find_quote(words, message)


async def adopt(own: OwnDraft, reading: Reading, briefing: Briefing, done: Update) -> Command[Any]:
    """Any further files are its sources."""
    state, context = briefing.state, briefing.context
    if length(own.text) > MAX_LENGTH:
        refusal = notice("too_long", limit=MAX_LENGTH)
        return Command(goto="listen", update=done | {"notices": [refusal]})
    language = (reading.brief and reading.brief.language) or "English"
    draft = empty_draft(language) | {"sections": parse(own.text)}
    request = state["replies"][0] | {"text": own.instruction, "uploads": []}
    files = state["brief"]["files"]
    others = files if own.text in state["brief"]["request"] else files[1:]
    added, _ = await take_in(request | {"text": "", "uploads": others}, state, context)
    update = {
        "brief": state["brief"]
        | {"request": own.instruction, "language": language, "original": ""},
        "proof": next_version(state, draft, "import", [request]),
        "changes": [request] if reading.job == "edit" else [],
        "notices": done["notices"] + [notice("sources_added", count=added)] * bool(added),
    }
    return Command(goto="publish", update=done | update)

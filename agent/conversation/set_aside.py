"""A message that cannot be handled must not fail every message after it.

After a failure, the messages in hand wait in the state and are tried again with the next. Where
they may themselves be the cause, only `retry` does that. Anything else sets them aside first.
"""

from collections.abc import Sequence
from itertools import accumulate

from agent.document.text import shortened
from agent.state import Reply, State, Update, notice

_OF_SIZE = ("too_long", "account_limit")
_OF_CONTENT = ("refusal", "bad_request", "bad_reply", "reasoning", "internal")
_READS_A_NEW_NOTE = ("research", "plan")
_WORKS_ON_MESSAGES = ("intake", "scope", "edit")
LONG = 4000  # characters: such a message may have fitted one step, and not a later one
OPENING = 60  # characters by which a message is named, and known again in the talk


def set_aside(state: State, incoming: Sequence[Reply]) -> Update:
    """The state without the messages that may have caused its halt, and a notice of them."""
    halt, brief, draft = state["halt"], state["brief"], state["draft"]
    if not halt or halt["cause"] not in (*_OF_SIZE, *_OF_CONTENT):
        return {}
    if all(reply["order"] == "retry" or reply["is_aside"] for reply in incoming):
        return {}
    waiting = (*state["replies"], *state["questions"], *state["changes"])
    texts = [reply["text"] for reply in waiting if not reply["order"]]
    if halt["cause"] in _OF_SIZE:
        held = [reply["text"] for reply in state["held"]]
        texts += _longest([*brief["notes"], *draft["requests"], *held], beside=texts)
    if not texts and state["unfinished"] in _READS_A_NEW_NOTE:
        texts = brief["notes"][-1:]
    if not texts:
        return {}
    openings = tuple(text[:OPENING] for text in texts if text)
    named = [shortened(text, OPENING) for text in dict.fromkeys(texts)]
    still_held = [reply for reply in state["held"] if reply["text"] not in texts]
    return {
        "held": still_held,
        "asked": "" if state["held"] and not still_held else state["asked"],
        "replies": [],
        "questions": [],
        "changes": [],
        "edits": [],
        "unfinished": "" if state["unfinished"] in _WORKS_ON_MESSAGES else state["unfinished"],
        "talk": [one for one in state["talk"] if one["said"][:OPENING] not in openings],
        "brief": brief | {"notes": [note for note in brief["notes"] if note not in texts]},
        "draft": draft | {"requests": [one for one in draft["requests"] if one not in texts]},
        "notices": [notice("set_aside", messages=named, halt=halt)],
    }


def _longest(kept: Sequence[str], *, beside: Sequence[str]) -> list[str]:
    """Of the messages that later prompts repeat, those that are too long, alone or together."""
    if any(len(text) > LONG for text in (*kept, *beside)):
        return [text for text in kept if len(text) > LONG]
    by_length = sorted(kept, key=len)
    totals = accumulate(map(len, by_length))
    return [text for text, total in zip(by_length, totals, strict=True) if total > LONG]

"""A rule that is forgotten also leaves the thread in which it was given.

The message that taught a rule stays in that article's notes, requests and talk, which go into
prompts. So each thread notes which words taught which rule, and steps see the state without the
words of rules that are gone.
"""

from collections.abc import Iterable, Sequence
from typing import TypedDict

import regex

from agent.document.text import length, sentences
from agent.state import State
from agent.style.words import keywords
from memory.preferences import Preferences, Rule
from memory.records import Records
from memory.threads import ThreadRecords


class Teaching(TypedDict):
    """The rule that some words, said in a thread, stand for."""

    owner: str
    number: int


def _teachings(thread: ThreadRecords) -> Records[Teaching]:
    """By the words."""
    return Records(thread.store, "thread", thread.thread, "teachings")


async def note_teaching(thread: ThreadRecords, words: str, owner: str, rule: Rule) -> None:
    await _teachings(thread).put(words, Teaching(owner=owner, number=rule["number"]))


async def note_repetition(thread: ThreadRecords, text: str) -> None:
    """Words that somebody says again count again, whatever became of their rule."""
    for words in await _teachings(thread).all():
        if _pattern([words]).search(text):
            await _teachings(thread).delete(words)


async def without_forgotten(state: State, thread: ThreadRecords) -> State:
    teachings = await _teachings(thread).all()
    standing = {
        (owner, rule["number"])
        for owner in {teaching["owner"] for teaching in teachings.values()}
        for rule in await Preferences(thread.store, owner).rules()
    }
    gone = [
        words for words, one in teachings.items() if (one["owner"], one["number"]) not in standing
    ]
    return _without(gone, state) if gone else state


def _pattern(wordings: Iterable[str]) -> regex.Pattern[str]:
    spelled = (r"\s+".join(map(regex.escape, words.split())) for words in wordings)
    return regex.compile(rf"(?:[,，;；]\s*)?(?:{'|'.join(spelled)})[.。]?")


def _without(gone: Sequence[str], state: State) -> State:
    pattern, topics = _pattern(gone), keywords(" ".join(gone))

    def rest(text: str) -> str:
        return pattern.sub("", text).strip()

    def rests(texts: Iterable[str]) -> list[str]:
        return [text for text in map(rest, texts) if length(text)]

    brief, draft = state["brief"], state["draft"]
    request = rest(brief["request"])
    notes, checklist = rests(brief["notes"]), rests(brief["checklist"])
    return state | {
        "brief": brief | {"request": request, "notes": notes, "checklist": checklist},
        "draft": draft | {"requests": rests(draft["requests"])},
        "talk": [one | {"said": rest(one["said"])} for one in state["talk"] if rest(one["said"])],
        # The summary is in a model's words, so it loses every sentence on the subject.
        "summary": " ".join(s for s in sentences(state["summary"]) if not keywords(s) & topics),
    }

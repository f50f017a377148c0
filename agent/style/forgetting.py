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
from agent.style import wishes
from agent.style.reading import read, read_rule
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


async def note_teachings(thread: ThreadRecords, owner: str, text: str, event: str) -> None:
    """Note which words of a message stand for which of its owner's rules, new or old."""
    rules = await Preferences(thread.store, owner).rules()
    clauses = [clause for clause in wishes.clauses(text) if wishes.may_be_lasting(clause)]
    for rule in rules:
        for words in _words_for(rule, text, clauses, is_new=rule["origin"]["event"] == event):
            await _teachings(thread).put(words, Teaching(owner=owner, number=rule["number"]))


def _words_for(rule: Rule, text: str, clauses: Sequence[str], *, is_new: bool) -> list[str]:
    if rule["text"] == " ".join(text.split()):
        return [rule["text"]]
    if is_new and clauses:  # a model may have reworded it
        return [max(clauses, key=lambda clause: len(keywords(clause) & keywords(rule["text"])))]
    return [clause for clause in clauses if _restates(clause, rule)]


def _restates(clause: str, rule: Rule) -> bool:
    reading, known = read(clause), read_rule(rule).demands
    is_covered = all(any(old.covers(new) for old in known) for new in reading.demands)
    return (reading.complete and is_covered) or clause.casefold() == rule["text"].casefold()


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
    return regex.compile(rf"(?:[,，;；]\s*)?(?:\b(?:and|but) )?(?:{'|'.join(spelled)})[.。]?")


def _without(gone: Sequence[str], state: State) -> State:
    pattern, topics = _pattern(gone), keywords(" ".join(gone))

    def rest(text: str) -> str:
        return pattern.sub("", text).strip()

    def rests(texts: Iterable[str]) -> list[str]:
        return [text for text in map(rest, texts) if length(text)]

    brief, draft = state["brief"], state["draft"]
    # 'Always say "use" instead of "utilize"' was also carried out as a standing replacement.
    swaps = {(one.subject, one.value) for words in gone for one in read(words).demands}
    replacements = dict(pair for pair in draft["replacements"].items() if pair not in swaps)
    return state | {
        "brief": brief | {"request": rest(brief["request"]), "notes": rests(brief["notes"])},
        "draft": draft | {"requests": rests(draft["requests"]), "replacements": replacements},
        "talk": [one | {"said": rest(one["said"])} for one in state["talk"] if rest(one["said"])],
        # The summary is in a model's words, so it loses every sentence on the subject.
        "summary": " ".join(s for s in sentences(state["summary"]) if not keywords(s) & topics),
    }

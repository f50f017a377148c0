"""The numbered rules and accepted corrections of one person or channel."""

import asyncio
import hashlib
import time
from collections.abc import Sequence
from typing import Literal, TypedDict
from weakref import WeakValueDictionary

from langgraph.store.base import BaseStore

from memory.records import Records

MAX_RULES = 40
MAX_EXAMPLES = 8
MAX_EXAMPLE_CHARS = 500  # of each of its three parts

Source = Literal["stated", "feedback", "voice", "guide"]


class Origin(TypedDict):
    """Who said it, where and when."""

    event: str  # the event's key
    by: str  # the sender's name
    thread: str
    channel: str  # the channel's key
    private: bool  # said in a DM or a private channel
    at: float


class Rule(TypedDict):
    number: int
    text: str
    origin: Origin
    source: Source
    cues: list[str]  # lower-case text that marks an example as teaching this rule


class Reading(TypedDict):
    """What a model found in a rule that code can act on."""

    banned: dict[str, list[str]]  # each word, with its other forms
    allowed: list[str]  # words that a lower rule cannot ban
    is_habit: bool  # about how the bot works, and not about the text


class Example(TypedDict):
    """A correction that the person asked for and then accepted."""

    request: str
    before: str
    after: str
    origin: Origin


class _Slot(TypedDict):
    """Outlives its rule, so that the number is not reused and a replay does not bring it back."""

    number: int
    rule: Rule | None


class _Erasure(TypedDict):
    at: float


_locks: WeakValueDictionary[tuple[BaseStore, str], asyncio.Lock] = WeakValueDictionary()


class Preferences:
    """What is remembered about one owner: a person's key or a channel's."""

    def __init__(self, store: BaseStore, owner: str) -> None:
        self._slots = Records[_Slot](store, "preferences", owner, "rules")
        # Apart from the slots, so that a reading which comes late cannot bring back its rule.
        self._readings = Records[Reading](store, "preferences", owner, "readings")
        self._examples = Records[Example](store, "preferences", owner, "examples")
        self._erasures = Records[_Erasure](store, "preferences", owner, "erasures")
        self._lock = _locks.setdefault((store, owner), asyncio.Lock())

    async def rules(self) -> list[Rule]:
        """The rules, oldest first."""
        return _rules_of(await self._slots.all())

    async def add(
        self, text: str, origin: Origin, *, source: Source, cues: Sequence[str] = ()
    ) -> Rule | None:
        """Save a rule, or find its twin. Raises `ListFull` at the cap.

        Returns None for the replay of a rule that has been forgotten since.
        """
        key = f"{_digest(origin['event'])}:{source}:{_digest(origin['event'] + text)}"
        async with self._lock:
            slots = await self._slots.all()
            if key in slots:
                return slots[key]["rule"]
            rules = _rules_of(slots)
            if twin := _twin(text, rules):
                return twin
            if len(rules) >= MAX_RULES:
                raise ListFull
            number = _highest(slots) + 1
            rule = Rule(number=number, text=text, origin=origin, source=source, cues=[*cues])
            await self._claim_number(key, rule)
            return rule

    async def readings(self) -> dict[int, Reading]:
        """By the rule's number. A rule has none until a model has read it."""
        return {int(key): reading for key, reading in (await self._readings.all()).items()}

    async def reading_of(self, text: str) -> Reading | None:
        twin = _twin(text, await self.rules())
        return await self._readings.get(str(twin["number"])) if twin else None

    async def keep_reading(self, number: int, reading: Reading) -> None:
        async with self._lock:
            if any(rule["number"] == number for rule in await self.rules()):
                await self._readings.put(str(number), reading)

    async def has_learned(self, event: str, source: Source) -> bool:
        """Whether this event has already given rules, even ones forgotten since."""
        return any(key.startswith(f"{_digest(event)}:{source}:") for key in await self._slots.all())

    async def forget(self, number: int) -> Rule | None:
        """Drop a rule, and the examples that would teach it again."""
        async with self._lock:
            return await self._drop(number)

    async def erase(self) -> None:
        """Drop every rule and example. Only the used numbers, and the time of this, remain."""
        async with self._lock:
            await self._erasures.put("latest", _Erasure(at=time.time()))
            await self._examples.clear()
            await self._readings.clear()
            for key, slot in (await self._slots.all()).items():
                if slot["rule"]:
                    await self._slots.put(key, _Slot(number=slot["number"], rule=None))

    async def erased_at(self) -> float:
        """When its owner last said `forget me`, or 0."""
        erasure = await self._erasures.get("latest")
        return erasure["at"] if erasure else 0

    async def examples(self) -> list[Example]:
        """The accepted corrections, newest first."""
        return [example for _, example in _newest_first(await self._examples.all())]

    async def add_example(self, example: Example) -> None:
        """Keep the part of a correction that changed. The oldest examples make way."""
        key = _digest(example["origin"]["event"])
        async with self._lock:
            if example["before"] == example["after"] or await self._is_disowned(example["origin"]):
                return
            await self._examples.put(key, _shortened(example))
            for stale, _ in _newest_first(await self._examples.all())[MAX_EXAMPLES:]:
                await self._examples.delete(stale)

    async def _is_disowned(self, origin: Origin) -> bool:
        """A correction is accepted later than it is given, so `forget` may have come between."""
        erasure, event = await self._erasures.get("latest"), _digest(origin["event"])
        if erasure and erasure["at"] >= origin["at"]:
            return True
        slots = await self._slots.all()
        return any(key.startswith(event) and not slot["rule"] for key, slot in slots.items())

    async def _claim_number(self, key: str, rule: Rule) -> None:
        # The lock does not reach other processes. Each writes and then looks, so of two that
        # chose one number at least one sees the other, and moves on before it reports a number.
        while True:
            await self._slots.put(key, _Slot(number=rule["number"], rule=rule))
            slots = await self._slots.all()
            claimants = [k for k, slot in slots.items() if slot["number"] == rule["number"]]
            if claimants == [key]:
                return
            rule["number"] = _highest(slots) + 1 + claimants.index(key)

    async def _drop(self, number: int) -> Rule | None:
        for key, slot in (await self._slots.all()).items():
            if slot["number"] == number and (rule := slot["rule"]):
                for example_key, example in (await self._examples.all()).items():
                    if _teaches(example, rule):
                        await self._examples.delete(example_key)
                await self._readings.delete(str(number))
                await self._slots.put(key, _Slot(number=number, rule=None))
                return rule
        return None


class ListFull(Exception):
    """The owner has `MAX_RULES` rules, and must drop one to add another."""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _twin(text: str, rules: Sequence[Rule]) -> Rule | None:
    return next((rule for rule in rules if _plain(rule["text"]) == _plain(text)), None)


def _plain(text: str) -> str:
    return text.casefold().strip(" .!。！")


def _rules_of(slots: dict[str, _Slot]) -> list[Rule]:
    rules = (slot["rule"] for slot in slots.values() if slot["rule"])
    return sorted(rules, key=lambda rule: rule["number"])


def _highest(slots: dict[str, _Slot]) -> int:
    return max((slot["number"] for slot in slots.values()), default=0)


def _newest_first(examples: dict[str, Example]) -> list[tuple[str, Example]]:
    return sorted(examples.items(), key=lambda item: item[1]["origin"]["at"], reverse=True)


def _teaches(example: Example, rule: Rule) -> bool:
    request, before, after = (example[part].casefold() for part in ("request", "before", "after"))
    return example["origin"]["event"] == rule["origin"]["event"] or any(
        cue in request or before.count(cue) != after.count(cue)
        for cue in (rule["text"].casefold(), *rule["cues"])
    )


def _shortened(example: Example) -> Example:
    """Cut an example to size, starting a little before the first change."""
    before, after = example["before"], example["after"]
    start = 0
    if max(len(before), len(after)) > MAX_EXAMPLE_CHARS:
        changes = (i for i, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
        start = max(0, next(changes, min(len(before), len(after))) - MAX_EXAMPLE_CHARS // 5)
    return Example(
        request=example["request"][:MAX_EXAMPLE_CHARS],
        before=before[start : start + MAX_EXAMPLE_CHARS],
        after=after[start : start + MAX_EXAMPLE_CHARS],
        origin=example["origin"],
    )

"""Keeps an owner's list free of duplicates and plain contradictions, and says what changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent.style.demands import WORDING
from agent.style.reading import Reading, read, read_rule
from agent.style.words import keywords
from memory.preferences import ListFull, Origin, Preferences, Rule, Source

_CUES = {"emoji": ("emoji", "smiley", "表情"), "dash": ("dash", "—", "破折号")}


@dataclass(frozen=True)
class Lesson:
    """What changed in a list of rules."""

    added: list[Rule] = field(default_factory=list)
    dropped: list[Rule] = field(default_factory=list)
    full: bool = False  # a rule was not saved, for want of room

    def __add__(self, later: "Lesson") -> "Lesson":
        added = [rule for rule in self.added if rule not in later.dropped]
        return Lesson(
            added=added + [rule for rule in later.added if rule not in added],
            dropped=self.dropped + [rule for rule in later.dropped if rule not in self.added],
            full=self.full or later.full,
        )

    def new_in(self, origin: Origin) -> "Lesson":
        """Without the rules that were there before this event."""
        new = [rule for rule in self.added if rule["origin"]["event"] == origin["event"]]
        return replace(self, added=new)


async def save(
    preferences: Preferences, texts: Sequence[str], origin: Origin, source: Source
) -> Lesson:
    """Add rules one by one, each in place of those that code can see it contradicts."""
    lesson = Lesson()
    for text in texts:
        lesson += await _save(preferences, text, origin, source)
    return lesson


async def drop(preferences: Preferences, rules: Sequence[Rule]) -> Lesson:
    """Forget these rules."""
    return Lesson(dropped=[rule for rule in rules if await preferences.forget(rule["number"])])


async def recall(preferences: Preferences, origin: Origin, source: Source) -> Lesson:
    """What an event taught the first time. Asked again, a model might word it differently."""
    rules = await preferences.rules()
    return Lesson([rule for rule in rules if rule["source"] == source]).new_in(origin)


async def _save(preferences: Preferences, text: str, origin: Origin, source: Source) -> Lesson:
    rules = await preferences.rules()
    new = Reading((), complete=False) if source == "voice" else read(text)
    if twin := _twin(text, new, rules):
        return Lesson(added=[twin])
    # An older rule that also says something else stays; the newer one outranks it when loaded.
    outdated = [
        rule
        for rule in rules
        if (old := read_rule(rule)).complete and old.is_contradicted_by(new.demands)
    ]
    try:
        rule = await preferences.add(
            text, origin, source=source, cues=_cues(text, new), replaces=outdated
        )
    except ListFull:
        return Lesson(full=True)
    return Lesson(added=[rule], dropped=outdated) if rule else Lesson()


def _twin(text: str, new: Reading, rules: Sequence[Rule]) -> Rule | None:
    """The rule that already says this, unless a later one has overruled it."""
    for rule in reversed(rules):
        old = read_rule(rule).demands
        if any(one.contradicts(other) for one in new.demands for other in old):
            return None
        covered = new.complete and all(any(one.covers(d) for one in old) for d in new.demands)
        if covered or _plain(rule["text"]) == _plain(text):
            return rule
    return None


def _plain(text: str) -> str:
    return text.casefold().strip(" .!。！")


def _cues(text: str, reading: Reading) -> list[str]:
    cues = set() if reading.complete else keywords(text)
    for demand in reading.demands:
        if demand.kind in WORDING:
            cues |= keywords(demand.subject) or {demand.subject.casefold()}
        cues.update(_CUES.get(demand.kind, ()))
    return sorted(cue for cue in cues if len(cue) > 2 or not cue.isascii())

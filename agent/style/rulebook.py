"""Adds to and drops from one owner's list of rules, and says what changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent.style.words import keywords, one_line
from memory.preferences import ListFull, Origin, Preferences, Rule, Source

MAX_RULE_CHARS = 300


@dataclass(frozen=True)
class Lesson:
    """What changed in a list of rules."""

    added: list[Rule] = field(default_factory=list)
    dropped: list[Rule] = field(default_factory=list)
    full: bool = False  # a rule was not saved, for want of room

    def __add__(self, later: "Lesson") -> "Lesson":
        return Lesson(
            added=self.added + [rule for rule in later.added if rule not in self.added],
            dropped=self.dropped + later.dropped,
            full=self.full or later.full,
        )

    def new_in(self, origin: Origin) -> "Lesson":
        """Without the rules that were there before this event."""
        new = [rule for rule in self.added if rule["origin"]["event"] == origin["event"]]
        return replace(self, added=new)


def fits(text: str) -> bool:
    return 0 < len(one_line(text)) <= MAX_RULE_CHARS


async def save(
    preferences: Preferences, texts: Sequence[str], origin: Origin, source: Source
) -> Lesson:
    """Add rules as they are worded. A duplicate gives back the rule that is already there."""
    lesson = Lesson()
    for text in map(one_line, texts):
        cues = sorted(cue for cue in keywords(text) if len(cue) > 2 or not cue.isascii())
        try:
            if rule := await preferences.add(text, origin, source=source, cues=cues):
                lesson += Lesson(added=[rule])
        except ListFull:
            lesson += Lesson(full=True)
    return lesson


async def drop(preferences: Preferences, rules: Sequence[Rule]) -> Lesson:
    return Lesson(dropped=[rule for rule in rules if await preferences.forget(rule["number"])])


async def recall(preferences: Preferences, origin: Origin, source: Source) -> Lesson:
    """What an event taught the first time. Asked again, a model might word it differently."""
    rules = await preferences.rules()
    return Lesson([rule for rule in rules if rule["source"] == source]).new_in(origin)


def numbered(rules: Sequence[Rule]) -> str:
    """For a prompt."""
    return "\n".join(f"{rule['number']}. {rule['text']}" for rule in rules)

"""The part of a rule that code can act on."""

from dataclasses import dataclass
from typing import Literal

Check = Literal["word", "spelling", "emoji", "dash"]
Habit = Literal["skip_plan", "ask_length", "review"]
Kind = Check | Habit | Literal["length"]

WORDING = ("word", "spelling")
CHECKS = (*WORDING, "emoji", "dash")
HABITS = ("skip_plan", "ask_length", "review")


@dataclass(frozen=True)
class Demand:
    """One check on the text, one habit, or the usual length."""

    kind: Kind
    subject: str = ""  # the unwanted word, or what the reviewer is to watch
    value: str = ""  # the word to use instead, or the length
    on: bool = True  # False where the rule lifts it: "emoji are fine"

    def contradicts(self, other: "Demand") -> bool:
        if self._topic == other._topic:
            both_named = bool(self.value and other.value)
            return self.on != other.on or (both_named and self.value != other.value)
        return self._bans_choice_of(other) or other._bans_choice_of(self)

    def covers(self, other: "Demand") -> bool:
        """Whether the other asks for nothing more than this does."""
        same = self._topic == other._topic and self.on == other.on
        return same and other.value in ("", self.value)

    @property
    def _topic(self) -> tuple[str, str]:
        return "word" if self.kind in WORDING else self.kind, self.subject.casefold()

    def _bans_choice_of(self, other: "Demand") -> bool:
        wording = self.kind in WORDING and other.kind in WORDING
        return wording and self.on and self.subject.casefold() == other.value.casefold()

"""The style in force for one article: this request, then house style, then the person's own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import regex
from langgraph.store.base import BaseStore

from agent.prompts import data
from agent.style import checks
from agent.style.checks import Breach
from agent.style.demands import CHECKS, Demand, Kind
from agent.style.reading import Reading, read, read_rule
from agent.style.wishes import calls_for, statements_in
from agent.style.words import keywords
from memory.preferences import Example, Origin, Preferences, Rule

__all__ = ["Breach", "Style", "load_style"]

EXAMPLES_SHOWN = 2
_PRECEDENCE = (
    "Follow these style rules. Where they conflict, this request comes first, then the house style,"
    " then the author's own style; within a list, the later rule wins."
)


@dataclass(frozen=True)
class Style:
    """`Style()` is the empty style."""

    house: list[Rule] = field(default_factory=list)
    own: list[Rule] = field(default_factory=list)
    asked: tuple[str, ...] = ()  # rules stated for this article
    demands: tuple[Demand, ...] = ()  # free of contradictions
    examples: tuple[Example, ...] = ()

    def plus(self, rule_texts: Iterable[str]) -> "Style":
        """This style with more rules, which outrank all others."""
        style = self
        for text in rule_texts:
            style = style._overruled_by(read(text).demands)
            style = replace(style, asked=(*(old for old in style.asked if old != text), text))
        return style

    def guide(self) -> str:
        """The rules for the writer, as prompt text."""
        # A rule that the person gave outranks one that was inferred from samples.
        own = sorted(self.own, key=lambda rule: rule["source"] != "voice")
        lists = {
            "rules_for_this_request": [_for_writer(text, read(text)) for text in self.asked],
            "house_style": [_for_writer(rule["text"], read_rule(rule)) for rule in self.house],
            "own_style": [_for_writer(rule["text"], read_rule(rule)) for rule in own],
        }
        parts = [data(_bullets(texts), tag) for tag, texts in lists.items() if any(texts)]
        return "\n".join([_PRECEDENCE, *parts]) if parts else ""

    def habits(self) -> str:
        """The rules that people stated themselves. A voice or a guide cannot change the flow."""
        rules = (*self.house, *self.own)
        texts = [rule["text"] for rule in rules if rule["source"] in ("stated", "feedback")]
        return data(_bullets(texts), "standing_rules") if texts else ""

    def examples_for(self, text: str) -> str:
        """The accepted corrections that have most in common with a text, as prompt text."""
        wanted = keywords(text)

        def relevance(example: Example) -> int:
            asked, passage = keywords(example["request"]), keywords(example["before"])
            return 2 * len(wanted & asked) + len(wanted & passage)

        best = sorted(filter(relevance, self.examples), key=relevance, reverse=True)
        parts = [
            data(f"Asked: {one['request']}\nBefore: {one['before']}\nAfter: {one['after']}", "edit")
            for one in best[:EXAMPLES_SHOWN]
        ]
        lead = "The author accepted these edits to other articles. Match the taste, not the facts."
        return "\n".join([lead, *parts]) if parts else ""

    def checklist(self) -> str:
        """The habits meant for the reviewer, one to a line."""
        return _bullets(
            statement.text
            for rule in (*self.house, *self.own)
            for statement in read_rule(rule).statements
            if any(demand.kind == "review" for demand in statement.demands)
        )

    def is_given_away_by(self, text: str, channel: str) -> bool:
        """Whether a text for this channel repeats most of a rule that was given in private."""
        said = keywords(text)
        secrets = (keywords(r["text"]) for r in self.own if _is_hidden(r["origin"], channel))
        return any(2 * len(secret & said) > len(secret) for secret in secrets)

    @property
    def skips_plan(self) -> bool:
        return self._setting("skip_plan") is not None

    @property
    def asks_length(self) -> bool:
        return self._setting("ask_length") is not None

    @property
    def usual_length(self) -> int | None:
        length = self._setting("length")
        return int(length.value) if length else None

    def breaches(self, text: str) -> list[Breach]:
        """Where a text breaks a checkable rule, outside code, links and citation marks."""
        return checks.breaches(text, self.demands)

    def mend(self, text: str, keep: Sequence[str] = ()) -> str:
        """Make the fixes that need no writer, but never inside a string of `keep`."""
        return checks.mend(text, self.demands, keep)

    def scrub(self, text: str, keep: Sequence[str] = ()) -> str:
        """The last resort: mend, then remove the sentences that still hold a banned word."""
        return checks.scrub(text, self.demands, keep)

    def _setting(self, kind: Kind) -> Demand | None:
        return next((demand for demand in self.demands if demand.kind == kind and demand.on), None)

    def _overruled_by(self, newer: Sequence[Demand]) -> "Style":
        left = [old for old in self.demands if not any(new.contradicts(old) for new in newer)]

        def stands(reading: Reading) -> bool:
            return not reading.complete or not reading.is_contradicted_by(newer)

        return replace(
            self,
            house=[rule for rule in self.house if stands(read_rule(rule))],
            own=[rule for rule in self.own if stands(read_rule(rule))],
            asked=tuple(text for text in self.asked if stands(read(text))),
            demands=(*left, *newer),
        )


async def load_style(store: BaseStore, *, person: str, channel: str, request: str) -> Style:
    """Settle what applies to a person's request in a channel, given the keys of both."""
    personal = Preferences(store, person)
    examples = tuple(e for e in await personal.examples() if not _is_hidden(e["origin"], channel))
    # From the lowest precedence to the highest, each rule overruling those before it.
    style = Style(examples=examples)
    for rule in await personal.rules():
        style = style._overruled_by(read_rule(rule).demands)
        style = replace(style, own=[*style.own, rule])
    for rule in await Preferences(store, channel).rules():
        style = style._overruled_by(read_rule(rule).demands)
        style = replace(style, house=[*style.house, rule])
    lifted = [replace(ban, value="", on=False) for ban in style.demands if calls_for(request, ban)]
    stated = [demand for statement in statements_in(request) for demand in statement.demands]
    # The length that a request names is not the usual one.
    return style._overruled_by(lifted)._overruled_by([d for d in stated if d.kind != "length"])


def _is_hidden(origin: Origin, channel: str) -> bool:
    return origin["private"] and origin["channel"] != channel


def _for_writer(text: str, reading: Reading) -> str:
    """A rule without its habits, which are about the flow and not the text."""
    habits = [
        statement.text
        for statement in reading.statements
        if not any(demand.kind in CHECKS for demand in statement.demands)
    ]
    if not habits:
        return text
    if reading.complete:
        return "; ".join(one.text for one in reading.statements if one.text not in habits)
    for habit in habits:
        text = text.replace(habit, "")
    return regex.sub(r"^(?:[\s,.;，。；]|and\b)+|(?:[\s,;，；]|\band)+[.。]?$", "", text)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines if line)

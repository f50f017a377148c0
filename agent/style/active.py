"""The style in force for one article: the house's rules, and the person's own."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.context import Context
from agent.prompts import data
from agent.style import checks
from agent.style.checks import Ban, Breach
from agent.style.reading import readings_of
from agent.style.words import keywords
from memory.preferences import Example, Origin, Preferences, Rule

__all__ = ["Breach", "Style", "load_style"]

EXAMPLES_SHOWN = 2
_PRECEDENCE = (
    "Where these conflict, what people ask for this piece comes first, then the house style, then"
    " the author's own; within a list, the later rule wins."
)
_LIMITS = (
    "A rule holds only under the conditions that it states. Names, quotations and code stay as they"
    " are, and so does a word that is the piece's subject."
)


@dataclass(frozen=True)
class Style:
    """`Style()` is the empty style."""

    house: list[Rule] = field(default_factory=list)
    own: list[Rule] = field(default_factory=list)
    bans: Sequence[Ban] = ()
    examples: Sequence[Example] = ()

    def guide(self) -> str:
        """Every rule, as prompt text for the writer and the reviewer."""
        # A rule that the person gave outranks one that was inferred from samples.
        own = sorted(self.own, key=lambda rule: rule["source"] != "voice")
        return _listed(f"Follow these style rules. {_PRECEDENCE} {_LIMITS}", self.house, own)

    def habits(self) -> str:
        """What people stated themselves, as prompt text. Only that may change the flow."""
        house, own = (
            [rule for rule in rules if rule["source"] in ("stated", "feedback")]
            for rules in (self.house, self.own)
        )
        return _listed(f"People have given these standing instructions. {_PRECEDENCE}", house, own)

    def breaches(self, text: str) -> list[Breach]:
        """Banned words and marks. The reviewer excuses those that the rule does not mean."""
        return checks.breaches(text, self.bans)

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

    def is_given_away_by(self, text: str, channel: str, *, beyond: str = "") -> bool:
        """Whether a text for this channel repeats most of a rule that was given in private.

        `beyond` is what the channel has read already.
        """
        said, known = keywords(text), keywords(beyond)
        secrets = (keywords(r["text"]) for r in self.own if _is_hidden(r["origin"], channel))
        return any(
            2 * len(secret & said) > len(secret) and secret & said - known for secret in secrets
        )


async def load_style(context: Context, *, person: str) -> Style:
    """What applies to a person's work in this channel. Only a rule not yet read costs a call."""
    channel = context.channel.channel
    personal, shared = Preferences(context.store, person), Preferences(context.store, channel)
    own, house = await personal.rules(), await shared.rules()
    readings = [
        *await readings_of(context.models, personal, own),
        *await readings_of(context.models, shared, house),
    ]
    examples = [one for one in await personal.examples() if not _is_hidden(one["origin"], channel)]
    return Style(house, own, tuple(checks.bans_of(readings)), tuple(examples))


def _is_hidden(origin: Origin, channel: str) -> bool:
    return origin["private"] and origin["channel"] != channel


def _listed(lead: str, house: Sequence[Rule], own: Sequence[Rule]) -> str:
    lists = [
        data("\n".join(f"- {rule['text']}" for rule in rules), tag)
        for tag, rules in (("house_style", house), ("own_style", own))
        if rules
    ]
    return "\n".join([lead, *lists]) if lists else ""

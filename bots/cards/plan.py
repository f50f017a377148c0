"""The plan's card."""

from collections.abc import Sequence

from agent.document.citations import without_marks
from agent.state import Part, State, plan_of
from bots.cards.common import amount
from bots.delivery.card import NOTHING, Card
from bots.messages import Markdown, Words, joined, lines, paragraphs, titled


def plan_card(state: State, words: Words, *, before: Sequence[str], house: int, own: int) -> Card:
    """`before` holds the last plan's headings; `house` and `own` count the rules in force."""
    plan, brief = plan_of(state), state["brief"]
    head = lines(
        words("plan.head", number=state["plans"], title=plan["title"]),
        _difference(before, state["outline"], words),
        words(
            "plan.about",
            audience=plan["audience"],
            kind=words(f"kind.{plan['kind']}"),
            length=amount(plan["length"], brief["language"], words),
        ),
        plan["claim"] and words("plan.claim", claim=without_marks(plan["claim"])),
    )
    parts = (
        _part(number, part, words, has_sources=bool(state["passages"]))
        for number, part in enumerate(state["outline"], 1)
    )
    missing = [finding["question"] for finding in state["findings"] if not finding["passages"]]
    text = paragraphs(
        head,
        joined("\n", parts),
        lines(_sources(state, words), _styles(brief["by"]["name"], house, own, words)),
        titled(words("plan.missing"), missing),
        titled(words("plan.needs"), plan["needs"]),
    )
    gate = state["gate"]
    return Card(text, buttons_for=gate, ping=brief["by"]["id"], shows=gate)


def _part(number: int, part: Part, words: Words, *, has_sources: bool) -> Markdown:
    points = joined("; ", (without_marks(point).rstrip(".。") for point in part["points"]))
    line = words(
        "plan.part", number=number, heading=part["heading"], budget=part["budget"], points=points
    )
    is_unsupported = has_sources and not part["passages"]
    return joined(" ", [line, words("plan.unsupported")]) if is_unsupported else line


def _sources(state: State, words: Words) -> Markdown:
    titles = dict.fromkeys(passage["title"] for passage in state["passages"].values())
    return words("plan.sources", titles=words.listed(titles)) if titles else NOTHING


def _styles(name: str, house: int, own: int, words: Words) -> Markdown:
    styles = [
        words("plan.house_style", count=house) if house else "",
        words("plan.own_style", name=name, count=own) if own else "",
    ]
    return words("plan.styles", styles=words.listed(styles)) if any(styles) else NOTHING


def _difference(before: Sequence[str], outline: Sequence[Part], words: Words) -> Markdown:
    now = [part["heading"] for part in outline]
    if not set(before) & set(now):
        return NOTHING  # a first plan, or a wholly new one
    added = [f"{number}. {name}" for number, name in enumerate(now, 1) if name not in before]
    dropped = [name for name in before if name not in now]
    return lines(
        words("plan.added", headings=words.listed(added)) if added else "",
        words("plan.dropped", headings=words.listed(dropped)) if dropped else "",
    )

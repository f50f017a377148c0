"""The plan's card. It shows all that was understood, so that a misreading costs one reply."""

from collections.abc import Sequence

from agent.document.citations import without_marks
from agent.state import Brief, Part, State, plan_of
from bots.cards.lengths import amount, limit_text
from bots.delivery.card import NOTHING, Card
from bots.messages import Markdown, Words, joined, lines, paragraphs, titled


def plan_card(state: State, words: Words, *, before: Sequence[str], house: int, own: int) -> Card:
    """`before` holds the last plan's headings; `house` and `own` count the rules in force."""
    plan, brief = plan_of(state), state["brief"]
    estimate = amount(plan["length"], brief["language"], words)
    about = [
        plan["audience"] and words("plan.audience", audience=plan["audience"]),
        plan["kind"][:1].upper() + plan["kind"][1:],
        _limits("", brief, words) if brief["limits"] else words("limit.free", amount=estimate),
        words.language_name(brief["language"]),
    ]
    head = lines(
        words("plan.head", number=state["plans"], title=plan["title"]),
        _difference(before, state["outline"], words),
        joined(" · ", about),
        plan["claim"] and words("plan.claim", claim=without_marks(plan["claim"])),
    )
    parts = (_part(number, part, state, words) for number, part in enumerate(state["outline"], 1))
    checklist = joined(" · ", brief["checklist"])
    missing = [finding["question"] for finding in state["findings"] if not finding["passages"]]
    text = paragraphs(
        head,
        joined("\n", parts),
        lines(
            checklist and words("plan.checklist", items=checklist),
            words("plan.sample") if brief["is_sample"] else "",
            words("plan.parallel") if brief["parallel"] else "",
            _sources(state, words),
            _styles(brief["by"]["name"], house, own, words),
        ),
        titled(words("plan.missing"), missing),
        titled(words("plan.needs"), plan["needs"]),
    )
    gate = state["gate"]
    return Card(text, buttons_for=gate, ping=brief["by"]["id"], shows=gate)


def _limits(section: str, brief: Brief, words: Words) -> Markdown:
    limits = (limit for limit in brief["limits"] if limit["section"] == section)
    return words.listed(limit_text(limit, brief["language"], words) for limit in limits)


def _part(number: int, part: Part, state: State, words: Words) -> Markdown:
    points = joined("; ", (without_marks(point).rstrip(".。") for point in part["points"]))
    budget = _limits(part["id"], state["brief"], words) or part["budget"]
    line = words("plan.part", number=number, heading=part["heading"], budget=budget)
    line = words("plan.points", part=line, points=points) if points else line
    is_unsupported = state["passages"] and not part["passages"]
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

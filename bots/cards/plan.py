"""The plan's card. It shows all that was understood, so that a misreading costs one reply."""

from collections.abc import Sequence

from agent.document.citations import without_marks
from agent.document.languages import counts_characters
from agent.state import Brief, Part, State, plan_of
from bots.cards.lengths import amount, limit_text
from bots.cards.sets import is_set
from bots.delivery.card import NOTHING, Card
from bots.messages import Markdown, Words, joined, lines, paragraphs, titled


def plan_card(
    state: State,
    words: Words,
    *,
    before: Sequence[str],
    house: int,
    own: int,
    earlier: Markdown = NOTHING,
) -> Card:
    """`before` holds the last plan's headings; `house` and `own` count the rules in force."""
    plan, brief = plan_of(state), state["brief"]
    about = [
        plan["audience"] and words("plan.audience", audience=plan["audience"]),
        plan["kind"][:1].upper() + plan["kind"][1:],
        _length(state, words),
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
        earlier,
        titled(words("plan.missing"), missing),
        titled(words("plan.needs"), plan["needs"]),
    )
    gate = state["gate"]
    return Card(text, buttons_for=gate, ping=brief["by"]["id"], shows=gate)


def _length(state: State, words: Words) -> Markdown:
    """A set has no total unless one was asked for: nobody reads its items as one text."""
    brief = state["brief"]
    if brief["limits"] or is_set(state):
        return _limits("", brief, words)
    return words("limit.free", amount=amount(plan_of(state)["length"], brief["language"], words))


def _limits(section: str, brief: Brief, words: Words) -> Markdown:
    limits = (limit for limit in brief["limits"] if limit["section"] == section)
    return words.listed(limit_text(limit, brief["language"], words) for limit in limits)


def _part(number: int, part: Part, state: State, words: Words) -> Markdown:
    brief = state["brief"]
    semicolon = "；" if counts_characters(brief["language"]) else "; "
    points = joined(semicolon, (without_marks(point).rstrip(".。") for point in part["points"]))
    budget = _limits(part["id"], brief, words) or _budget(part, state, words)
    line = words("plan.part", number=number, heading=part["heading"], budget=budget)
    line = words("plan.points", part=line, points=points) if points else line
    return joined(" ", [line, words("plan.unsupported")]) if _lacks_source(part, state) else line


def _budget(part: Part, state: State, words: Words) -> Markdown | int:
    """A bare number is clear only as a share of the total, with no other unit beside it."""
    brief = state["brief"]
    if is_set(state) or any(limit["section"] for limit in brief["limits"]):
        return words("limit.about", amount=amount(part["budget"], brief["language"], words))
    return part["budget"]


def _lacks_source(part: Part, state: State) -> bool:
    """Passages are matched by shared words.

    So a miss says nothing of a set's item, of a bare heading, or of a plan that matches nowhere,
    as when its sources are in another language.
    """
    can_tell = part["points"] and any(one["passages"] for one in state["outline"])
    return bool(can_tell) and not is_set(state) and not part["passages"]


def _sources(state: State, words: Words) -> Markdown:
    listed_elsewhere = ("article", "message")  # a channel stands for its messages
    titles = dict.fromkeys(
        p["title"]
        for p in state["passages"].values()
        if p.get("provenance") not in listed_elsewhere
    )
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

"""From the model's reading to the stored brief, plan and outline."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from langgraph.types import Command

from agent.briefing import Briefing, briefed
from agent.context import Context
from agent.document.lengths import MAX_LENGTH, aim, bounds, in_words, share_out
from agent.gates import Gate
from agent.planning.schemas import BriefReading, Length, Planning, Proposal
from agent.research.material import Corpus, fitting
from agent.state import Brief, Part, Plan, State, Update, notice
from memory.articles import Limit, Passages

USUAL_LENGTH = 800  # words, if the model gives no estimate
PASSAGES_A_SECTION = 3
MOST_NEEDS = 3
PLAN_TOKENS = 6000
_SHORTER = f"That is past my limit of {MAX_LENGTH} words. How long is it to be instead?"
_PASSAGE_ID = re.compile(r"S\d+-\d+")


async def plan(state: State, context: Context) -> Command[Literal["listen", "prepare"]]:
    """Plan with sources, or with changes."""
    briefing = await briefed(state, context)
    prompt = briefing.prompt(
        "plan",
        temperature=0.5,
        max_tokens=briefing.reply_cap(PLAN_TOKENS),
        habits=briefing.style.habits(),
        findings=state["findings"],
        passages=fitting(state["passages"], state["passages"], context),
    )
    planning = await context.models.fill(prompt, Planning)
    return await propose(planning.brief, planning.plan, briefing, {})


async def propose(
    reading: BriefReading, proposal: Proposal, briefing: Briefing, update: Update
) -> Command[Any]:
    """Put the plan before people or, if they want none, go straight to the draft."""
    state, notices = briefing.state, update.get("notices", [])
    brief = with_reading(state["brief"], reading, briefing.context)
    parts = [f"s{number}" for number in range(1, len(proposal.sections) + 1)]
    item_limits = [
        limit
        for name, entry in zip(parts, proposal.sections, strict=True)
        for limit in _limits(entry.limits, name)
    ]
    brief["limits"] += item_limits
    brief["checklist"] = _fit_to_show(brief["checklist"], briefing)
    if is_too_long(brief):
        return too_long(state, update)

    sizes = [
        _within_limits(max(entry.words, 0), name, brief)
        for name, entry in zip(parts, proposal.sections, strict=True)
    ]
    total = _within_limits(sum(sizes) or USUAL_LENGTH, "", brief)
    budgets = share_out(total, sizes)
    outline = [
        Part(id=name, heading=entry.heading, points=entry.points, passages=[], budget=budget)
        for name, entry, budget in zip(parts, proposal.sections, budgets, strict=True)
    ]
    number = state["plans"] + 1
    update = update | {
        "brief": brief,
        "plan": Plan(
            title=proposal.title.strip() or proposal.sections[0].heading,
            audience=reading.readers,
            kind=reading.form,
            claim=proposal.claim,
            structure=proposal.approach,
            needs=_fit_to_show(proposal.needs, briefing)[:MOST_NEEDS],
            length=total,
            # Headings mark off the items.
            has_headings=proposal.has_headings or proposal.is_set or bool(item_limits),
            is_set=proposal.is_set,
        ),
        "outline": await _with_passages(outline, state["passages"]),
        "plans": number,
    }
    if state["is_plan_approved"] or (brief["skip_plan"] and number == 1):
        return Command(goto="prepare", update=update)
    card = notice(
        "plan",
        before=[part["heading"] for part in state["outline"]],
        house=len(briefing.style.house),
        own=len(briefing.style.own),
    )
    gate = str(Gate(state["article"], "plan", number))
    return Command(goto="listen", update=update | {"gate": gate, "notices": [*notices, card]})


def with_reading(brief: Brief, reading: BriefReading, context: Context) -> Brief:
    return brief | {
        "language": reading.language or brief["language"] or "English",
        "limits": _limits(reading.limits, ""),
        "checklist": reading.checklist,
        "is_sample": reading.is_sample,
        "skip_plan": reading.skip_plan or context.options.unattended,
        "parallel": reading.parallel or context.options.drafting == "parallel",
    }


def _limits(lengths: Sequence[Length], section: str) -> list[Limit]:
    """Each can be met: a range runs upwards, and a target lies within it."""
    limits: list[Limit] = []
    for one in lengths:
        least, most, target = (max(amount, 0) for amount in (one.least, one.most, one.target))
        least, most = (most, least) if least > most > 0 else (least, most)
        target = target if least <= target <= (most or target) else 0
        limit = Limit(section=section, unit=one.unit, least=least, most=most, target=target)
        if (least or most or target) and limit not in limits:
            limits.append(limit)
    return limits


def _fit_to_show(lines: Sequence[str], briefing: Briefing) -> list[str]:
    """The thread reads the plan. A private rule holds without being on it."""
    said = briefing.said_by_people()
    return [line for line in lines if line.strip() and not briefing.gives_away(line, beyond=said)]


def is_too_long(brief: Brief) -> bool:
    """A ceiling asks for nothing, however high it is."""
    needed = [
        (one["section"], in_words(one["target"] or one["least"], one["unit"], brief["language"]))
        for one in brief["limits"]
    ]
    in_items = sum(words for section, words in needed if section)
    return max([in_items, *(words for _, words in needed)]) > MAX_LENGTH


def too_long(state: State, update: Update) -> Command[Any]:
    """The last plan stands, without the note that asked for too much. Or the request waits."""
    brief = state["brief"]
    if state["plan"]:
        gate = str(Gate(state["article"], "plan", state["plans"]))
        back: Update = {"brief": brief | {"notes": brief["notes"][:-1]}, "gate": gate}
    else:
        back = {"brief": brief, "stage": "asking", "asked": _SHORTER}
    notices = [*update.get("notices", []), notice("too_long", limit=MAX_LENGTH)]
    return Command(goto="listen", update=update | back | {"notices": notices})


def _within_limits(total: int, section: str, brief: Brief) -> int:
    """In words. A limit sets it, but a ceiling only lowers the model's estimate, if it gave one."""
    for limit in sorted(brief["limits"], key=lambda limit: not bounds(limit)[0]):
        if limit["section"] == section and (
            words := in_words(aim(limit, brief["language"]), limit["unit"], brief["language"])
        ):
            least, most = bounds(limit)
            total = (
                words
                if least and most
                else max(total, words)
                if least
                else min(total or words, words)
            )
    return min(total, MAX_LENGTH)


async def _with_passages(parts: list[Part], passages: Passages) -> list[Part]:
    """Give each section the passages that it names, and those that match it best."""
    if not passages:
        return parts
    names, corpus = list(passages), await Corpus.of(passages.values())

    def supplied(part: Part) -> Part:
        about = " ".join([part["heading"], *part["points"]])
        named = [name for name in _PASSAGE_ID.findall(about) if name in passages]
        ranked = [names[position] for position in corpus.index.search(about, PASSAGES_A_SECTION)]
        return {**part, "passages": list(dict.fromkeys([*named, *ranked]))}

    return [supplied(part) for part in parts]

"""Give each section the points that it owns, its material and a budget."""

import math
import re
from statistics import median_high
from typing import Annotated

from pydantic import BaseModel, Field, create_model

from agent.briefing import Briefing, briefed
from agent.context import Context
from agent.document.cleaning import one_line
from agent.document.lengths import share_out
from agent.document.text import sentences, shortened
from agent.drafting.writer import Writer
from agent.gates import Gate
from agent.llm.schemas import Phrase
from agent.sources.material import Corpus, fitting
from agent.state import Part, State, Update, notice, plan_of
from memory.articles import Passages

LONGEST_SECTION, USUAL_SECTION, SHORTEST_SECTION = 900, 300, 70
MOST_SECTIONS = 40
PASSAGES_A_SECTION = 3
LONGEST_POINT = 180  # characters
_ID = r"S\d+-\d+"


class Entry(BaseModel):
    heading: Phrase = Field(max_length=120)
    points: list[Annotated[str, Field(max_length=LONGEST_POINT)]] = Field(
        min_length=1, max_length=3, description="what the section says, a few words each"
    )
    material: str = Field(max_length=200, description="its example, data or passage ids; or empty")
    length: int = Field(ge=1, description="its share of the total")


async def outline(state: State, context: Context) -> Update:
    briefing, total = await briefed(state, context), plan_of(state)["length"]
    fewest = math.ceil(total / LONGEST_SECTION) + (total >= USUAL_SECTION)
    # People may ask for more sections than the length suggests.
    most = min(max(total // SHORTEST_SECTION, 3, len(state["outline"]) + 2), MOST_SECTIONS)
    usual = min(max(round(total / USUAL_SECTION), fewest + (total > 100)), most)
    schema = create_model(
        "Outline", sections=(list[Entry], Field(min_length=fewest, max_length=most))
    )
    prompt = briefing.prompt(
        "outline",
        temperature=0.3,
        max_tokens=400 + 200 * min(most, usual + 4),
        usual=usual,
        findings=state["findings"],
        passages=fitting(state["passages"], state["passages"], context),
    )
    entries: list[Entry] = dict(await context.models.fill(prompt, schema))["sections"]
    parts = await _as_parts(entries, briefing)
    if state["passages"]:
        parts = await _with_passages(parts, state["passages"])

    number = state["plans"] + 1
    update = {"outline": parts, "plans": number}
    if state["brief"]["skip_plan"] and number == 1:
        return update | {"next": "prepare"}
    before = [part["heading"] for part in state["outline"]]
    styles = {"house": len(briefing.style.house), "own": len(briefing.style.own)}
    return update | {
        "next": "listen",
        "gate": str(Gate(state["article"], "plan", number)),
        "notices": [notice("plan", before=before, **styles)],
    }


async def _as_parts(entries: list[Entry], briefing: Briefing) -> list[Part]:
    writer, plan = Writer(briefing), plan_of(briefing.state)
    entries = list({one_line(entry.heading): entry for entry in entries}.values())
    owned = {"", plan["title"].casefold()}  # a point belongs to the first section that has it
    parts: list[Part] = []
    for entry, budget in zip(entries, _budgets(entries, plan["length"]), strict=True):
        points = list(dict.fromkeys(briefing.grounded(_whole(point)) for point in entry.points))
        material = briefing.grounded(entry.material)
        part = Part(
            id=f"s{len(parts) + 1}",
            heading=await writer.line(entry.heading),
            points=[point for point in points if point.casefold() not in owned] or points[:1],
            material="" if material.casefold() in owned else material,
            passages=[],
            budget=budget,
        )
        owned.update(point.casefold() for point in points)
        parts.append(part)
    return parts


def _whole(point: str) -> str:
    """A grammar chops a point that runs into its limit. Its whole sentences are kept."""
    is_chopped = len(point) == LONGEST_POINT
    return (
        (" ".join(sentences(point)[:-1]) or shortened(point, 120)) if is_chopped else point.strip()
    )


def _budgets(entries: list[Entry], total: int) -> list[int]:
    """Models cannot add up, and small ones give any number at all: only rough proportions count."""
    middle = median_high(entry.length for entry in entries)
    return share_out(total, [min(max(100 * entry.length // middle, 35), 250) for entry in entries])


async def _with_passages(parts: list[Part], passages: Passages) -> list[Part]:
    """Give each section the passages that it names, and those that match it best."""
    names, corpus = list(passages), await Corpus.of(passages.values())

    def supplied(part: Part) -> Part:
        about = " ".join([part["heading"], *part["points"], part["material"]])
        named = [name for name in re.findall(_ID, about) if name in passages]
        ranked = [names[position] for position in corpus.index.search(about, PASSAGES_A_SECTION)]
        return {
            **part,
            "material": re.sub(rf"\[?{_ID}\]?[, ]*", "", part["material"]).strip(),
            "passages": list(dict.fromkeys([*named, *ranked])),
        }

    return [supplied(part) for part in parts]

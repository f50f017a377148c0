"""The brief, which code reads, and a plan of a title, a claim and a few headings."""

import json
from dataclasses import replace
from typing import Annotated, Any, Literal

import regex
from pydantic import BaseModel, Field, create_model

from agent.briefing import clipped
from agent.document.languages import is_chinese
from agent.document.lengths import MAX_LENGTH, in_words
from agent.document.text import length, shortened
from agent.llm.types import Prompt
from agent.small_model import phrases
from agent.small_model.asking import Asker
from agent.small_model.tidying import without

USUAL_WORDS = 300
WORDS_PER_CALL = 350  # past this, a tiny model stops early or repeats itself
SECTION_WORDS = 170
MOST_SECTIONS = 20
REQUEST_TOKENS, NOTES_TOKENS = 400, 600
LONGEST_GREETING = 3  # words
PASSAGES_KEPT = 3

# It cannot start with a space or punctuation, which a tiny model would fill it with.
_Name = Annotated[str, Field(pattern=r'^[^ -/:-@\[-`{-~][^"\\\n]{1,69}$')]
_Sentence = Annotated[str, Field(pattern=r'^[^ -/:-@\[-`{-~]([^"\\\n.。]|\.[0-9]){5,240}[.。]$')]
_JOBS = [
    ("Good morning!", "chat"),
    ("An email to staff about the move", "write"),
    ("Check the grammar in my essay", "edit"),
    ("Write a poem about rain", "write"),
    ("Who are you?", "chat"),
]


class _Job(BaseModel):
    kind: Literal["chat", "write", "edit"]


async def intake(prompt: Prompt, model: Asker) -> dict[str, Any]:
    values = prompt.values
    request = values["brief"]["request"]
    instruction, _, pasted = request.partition("\n")
    has_text = bool(values["attachment"] or pasted.strip())
    job = await _job(instruction, has_text, prompt, model)
    reading = {"job": job, "states_rule": bool(phrases.rules_in(instruction))}
    if job == "chat":
        return reading
    if job == "edit":
        only_reads = phrases.has(instruction, r"\b(?:review|score|feedback)\b|评审|点评")
        own = values["attachment"] or pasted
        return reading | {
            "job": "review" if only_reads else "edit",
            "text_starts": "" if values["attachment"] else pasted.strip()[:60],
            "brief": {"language": "Chinese" if is_chinese(own) else "English"},
        }
    if values["has_material"] or _words(_brief(prompt)) > MAX_LENGTH:
        return reading | {"brief": _brief(prompt)}
    return reading | await plan(prompt, model)


async def _job(message: str, has_text: bool, prompt: Prompt, model: Asker) -> str:
    """In doubt it is a request: the plan that follows is cheap, and can be stopped."""
    if phrases.length_in(message) and not has_text:
        return "write"
    if phrases.rules_in(message) == [message.strip()]:
        return "chat"
    turns = [turn for text, kind in _JOBS for turn in (text, json.dumps({"kind": kind}))]
    system = "Sort each message: write, edit or chat."
    job = await model.form(
        replace(prompt, temperature=0), [*turns, shortened(message, 300)], _Job, system=system
    )
    may_be_chat = length(message) <= LONGEST_GREETING or message.rstrip().endswith(("?", "？"))
    is_believed = has_text if job.kind == "edit" else may_be_chat and not has_text
    return job.kind if is_believed else "write"


async def plan(prompt: Prompt, model: Asker) -> dict[str, Any]:
    brief = _brief(prompt)
    words = _words(brief)
    count = min(max(round(words / SECTION_WORDS), 3), MOST_SECTIONS)
    schema = create_model(
        "Plan",
        title=(_Name, ...),
        readers=(_Name, ...),
        main_point=(_Sentence, ...),
        headings=(list[_Name], Field(min_length=count, max_length=count)),
    )
    task = (
        "Plan it, in JSON: its title, its readers, its main point in one short sentence,"
        f" and {count} short section headings."
    )
    made = (await model.form(prompt, [background(prompt) + task], schema)).model_dump()

    def allowed(text: str) -> str:
        return without(banned(prompt), text).strip()

    unnumbered = (regex.sub(r"^\d+[.)] +", "", heading) for heading in made["headings"])
    headings = list(dict.fromkeys(map(allowed, unnumbered)))
    # Its headings are too general to find passages by, so each section gets the best one.
    marks = [f"[{name}]" for name in prompt.values.get("passages", {})][:1]
    return {
        "brief": brief | {"readers": made["readers"]},
        "plan": {
            "title": phrases.title_in(_said(prompt)) or allowed(made["title"]),
            "claim": allowed(made["main_point"]),
            "has_headings": words > WORDS_PER_CALL,
            "sections": [
                {"heading": one, "points": marks, "words": words // len(headings)}
                for one in headings
            ],
        },
    }


def research(prompt: Prompt) -> dict[str, Any]:
    """The request's opening is the one search."""
    opening = shortened(prompt.values["brief"]["request"].partition("\n")[0], 100)
    return {"questions": [{"question": opening}]}


def find(prompt: Prompt) -> dict[str, Any]:
    """The passages that ranked best."""
    return {"passages": list(range(1, PASSAGES_KEPT + 1))}


def background(prompt: Prompt) -> str:
    """How each prompt about a piece begins. While it stays the same, it is read only once."""
    values = prompt.values
    passages = [passage["text"] for passage in values.get("passages", {}).values()]
    notes = clipped(
        "\n\n".join(filter(None, [values["brief"]["original"], *passages])), NOTES_TOKENS
    )
    request = f"Request: {clipped(_said(prompt), REQUEST_TOKENS)}\n\n"
    return f"Notes:\n{notes}\n\n{request}" if notes else request


def banned(prompt: Prompt) -> list[str]:
    values = prompt.values
    changes = [*values.get("said", []), *values.get("draft", {}).get("requests", [])]
    return phrases.banned_in("\n".join([values["style"], _said(prompt), *changes]))


def _said(prompt: Prompt) -> str:
    brief = prompt.values["brief"]
    return "\n".join([brief["request"], *brief["notes"]])


def _brief(prompt: Prompt) -> dict[str, Any]:
    said = _said(prompt)
    limit = phrases.length_in(said)
    return {
        "language": phrases.language_in(said) or ("Chinese" if is_chinese(said) else "English"),
        "limits": [limit] if limit else [],
        "skip_plan": phrases.has(f"{said}\n{prompt.values['habits']}", "skip the plan|跳过计划"),
    }


def _words(brief: dict[str, Any]) -> int:
    for limit in brief["limits"]:
        amount = limit.get("target") or limit["least"] or min(limit.get("most", 0), MAX_LENGTH)
        return in_words(amount, limit["unit"], brief["language"]) or USUAL_WORDS
    return USUAL_WORDS

"""Short prompts for the text, its review, a change and an answer."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, Field

from agent.briefing import clipped
from agent.document.languages import counts_characters
from agent.document.lengths import TOLERANCE
from agent.document.text import length
from agent.llm.types import Prompt
from agent.small_model.asking import Asker
from agent.small_model.planning import background, banned
from agent.small_model.tidying import tidied

PARAGRAPH_WORDS = 70
TOKENS_A_WORD, TOKENS_A_CHARACTER = 1.3, 2.5
LONGEST_GROWTH = 1.5  # of a passage that is changed
ANSWER_WORDS, ARTICLE_TOKENS = 80, 1000
# Asked for a number, it often stops after the 1 of 10.
SCORES = {"poor": 3, "fair": 5, "good": 7, "excellent": 9}

_Grade = Literal["poor", "fair", "good", "excellent"]


class _Review(BaseModel):
    # Without its first words given, it copies a sentence of the text. Given a comma, it loops.
    weakness: str = Field(pattern=r'^The text (lacks|is too|does not|could) [^"\\\n.,]{3,120}\.$')
    logic: _Grade
    facts: _Grade
    style: _Grade


async def draft(prompt: Prompt, model: Asker) -> str:
    plan = prompt.values["plan"]
    text = await _in_full(prompt, model, _whole_task(prompt), plan["length"], said=plan["title"])
    return f"# {plan['title']}\n\n{text}"


async def section(prompt: Prompt, model: Asker) -> str:
    """It is not shown the sections before, which it would copy."""
    part = prompt.values["part"]
    task = f'Write only the section "{part["heading"]}", {_shape(part["budget"], prompt)}.'
    said = f"{prompt.values['so_far']}\n{part['heading']}"
    return await _in_full(prompt, model, background(prompt) + task, part["budget"], said=said)


async def review(prompt: Prompt, model: Asker) -> dict[str, Any]:
    """It follows on from the draft's own turns, which a runtime need not read again."""
    text, plan = prompt.values["text"].strip(), prompt.values["plan"]
    turns = [
        _whole_task(prompt) if plan else "Write a text.",
        text.removeprefix(f"# {plan['title']}\n\n") if plan else text,
        "Review your text, in JSON: its main weakness in one short sentence,"
        " and whether its logic, facts and style are poor, fair, good or excellent.",
    ]
    found = (await model.form(replace(prompt, temperature=0), turns, _Review)).model_dump()
    issue = {"problem": found.pop("weakness")}
    return {"issues": [issue]} | {aspect: SCORES[grade] for aspect, grade in found.items()}


async def edit(prompt: Prompt, model: Asker) -> str:
    values = prompt.values
    if values["first_try"]:  # a second try is no better
        return str(values["first_try"])
    text, change = values["text"], " ".join(values["instructions"])
    wanted = int("0" + "".join(filter(str.isdigit, str(values["wanted"]))))
    task = f"Text:\n{text}\n\nRewrite the text with this change: {change}"
    said = f"{values['before']}\n{values['after']}"
    words = wanted or round(LONGEST_GROWTH * length(text))
    return await _write(prompt, model, [task], words, said=said)


async def answer(prompt: Prompt, model: Asker) -> dict[str, Any]:
    values = prompt.values
    text = clipped(values["article"], ARTICLE_TOKENS) or (values["plan"] or {}).get("claim", "")
    task = f"{background(prompt)}Text:\n{text}\n\nAnswer briefly: {values['question']['text']}"
    return {"message": await _write(prompt, model, [task], ANSWER_WORDS, said="")}


def _whole_task(prompt: Prompt) -> str:
    values = prompt.values
    headings = "; ".join(part["heading"] for part in values["outline"])
    shape = _shape(values["plan"]["length"], prompt)
    return f"{background(prompt)}Write it {shape}. Cover: {headings}."


def _shape(words: int, prompt: Prompt) -> str:
    """Paragraphs are the one measure that it keeps to at all."""
    count, language = round(words / PARAGRAPH_WORDS), prompt.values["language"]
    shape = f"in {count} short paragraphs" if count > 1 else "in one paragraph"
    return shape if language == "English" else f"{shape}, in {language}"


async def _in_full(prompt: Prompt, model: Asker, task: str, words: int, *, said: str) -> str:
    """A text that falls short of a length that was asked for is added to, once."""
    text = await _write(prompt, model, [task], words, said=said)
    missing = words - length(text)
    is_asked_for = any(one["target"] or one["least"] for one in prompt.values["brief"]["limits"])
    if not is_asked_for or missing <= TOLERANCE * words:
        return text
    turns = [task, text, "Write one more paragraph, with a new point."]
    more = await _write(
        prompt,
        model,
        turns,
        missing + round(TOLERANCE * words / 2),
        said=f"{said}\n{text}",
        optional=True,
    )
    return f"{text}\n\n{more}".strip()


async def _write(
    prompt: Prompt, model: Asker, turns: list[str], words: int, *, said: str, optional: bool = False
) -> str:
    most = int(words * (1 + TOLERANCE))
    rate = TOKENS_A_CHARACTER if counts_characters(prompt.values["language"]) else TOKENS_A_WORD
    instruction = turns[-1].rpartition("\n")[2]
    tidy = partial(tidied, most=most, said=f"{said}\n{instruction}", banned=banned(prompt))
    tokens = round(rate * most) + 16
    return await model.text(prompt, turns, tokens=tokens, tidy=tidy, optional=optional)

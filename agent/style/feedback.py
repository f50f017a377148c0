"""Learning from a message that states a lasting preference. Its sender's words are the evidence."""

from collections.abc import Sequence
from typing import Any, Literal

import regex
from pydantic import BaseModel

from agent.document.markdown import code_in_message
from agent.llm.client import Models
from agent.prompts import prompt
from agent.style.forgetting import note_teaching
from agent.style.guides import window_size
from agent.style.rulebook import Lesson, drop, fits, numbered, save
from agent.style.words import evidence
from memory.preferences import Origin, Preferences
from memory.records import Records
from memory.threads import ThreadRecords

# Markdown's own ways to say "these are not my words": a quoted line, and Discord's >>>.
_QUOTED = regex.compile(r"^[ \t]*>>>(?s:.*)|^[ \t]*>.*", regex.MULTILINE)


class Statement(BaseModel):
    quote: str
    action: Literal["add", "repeat", "remove", "one_off"]
    rule: str
    number: int


class Feedback(BaseModel):
    guide_in_message: bool
    guide_in_files: list[int]
    statements: list[Statement]


async def read_feedback(
    models: Models, thread: ThreadRecords, owner: str, event: str, text: str, files: Sequence[str]
) -> Feedback:
    """The model is shown the names of the files, and nothing that is in them. Raises `ModelError`.

    The answer is kept, since a replay that worded a rule differently would save it twice.
    """
    answers = Records[dict[str, Any]](thread.store, "thread", thread.thread, "feedback")
    if kept := await answers.get(event):
        return Feedback.model_validate(kept)
    # In a long message, the sender's own words stand before or after what they pasted.
    half = window_size(models) // 2
    asking = prompt(
        "learn",
        temperature=0,
        max_tokens=1200,
        fast=True,
        message=text if len(text) <= 2 * half else f"{text[:half]}\n…\n{text[-half:]}",
        files="\n".join(f"{number}. {name}" for number, name in enumerate(files, 1)),
        rules=numbered(await Preferences(thread.store, owner).rules()),
    )
    feedback = await models.fill(asking, Feedback)
    await answers.put(event, feedback.model_dump())
    return feedback


async def learn_statements(
    thread: ThreadRecords, owner: str, statements: Sequence[Statement], text: str, origin: Origin
) -> Lesson:
    """Carry out the statements that the person's own words bear out."""
    preferences, own_words = Preferences(thread.store, owner), _own_words(text)
    lesson = Lesson()
    for statement in statements:
        if not (words := evidence(statement.quote, own_words)):
            continue
        named = [rule for rule in await preferences.rules() if rule["number"] == statement.number]
        if statement.action == "remove":
            lesson += await drop(preferences, named)
        elif statement.action != "one_off":
            wording = [one for one in (statement.rule, words) if fits(one)][:1]
            is_known = statement.action == "repeat" and named
            taught = (
                Lesson(named) if is_known else await save(preferences, wording, origin, "feedback")
            )
            for rule in taught.added:
                await note_teaching(thread, words, owner, rule)
            lesson += taught
    return lesson


def _own_words(text: str) -> str:
    """Without what is quoted, or pasted as a block. Code within a line may be a word in a rule."""
    for _, start, end in reversed(code_in_message(text)):
        if text.startswith(("```", "~~~"), start):
            text = f"{text[:start]}\n{text[end:]}"
    return _QUOTED.sub("\n", text)

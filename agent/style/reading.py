"""The model reads each rule once, for what code can count. The reading is kept with the rule."""

import logging
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from agent.document.text import find_quote
from agent.llm.client import Models
from agent.llm.types import ModelError
from agent.prompts import prompt
from agent.style.checks import EM_DASH, EMOJI
from agent.style.rulebook import Lesson, drop, numbered
from memory.preferences import Preferences, Reading, Rule

log = logging.getLogger(__name__)

RULES_PER_CALL = 10

Stance = Literal["unmentioned", "banned", "allowed"]


class BannedWord(BaseModel):
    word: str
    forms: list[str]


class Replaced(BaseModel):
    number: int
    text: str


class RuleReading(BaseModel):
    number: int
    about: Literal["text", "process"]
    banned: list[BannedWord]
    allowed: list[str]
    emoji: Stance
    em_dashes: Stance
    replaces: list[Replaced]


class RuleReadings(BaseModel):
    rules: list[RuleReading] = Field(max_length=RULES_PER_CALL)


async def readings_of(
    models: Models, preferences: Preferences, rules: Sequence[Rule]
) -> list[tuple[str, Reading]]:
    """Each rule's text and reading. Those that have none yet go to the model first."""
    if not rules:
        return []
    await _read(models, preferences, rules, older=[])
    readings = await preferences.readings()
    return [
        (rule["text"], readings[rule["number"]]) for rule in rules if rule["number"] in readings
    ]


async def read_new(models: Models, preferences: Preferences, new: Sequence[Rule]) -> Lesson:
    """Read rules that were just saved, and drop the older ones that they replace."""
    rules = await preferences.rules()
    older = [rule for rule in rules if rule not in new]
    replaced = await _read(models, preferences, [rule for rule in new if rule in rules], older)
    return await drop(preferences, replaced)


async def _read(
    models: Models, preferences: Preferences, rules: Sequence[Rule], older: Sequence[Rule]
) -> list[Rule]:
    """Keep a reading of each unread rule, and return the older rules that those replace."""
    known = await preferences.readings()
    # A voice only describes, so there is nothing in it to count.
    unread = [rule for rule in rules if rule["number"] not in known and rule["source"] != "voice"]
    replaced: list[Rule] = []
    for start in range(0, len(unread), RULES_PER_CALL):
        batch = unread[start : start + RULES_PER_CALL]
        try:
            answers = await _ask(models, batch, older)
        except ModelError as error:
            log.warning("Rules were not read: %s", error.cause)
            if error.cause not in ("bad_reply", "refusal"):
                break  # they still go into prompts, and are read when next needed
            answers = {}  # asking again at every step would end the same way
        for rule in batch:
            answer = answers.get(rule["number"])
            await preferences.keep_reading(rule["number"], _reading(answer, rule["text"]))
            replaced += [old for old in older if answer and _is_named(old, answer, rule)]
    return replaced


async def _ask(
    models: Models, rules: Sequence[Rule], older: Sequence[Rule]
) -> dict[int, RuleReading]:
    asking = prompt(
        "read_rules",
        temperature=0,
        max_tokens=600 + 250 * len(rules),
        fast=True,
        rules=numbered(rules),
        older=numbered(older),
    )
    return {one.number: one for one in (await models.fill(asking, RuleReadings)).rules}


def _reading(answer: RuleReading | None, rule: str) -> Reading:
    """Only words that stand in the rule are counted."""
    if answer is None:
        return Reading(banned={}, allowed=[], is_habit=False)
    banned = {
        one.word.strip(): [form for form in one.forms if form.strip()]
        for one in answer.banned
        if _names(rule, one.word)
    }
    allowed = [word for word in answer.allowed if _names(rule, word) and word not in banned]
    for mark, stance in ((EMOJI, answer.emoji), (EM_DASH, answer.em_dashes)):
        if stance == "banned":
            banned[mark] = []
        elif stance == "allowed":
            allowed.append(mark)
    return Reading(banned=banned, allowed=allowed, is_habit=answer.about == "process")


def _names(rule: str, word: str) -> bool:
    return bool(word.strip()) and word.strip().casefold() in rule.casefold()


def _is_named(old: Rule, answer: RuleReading, new: Rule) -> bool:
    """By its number and by its words, so that a slip in either drops nothing."""
    return old["number"] < new["number"] and any(
        one.number == old["number"] and find_quote(one.text, old["text"]) for one in answer.replaces
    )

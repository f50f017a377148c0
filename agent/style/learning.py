"""The only ways a rule gets written: from a command, feedback, samples or a style guide."""

import logging
from collections.abc import Sequence

import regex
from langgraph.store.base import BaseStore

from agent.llm.client import Models
from agent.llm.types import ModelError
from agent.style import evidence, proposals, wishes
from agent.style.proposals import MAX_RULE_CHARS
from agent.style.reading import read, read_rule, sentences
from agent.style.rulebook import Lesson, drop, recall, save
from agent.style.words import keywords
from memory.preferences import MAX_RULES, Origin, Preferences, Rule

__all__ = [
    "MAX_GUIDE_CHARS",
    "MAX_RULE_CHARS",
    "GuideTooLong",
    "Lesson",
    "RuleTooLong",
    "drop_contradicted",
    "learn_from_feedback",
    "learn_guide",
    "learn_voice",
    "remember",
]

MAX_GUIDE_CHARS = 100_000
MAX_SAMPLES = 10
_FEWEST_SENTENCES = 4  # to take an average of

log = logging.getLogger(__name__)


class RuleTooLong(ValueError):
    """A rule has more than `MAX_RULE_CHARS` characters."""


class GuideTooLong(ValueError):
    """A style guide has more than `MAX_GUIDE_CHARS` characters."""


async def remember(store: BaseStore, owner: str, text: str, origin: Origin) -> Lesson:
    """Save a rule as it was typed. A duplicate gives back the rule that is already there."""
    text = _one_line(text)
    if len(text) > MAX_RULE_CHARS:
        raise RuleTooLong(f"A rule can have at most {MAX_RULE_CHARS} characters.")
    return await save(Preferences(store, owner), [text] if text else [], origin, "stated")


async def drop_contradicted(store: BaseStore, models: Models, owner: str, rule: Rule) -> Lesson:
    """Drop the one older rule, if any, that a new one contradicts in a way code cannot see."""
    preferences = Preferences(store, owner)
    rules = await preferences.rules()
    suspects = [
        old
        for old in rules
        if old["number"] < rule["number"]
        and old["origin"]["event"] != rule["origin"]["event"]
        and _may_clash(rule["text"], old)
    ]
    if rule not in rules or not suspects:
        return Lesson()
    try:
        answer = await proposals.contradiction(models, rule, suspects)
    except ModelError as error:
        log.warning("Could not look for a contradicted rule: %s", error.cause)
        return Lesson()
    named = [
        old
        for old in suspects
        if old["number"] == answer.number and evidence.is_quote(answer.older_rule, old["text"])
    ]
    return await drop(preferences, named if answer.verdict == "contradicts" else [])


async def learn_from_feedback(
    store: BaseStore, models: Models, owner: str, text: str, origin: Origin
) -> Lesson:
    """Learn the lasting preferences in what a person typed. Only new rules are reported."""
    preferences = Preferences(store, owner)
    candidates = [
        clause
        for clause in map(_one_line, wishes.clauses(text))
        if len(clause) <= MAX_RULE_CHARS and wishes.may_be_lasting(clause)
    ]
    if not candidates:
        return Lesson()
    if await preferences.has_learned(origin["event"], "feedback"):
        return await recall(preferences, origin, "feedback")
    plain = [one for one in candidates if wishes.is_lasting(one) and read(one).complete]
    additions: list[str] = []
    removals: list[Rule] = []
    if unclear := [clause for clause in candidates if clause not in plain]:
        additions, removals = await _consult(models, text, unclear, await preferences.rules())
    lesson = await drop(preferences, removals)
    lesson += await save(preferences, plain + additions, origin, "feedback")
    return lesson.new_in(origin)


async def learn_voice(
    store: BaseStore, models: Models, owner: str, samples: list[str], origin: Origin
) -> Lesson:
    """Describe the samples' style, in place of the last description. Raises `ModelError`."""
    preferences = Preferences(store, owner)
    samples = [sample.strip() for sample in samples if sample.strip()][:MAX_SAMPLES]
    if not samples or await preferences.has_learned(origin["event"], "voice"):
        return await recall(preferences, origin, "voice")
    text = "\n".join(samples)
    proposed = map(_one_line, await proposals.traits(models, samples))
    traits = [trait for trait in proposed if evidence.is_trait(trait, text)] or _measured(text)
    if not traits:
        return Lesson()
    earlier = [rule for rule in await preferences.rules() if rule["source"] == "voice"]
    lesson = await drop(preferences, earlier)
    return lesson + await save(preferences, traits, origin, "voice")


async def learn_guide(
    store: BaseStore, models: Models, owner: str, guide: str, origin: Origin
) -> Lesson:
    """Take house rules from a guide that a person handed over for that. Raises `ModelError`."""
    if len(guide) > MAX_GUIDE_CHARS:
        raise GuideTooLong(f"A style guide can have at most {MAX_GUIDE_CHARS:,} characters.")
    preferences = Preferences(store, owner)
    if await preferences.has_learned(origin["event"], "guide"):
        return await recall(preferences, origin, "guide")
    texts: list[str] = []
    for window in proposals.windows(models, guide):
        grounded = [
            _wording(found.rule, found.quote, context=found.quote)
            for found in await proposals.guide_rules(models, window)
            if evidence.is_quote(found.quote, window)
        ]
        texts += list(filter(evidence.is_house_rule, grounded)) or _plain_checks(window)
        if len(set(texts)) > MAX_RULES:
            break
    return await save(preferences, texts, origin, "guide")


async def _consult(
    models: Models, message: str, clauses: Sequence[str], rules: Sequence[Rule]
) -> tuple[list[str], list[Rule]]:
    """The additions and removals that the model proposes and the clauses bear out."""
    own_words = wishes.own_words(message)
    related = [rule for rule in rules if any(_may_clash(one, rule) for one in clauses)]
    try:
        changes = await proposals.changes(models, own_words, related)
    except ModelError as error:
        log.warning("Could not learn from feedback: %s", error.cause)
        return [], []
    additions: dict[str, str] = {}
    removals: list[Rule] = []
    for change in changes:
        if not evidence.is_quote(change.quote, own_words):
            continue
        for clause in clauses:
            if not (
                evidence.is_quote(change.quote, clause) or evidence.is_quote(clause, change.quote)
            ):
                continue
            if change.action == "add":
                additions.setdefault(clause, _wording(change.rule, clause, context=own_words))
            elif change.action == "remove":
                named = (rule for rule in related if rule["number"] == change.number)
                removals += [
                    rule
                    for rule in named
                    if wishes.takes_back(clause, rule["text"]) and _may_clash(clause, rule)
                ]
    return [text for text in additions.values() if keywords(text)], removals


def _plain_checks(guide: str) -> list[str]:
    """What code can read in a guide, where the model has found nothing."""
    short = (text for text in wishes.rules_in(guide) if len(text) <= MAX_RULE_CHARS)
    return list(filter(evidence.is_house_rule, short))


def _measured(samples: str) -> list[str]:
    """What code can say of a voice, where the model has said nothing of use."""
    count = len(sentences(samples))
    if count < _FEWEST_SENTENCES:
        return []
    words, characters = len(samples.split()), len(regex.findall(r"\p{Han}", samples))
    if characters > words:
        return [f"句子平均约{round(characters / count)}字。"]
    return [f"Sentences average about {round(words / count)} words."]


def _wording(proposed: str, quote: str, *, context: str) -> str:
    """The model's wording of a rule where it can be trusted, and otherwise the person's own."""
    proposed, quote = _one_line(proposed), _one_line(quote)
    # "Never do that again" takes its meaning from the rest of the message.
    faithful = evidence.says_the_same(proposed, quote if keywords(quote) else context)
    return proposed if faithful and not read(quote).complete else quote


def _may_clash(text: str, rule: Rule) -> bool:
    """Whether a model's word is needed, and could be believed, that a text undoes a rule."""
    new, old = read(text), read_rule(rule)
    if new.complete and old.complete:
        return old.is_contradicted_by(new.demands)
    return evidence.are_related(text, rule["text"]) and not evidence.is_quote(rule["text"], text)


def _one_line(text: str) -> str:
    return " ".join(text.split())

"""Lengths, asked for and measured, in the bot's words."""

from agent.document.languages import unit_of
from bots.messages import Markdown, Words
from memory.articles import Limit, Measure, Unit


def amount(count: int, language: str, words: Words, unit: Unit = "words") -> Markdown:
    key = {"words": unit_of(language), "characters": "with_spaces"}.get(unit, unit)
    return words(f"unit.{key}", count=count)


def limit_text(limit: Limit, language: str, words: Words) -> Markdown:
    """Such as "at most 400 words"."""
    least, most, target = limit["least"], limit["most"], limit["target"]
    size = amount(most or least or target, language, words, limit["unit"])
    if least and most:
        return size if least == most else words("limit.range", least=least, amount=size)
    if not least and not most:
        return size
    bound = words("limit.most" if most else "limit.least", amount=size)
    return words("limit.target", target=target, bound=bound) if target else bound


def measure_text(measure: Measure, language: str, words: Words) -> Markdown:
    """Such as "Tweet 2: 301 characters, for at most 280 characters"."""
    limit = measure["limit"]
    text = words(
        "limit.measured",
        written=amount(measure["value"], language, words, limit["unit"]),
        asked=limit_text(limit, language, words),
    )
    return words("limit.item", name=measure["name"], text=text) if measure["name"] else text

"""The answer to a question or a small job: a remark, the texts asked for, and their lengths."""

from collections.abc import Sequence
from typing import Any

from agent.document.lengths import miss
from bots.cards.lengths import amount, limit_text, measure_text
from bots.delivery.card import NOTHING
from bots.messages import Markdown, Words, joined, paragraphs
from memory.articles import Measure


def answer_text(values: dict[str, Any], words: Words) -> Markdown:
    texts: Sequence[dict[str, Any]] = values.get("texts", [])  # format 1 has none
    remark = Markdown(values["text"])
    if not texts:
        return remark or words("notice.no_answer")
    language, first = values["language"], texts[0]["measure"]  # all have the same limit
    if len(texts) == 1:  # on its own, to be copied
        length = _marked(first, measure_text(first, language, words)) if first else NOTHING
        return paragraphs(remark, Markdown(texts[0]["text"]), length)
    entries = [
        _entry(
            number, joined(" · ", [Markdown(one["text"]), _size(one["measure"], language, words)])
        )
        for number, one in enumerate(texts, 1)
    ]
    limit = words("limit.each", asked=limit_text(first["limit"], language, words)) if first else ""
    return paragraphs(remark, joined("\n", entries), limit)


def _size(measure: Measure | None, language: str, words: Words) -> Markdown:
    if not measure:
        return NOTHING
    return _marked(measure, amount(measure["value"], language, words, measure["limit"]["unit"]))


def _marked(measure: Measure, text: Markdown) -> Markdown:
    return joined(" ", ["✗" if miss(measure) else "✓", text])


def _entry(number: int, text: str) -> Markdown:
    marker = f"{number}. "
    return Markdown(marker + text.replace("\n", "\n" + " " * len(marker)))

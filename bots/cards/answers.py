"""The answer to a question or a small job: a remark, the texts asked for, and their lengths."""

from collections.abc import Sequence
from typing import Any

from agent.document.lengths import miss
from bots.cards.lengths import measure_text
from bots.delivery.card import NOTHING
from bots.messages import Markdown, Words, joined, paragraphs
from memory.articles import Measure


def answer_text(values: dict[str, Any], words: Words) -> Markdown:
    texts: Sequence[dict[str, Any]] = values.get("texts", [])  # format 1 has none
    lengths = [_length(one["measure"], values["language"], words) for one in texts]
    if len(texts) == 1:  # on its own, to be copied
        return paragraphs(Markdown(values["text"]), Markdown(texts[0]["text"]), *lengths)
    entries = [
        _entry(number, joined(" · ", [Markdown(one["text"]), length]))
        for number, (one, length) in enumerate(zip(texts, lengths, strict=True), 1)
    ]
    return paragraphs(Markdown(values["text"]), joined("\n", entries)) or words("notice.no_answer")


def _length(measure: Measure | None, language: str, words: Words) -> Markdown:
    if not measure:
        return NOTHING
    return joined(" ", ["✗" if miss(measure) else "✓", measure_text(measure, language, words)])


def _entry(number: int, text: str) -> Markdown:
    marker = f"{number}. "
    return Markdown(marker + text.replace("\n", "\n" + " " * len(marker)))

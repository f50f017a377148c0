"""Taking back a copy of the article that a person has edited."""

import re

from copydesk.agent.article.citations import (
    MARK,
    REFERENCE_HEADINGS,
    numbering,
    source_of,
    with_numbers,
)
from copydesk.agent.article.structure import (
    appearance,
    blocks,
    heading_of,
    parse,
    patch,
    text_of,
    with_known_ids,
)
from copydesk.agent.article.text import length, outside_code, overlap, sentences, shingles
from copydesk.memory.shapes import Article, Draft, Passages

SAME_ARTICLE = 0.4  # the share of phrases in common, both ways


def is_copy_of(text: str, article: Article) -> bool:
    original = text_of(article)
    return min(overlap(text, original), overlap(original, text)) >= SAME_ARTICLE


def take_back(text: str, draft: Draft, passages: Passages) -> Draft:
    """The edited copy as a draft: citations are ids again, and untouched text is as it was."""
    original = draft["sections"]
    numbers = numbering(text_of(original), passages)
    copy = parse(text)
    if numbers and heading_of(copy[-1]) in REFERENCE_HEADINGS.values():
        numbers = _as_listed(copy.pop()["text"], passages) or numbers
    copy = with_known_ids(copy, [(section["id"], heading_of(section)) for section in original[1:]])

    # A word processor writes the same paragraph back with other Markdown marks.
    untouched = {appearance(with_numbers(b.text, numbers)): b.text for b in blocks(original)}
    known = sentences(text_of(original))
    texts, supplied = {}, []
    for block in blocks(copy):
        if (looks := appearance(block.text)) in untouched:
            texts[block.label] = untouched[looks]
            continue
        texts[block.label] = _with_ids(block.text, numbers, known, passages)
        supplied += [s for s in sentences(texts[block.label]) if s not in known and length(s) > 2]
    return draft | {"sections": patch(copy, texts), "verbatim": [*draft["verbatim"], *supplied]}


def _as_listed(references: str, passages: Passages) -> dict[str, int]:
    """The numbers in the copy's own reference list, which may be an older version's."""
    entries = re.findall(r"^\d+\. +(.*)", references.replace("\\", ""), re.MULTILINE)
    return {
        source_of(name): position
        for name, passage in passages.items()
        for position, entry in enumerate(entries, 1)
        if entry.strip() == passage["title"] or entry.startswith(f"[{passage['title']}]")
    }


def _with_ids(text: str, numbers: dict[str, int], known: list[str], passages: Passages) -> str:
    sources = {number: source for source, number in numbers.items()}

    def restore(mark: re.Match[str]) -> str:
        source = sources.get(int(mark[1]))
        if source is None:
            return mark[0]
        phrases = shingles(sentences(mark.string[: mark.end()])[-1], 2)
        likeliest = sorted(known, key=lambda sentence: -len(phrases & shingles(sentence, 2)))
        names = [*MARK.findall("".join(likeliest)), *passages]
        return next(f"[{name}]" for name in names if source_of(name) == source)

    return outside_code(text, lambda prose: re.sub(r"\[(\d+)\](?!\()", restore, prose))

"""Taking back a copy of the article that a person has edited."""

import re
from typing import NamedTuple

from agent.document.citations import MARK, REFERENCE_HEADINGS, cited_sources, numbering, source_of
from agent.document.merging import hunks, merge
from agent.document.round_trip import from_document, from_markdown
from agent.document.structure import (
    cut_into_blocks,
    heading_of,
    parse,
    spaced,
    text_of,
    unused_id,
    with_known_ids,
)
from agent.document.text import length, outside_code, overlap, sentences, shingles
from memory.articles import Article, Draft, Passages, Section

SAME_ARTICLE = 0.4  # the share of phrases in common, both ways
SHORT_ARTICLE = 100  # words, of which a few formulas or marks would break most longer phrases
SHORTEST_WORDING = 3  # words


class Returned(NamedTuple):
    """A copy as it came back, beside what the same file reads as when nobody has touched it."""

    edited: str
    untouched: str
    is_markdown: bool


def likeness(text: str, article: Article) -> float:
    original = text_of(article).replace("![", "[")  # a copy may show an image as a link
    text = text.replace("![", "[")
    size = 2 if length(original) < SHORT_ARTICLE else 4
    return min(overlap(text, original, size), overlap(original, text, size))


def is_copy_of(text: str, article: Article) -> bool:
    return likeness(text, article) >= SAME_ARTICLE


def take_back(copy: Returned, base: Article, draft: Draft, passages: Passages) -> Draft:
    """The draft with the edits that were made in a copy of `base`, which may be an older text."""
    text = _edited_source(copy, base, passages)
    if text == text_of(base):
        return draft
    edited = with_known_ids(parse(text), [(one["id"], heading_of(one)) for one in base[1:]])
    sections = spaced(_merged(base, edited, draft["sections"]), like=draft["sections"])
    known = {*sentences(text_of(base)), *sentences(text_of(draft["sections"]))}
    typed = [one for one in sentences(text_of(sections)) if one not in known]
    wording = [*draft["verbatim"], *(one for one in typed if length(one) >= SHORTEST_WORDING)]
    kept = [one for one in wording if one in text_of(sections)]
    return draft | {
        "sections": sections,
        "verbatim": kept,
        "limits": [one for one in draft["limits"] if not one["target"]],
    }


def _edited_source(copy: Returned, base: Article, passages: Passages) -> str:
    source = text_of(base)
    if copy.edited == copy.untouched:
        return source
    untouched, _ = _without_references(copy.untouched, base, passages)
    edited, listed = _without_references(copy.edited, base, passages)
    numbers, known = listed or numbering(source, passages), sentences(source)
    carry = from_markdown if copy.is_markdown else from_document
    return carry(source, untouched, edited, lambda text: _with_ids(text, numbers, known, passages))


def _without_references(text: str, base: Article, passages: Passages) -> tuple[str, dict[str, int]]:
    """The copy without the reference list that code made, and the sources' numbers in that list."""
    pieces = cut_into_blocks(text)
    headings = [heading_of(Section(id="", text=piece)) for piece in pieces]
    at = max((i for i, one in enumerate(headings) if one in REFERENCE_HEADINGS.values()), default=0)
    if not at or not numbering(text_of(base), passages):
        return text, {}
    listed = "".join(pieces[at + 1 : at + 2])
    entries = re.findall(r"^\d+\. +(.*)", listed.replace("\\", ""), re.MULTILINE)
    numbers = {
        source_of(name): position
        for name, passage in (passages | cited_sources(text_of(base), passages)).items()
        for position, entry in enumerate(entries, 1)
        if entry.strip() == passage["title"] or entry.startswith(f"[{passage['title']}]")
    }
    return "".join([*pieces[:at], *pieces[at + 2 :]]), numbers


def _with_ids(text: str, numbers: dict[str, int], known: list[str], passages: Passages) -> str:
    """Turn [1] into the passage of that source which the most similar old sentence cited."""
    sources = {number: source for source, number in numbers.items()}

    def restore(mark: re.Match[str]) -> str:
        source = sources.get(int(mark[1]))
        if source is None:
            return mark[0]
        phrases = shingles("".join(sentences(mark.string[: mark.start()])[-1:]), 2)
        likeliest = sorted(known, key=lambda sentence: -len(phrases & shingles(sentence, 2)))
        names = [*MARK.findall("".join(likeliest)), *passages]
        return next(f"[{name}]" for name in names if source_of(name) == source)

    return outside_code(text, lambda prose: re.sub(r"\\?\[(\d+)\\?\](?!\()", restore, prose))


def _merged(base: Article, edited: Article, current: Article) -> Article:
    """Keep what others changed since `base`, in every block that the copy left alone."""
    was, now = ({one["id"]: one for one in side} for side in (base, current))
    taken, merged = [one["id"] for one in (*base, *edited, *current)], []
    for section in edited:
        name = section["id"]
        if name not in was and name in now:  # both sides added a section, and gave it this id
            taken.append(unused_id(taken))
            merged.append(Section(id=taken[-1], text=section["text"]))
        elif section != was.get(name):
            merged.append(_with_both(was[name], section, now[name]) if name in now else section)
        elif name in now:
            merged.append(now[name])
    is_in_old_order = [one["id"] for one in edited] == list(was)
    if is_in_old_order and all(one["id"] in now for one in merged):
        return [next((one for one in merged if one["id"] == name), now[name]) for name in now]
    for position, section in enumerate(current):
        if section["id"] not in was:
            merged.insert(position, section)
    return merged


def _with_both(base: Section, edited: Section, current: Section) -> Section:
    was, copy, now = (cut_into_blocks(one["text"]) for one in (base, edited, current))
    *blocks, last = merge(was, hunks(was, copy), hunks(was, now)) or [""]
    apart = (one if one in was[:-1] else one.rstrip() + "\n\n" for one in blocks)
    return edited if was == now else edited | {"text": "".join(apart) + last}

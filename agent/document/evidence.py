"""What code can tell about an article's facts: whether its figures and quotations have a source."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

import regex

from agent.document.citations import cited, without_marks
from agent.document.structure import blocks
from agent.document.text import (
    find_quote,
    is_unspaced,
    length,
    quotations,
    sentences,
    without_code,
    without_gaps,
)
from memory.articles import Article, Claim, Passages

SHORTEST_QUOTATION = 5  # words; a shorter one is a term, or scare quotes

_POWERS_OF_TEN = {
    **dict.fromkeys(["k", "K", "thousand", "千"], 3),
    **dict.fromkeys(["M", "million", "百万"], 6),
    **dict.fromkeys(["B", "bn", "billion"], 9),
    "万": 4,
    "千万": 7,
    "亿": 8,
}
_UNIT = (
    r"\s?[%％]|\s?(?:per\s?cent|thousand|million|billion|times)\b|(?:[xkKMB]|bn)(?![A-Za-z])"
    r"|\s?(?:[百千]?万|[倍千亿])"
)
_FIGURE = regex.compile(
    rf"""(?<![A-Za-z\d_]|\d[.,/]|[A-Za-z]-(?![\d.]++%))  # not in a name, such as v2.1 or COVID-19
    (?P<sign>[$€£¥]|USD|EUR|GBP|CNY|RMB|百分之)?
    (?P<number>(?P<grouped>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?)|\d+(?:[.,]\d+)?)
    (?:(?P<unit>{_UNIT})
      |(?=\s?(?:[-–~～到至]|to)\s?[\d.,]+(?P<unit>{_UNIT})))?  # a range's unit
    """,
    regex.VERBOSE,
)
_SMALL_COUNT = regex.compile(r"0?\d|10")
_NOT_A_FACT = regex.compile(r"https?://[!-~]+|^[ \t]*(?:#+ )?\d+[.)、](?!\d)", regex.MULTILINE)
_PERCENT_COLUMN = regex.compile(r"(?<!\d\s?)(?:[%％]|percent|百分比)", regex.IGNORECASE)


class _Amount(NamedTuple):
    """The same for "1.5M", "1,500,000" and "150万"."""

    value: Decimal
    is_percentage: bool


def _amount(figure: regex.Match[str]) -> _Amount:
    number = figure["number"].replace(",", "" if figure["grouped"] else ".")
    unit = "".join((figure["unit"] or "").split())
    is_percentage = unit in ("%", "％", "percent") or figure["sign"] == "百分之"
    return _Amount(Decimal(number).scaleb(_POWERS_OF_TEN.get(unit, 0)), is_percentage)


def _amounts_in(evidence: str) -> Iterator[_Amount]:
    for paragraph in evidence.split("\n\n"):
        # A table may have the sign in a column's name only.
        has_percent_column = bool(_PERCENT_COLUMN.search(paragraph))
        for amount in map(_amount, _FIGURE.finditer(paragraph)):
            yield amount
            if has_percent_column:
                yield amount._replace(is_percentage=True)


def figures_missing(text: str, evidence: str) -> list[str]:
    """The text's figures that the evidence lacks. Small counts, like "3 ways", are not figures."""
    known = set(_amounts_in(evidence))
    prose = _NOT_A_FACT.sub("", without_gaps(without_marks(without_code(text))))
    return [
        figure[0]
        for figure in _FIGURE.finditer(prose)
        if not _SMALL_COUNT.fullmatch(figure[0]) and _amount(figure) not in known
    ]


def quotations_missing(text: str, evidence: str) -> list[str]:
    return [
        f"“{quotation}”"
        for quotation in quotations(without_gaps(without_marks(without_code(text))))
        if length(quotation) >= SHORTEST_QUOTATION * (2 if is_unspaced(quotation) else 1)
        and not find_quote(quotation, evidence)
    ]


def _missing(text: str, evidence: str) -> list[str]:
    return [*figures_missing(text, evidence), *quotations_missing(text, evidence)]


def _statements(article: Article) -> Iterator[str]:
    """The sentences, exactly as written. Those that one quotation spans count as one."""
    prose = (block.text for block in blocks(article) if block.kind != "code")
    for line in (line for text in prose for line in text.splitlines()):
        start = end = 0
        for sentence in sentences(line):
            end = line.index(sentence, end) + len(sentence)
            if not _is_inside_quotation(line, end):
                yield line[start:end].strip()
                start = end


def _is_inside_quotation(line: str, position: int) -> bool:
    spans = (found.span() for found in regex.finditer(r'"[^"]*"|“[^”]*”|「[^」]*」', line))
    return any(start < position < end for start, end in spans)


def claims(article: Article, passages: Passages) -> list[Claim]:
    """Each sentence with a citation. Those that code cannot fault are left for a model to judge."""
    found = []
    for statement in dict.fromkeys(_statements(article)):
        if sources := cited(statement, passages):
            evidence = "\n\n".join(f"{one['title']}\n\n{one['text']}" for one in sources.values())
            holds = not _missing(statement, evidence)
            found.append(Claim(text=statement, passages=list(sources), supported=holds))
    return found


def unsourced(article: Article, evidence: str) -> list[str]:
    """Figures and quotations, outside cited sentences, that nobody supplied."""
    uncited = "\n".join(one for one in _statements(article) if without_marks(one) == one)
    return list(dict.fromkeys(_missing(uncited, evidence)))

"""What code can tell about an article's facts: whether its figures and quotations have a source."""

import unicodedata

import regex

from copydesk.agent.article.citations import MARK, cited, without_marks
from copydesk.agent.article.structure import blocks
from copydesk.agent.article.text import (
    find_quote,
    is_unspaced,
    length,
    quotations,
    sentences,
    without_code,
    without_gaps,
)
from copydesk.memory.shapes import Article, Claim, Passages

_FIGURE = regex.compile(
    r"(?<![A-Za-z\d.,/_-])[$€£¥]?(\d+(?:,\d{3})*(?:\.\d+)?)"
    r"(\s?%|％|\s?(?:percent|per cent|million|billion|times)\b|x\b|[倍万亿])?"
)
_NOT_A_FACT = regex.compile(r"https?://\S+|^\s*(?:#+ )?\d+[.)、]", regex.MULTILINE)
_SHORTEST_QUOTATION = 5  # words; a shorter one is a term, or scare quotes


def _value(figure: regex.Match[str]) -> tuple[float, bool]:
    is_percentage = bool(regex.search("%|％|cent", figure[2] or ""))
    return float(figure[1].replace(",", "")), is_percentage


def figures_missing(text: str, evidence: str) -> list[str]:
    """The text's figures that the evidence lacks. Small counts, like "3 ways", are not figures."""
    evidence = unicodedata.normalize("NFKC", evidence)
    known = {_value(figure) for figure in _FIGURE.finditer(evidence.replace("-", " "))}
    if regex.search("%|percent", evidence, regex.IGNORECASE):
        known |= {(value, True) for value, _ in known}  # as in a table whose header has the sign
    prose = _NOT_A_FACT.sub("", without_gaps(without_marks(without_code(text))))
    return [
        figure[0]
        for figure in _FIGURE.finditer(prose)
        if not regex.fullmatch(r"\d|10", figure[0]) and _value(figure) not in known
    ]


def not_in(evidence: str, text: str) -> list[str]:
    """The text's figures and quotations that the evidence lacks."""
    quoted = [
        f"“{quotation}”"
        for quotation in quotations(without_marks(without_code(text)))
        if length(quotation) >= _SHORTEST_QUOTATION * (2 if is_unspaced(quotation) else 1)
        and not find_quote(quotation, evidence)
    ]
    return [*figures_missing(text, evidence), *quoted]


def _sentences(article: Article) -> list[str]:
    return [s for block in blocks(article) if block.kind == "prose" for s in sentences(block.text)]


def claims(article: Article, passages: Passages) -> list[Claim]:
    """Each sentence with a citation. Those that code cannot fault are left for a model to judge."""
    found = []
    for sentence in _sentences(article):
        if sources := cited(sentence, passages):
            evidence = "\n".join(f"{p['title']}\n{p['text']}" for p in sources.values())
            holds = not not_in(evidence, sentence)
            found.append(Claim(text=sentence, passages=list(sources), supported=holds))
    return found


def unsourced(article: Article, evidence: str) -> list[str]:
    """Figures and quotations, outside cited sentences, that nobody supplied."""
    uncited = "\n".join(s for s in _sentences(article) if not MARK.search(s))
    return list(dict.fromkeys(not_in(evidence, uncited)))

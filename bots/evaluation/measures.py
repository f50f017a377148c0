"""The measures of one article. None means that the measure does not apply."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean

from agent.document.structure import blocks, parse
from agent.document.text import is_unspaced, length, shingles, words
from bots.evaluation.requests import Request
from bots.evaluation.results import Attempt

STEM = 5  # letters that two forms of a word are taken to share
SHORTEST_KEYWORD = 4


def length_score(asked: int, written: int) -> float:
    """LongBench-Write's formula, from 0 to 100."""
    if written > asked:
        return 100 * max(0, 1 - (written / asked - 1) / 3)
    return 100 * max(0, 1 - (asked / written - 1) / 2) if written else 0


def coverage(points: Iterable[str], text: str) -> float | None:
    """The percentage of points that have at least half of their keywords in the text."""
    wanted = [(point, is_unspaced(point)) for point in points]
    present = {unspaced: _keywords(text, unspaced) for unspaced in (True, False)}
    return percent(
        2 * len(keywords & present[unspaced]) >= len(keywords)
        for point, unspaced in wanted
        if (keywords := _keywords(point, unspaced))
    )


def _keywords(text: str, unspaced: bool) -> set[str]:
    if unspaced:
        return {"".join(pair) for pair in shingles(text, 2)}
    return {word.casefold()[:STEM] for word in words(text) if len(word) >= SHORTEST_KEYWORD}


def repetition(text: str) -> float | None:
    """The percentage of four-word phrases that an earlier paragraph already had.

    Not an earlier section, since a plain prompt's answer often has no headings to tell them by.
    """
    said: set[tuple[str, ...]] = set()
    repeated: list[bool] = []
    for block in blocks(parse(text)):
        phrases = shingles(block.text, 6 if is_unspaced(text) else 4)
        repeated += (phrase in said for phrase in phrases)
        said |= phrases
    return percent(repeated)


def percent(outcomes: Iterable[bool]) -> float | None:
    return mean(100 * outcome for outcome in outcomes)


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


@dataclass(frozen=True)
class Measure:
    name: str
    of: Callable[[Request, Attempt], float | None]
    decimals: int = 1

    def shown(self, value: float | None) -> str:
        return "–" if value is None else f"{value:,.{self.decimals}f}"


LENGTH_SCORE = Measure("Length score", lambda r, a: length_score(r.length, length(a.text)))
MEASURES = [
    LENGTH_SCORE,
    Measure("Length written", lambda _, a: length(a.text), 0),
    Measure("Outline coverage, %", lambda _, a: coverage(a.points, a.text)),
    Measure("Repetition, %", lambda _, a: repetition(a.text)),
    Measure("Review quotes found, %", lambda _, a: percent(a.quotes_found)),
    Measure("Supported citations, %", lambda _, a: percent(a.claims_supported)),
    Measure("Score, first round", lambda _, a: a.scores[0] if a.scores else None),
    Measure("Score, best round", lambda _, a: max(a.scores, default=None)),
    Measure("Input tokens", lambda _, a: a.input_tokens, 0),
    Measure("Output tokens", lambda _, a: a.output_tokens, 0),
    Measure("Seconds", lambda _, a: a.seconds),
]

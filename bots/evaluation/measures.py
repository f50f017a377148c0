"""The measures of one article. None means that the measure does not apply."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean

from agent.document.structure import blocks, parse
from agent.document.text import is_unspaced, length, shingles
from bots.evaluation.requests import Request
from bots.evaluation.results import Attempt

SHORT_PIECE = 3000  # words


def length_score(asked: int, written: int) -> float:
    """LongBench-Write's formula, from 0 to 100."""
    if written > asked:
        return 100 * max(0, 1 - (written / asked - 1) / 3)
    return 100 * max(0, 1 - (asked / written - 1) / 2) if written else 0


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


def _calls_for_a_short_piece(request: Request, attempt: Attempt) -> int | None:
    is_short = (request.size or length(attempt.text)) <= SHORT_PIECE
    return attempt.calls if is_short and not request.sources else None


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


MEASURES = [
    Measure("Length score", lambda r, a: r.length and length_score(r.length, length(a.text))),
    Measure("Length written", lambda _, a: length(a.text), 0),
    Measure("Repetition, %", lambda _, a: repetition(a.text)),
    Measure("Supported citations, %", lambda _, a: percent(a.claims_supported)),
    Measure("Score, first round", lambda _, a: a.scores[0] if a.scores else None),
    Measure("Score, best round", lambda _, a: max(a.scores, default=None)),
    Measure("Model calls", lambda _, a: a.calls),
    Measure(f"Calls, up to {SHORT_PIECE:,} words without sources", _calls_for_a_short_piece),
    Measure("Input tokens", lambda _, a: a.input_tokens, 0),
    Measure("Output tokens", lambda _, a: a.output_tokens, 0),
    Measure("Seconds", lambda _, a: a.seconds),
]

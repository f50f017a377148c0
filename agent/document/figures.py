"""Whether a sentence's figures are in its source, by value."""

from collections.abc import Iterator
from decimal import Decimal

import regex

from agent.document.citations import without_marks
from agent.document.text import without_addresses, without_code, without_gaps

_POWERS_OF_TEN = {
    **dict.fromkeys(["k", "K", "thousand", "千"], 3),
    **dict.fromkeys(["M", "million", "百万"], 6),
    **dict.fromkeys(["B", "bn", "billion"], 9),
    "万": 4,
    "千万": 7,
    "亿": 8,
}
_FIGURE = regex.compile(
    r"(?<![A-Za-z\d_]|\d[.,]|[A-Za-z]-)"  # not in a name, such as v2.1 or COVID-19
    r"(?P<number>\d+(?:[.,]\d+)*)(?: ?(?P<scale>\L<scales>)(?![A-Za-z])|[%％])?",
    scales=list(_POWERS_OF_TEN),
)
_VERSION = regex.compile(r"\d+(?:\.\d+)+")
_SMALL_COUNT = regex.compile(r"\d|10")


def figures_missing(text: str, source: str) -> list[str]:
    """The text's figures that neither equal nor round one in the source. "3 ways" is no figure."""
    known = {value for figure in _FIGURE.finditer(source) for value in _values(figure)}
    versions = set(_VERSION.findall(source))
    prose = without_addresses(without_gaps(without_marks(without_code(text))))
    return [
        figure[0]
        for figure in _FIGURE.finditer(prose)
        if not _SMALL_COUNT.fullmatch(figure[0])
        and not any(_names(figure[0], version) for version in versions)
        and not any(_rounds(value, exact) for value in _values(figure) for exact in known)
    ]


def _names(figure: str, version: str) -> bool:
    """A version has no value. "4.12" and "4.12.0" both name 4.12.0."""
    return "." in figure and f"{version}.".startswith(f"{figure}.")


def _values(figure: regex.Match[str]) -> Iterator[Decimal]:
    """With a decimal point, and with a decimal comma, wherever it can be read so."""
    for group, point in (",.", ".,"):
        if regex.fullmatch(rf"\d+(?:[{group}]\d{{3}})*(?:[{point}]\d+)?", figure["number"]):
            number = Decimal(figure["number"].replace(group, "").replace(point, "."))
            yield number.scaleb(_POWERS_OF_TEN.get(figure["scale"], 0))


def _rounds(value: Decimal, exact: Decimal) -> bool:
    """Within half of the value's last significant place, and within a twentieth of it."""
    place = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))
    return abs(value - exact) <= min(place / 2, value / 20)

"""The cells of an OpenDocument table: which are hidden, and what their numbers mean."""

import math
import re
from copy import deepcopy

from agent.sources.formats.numbers import NUMBER, readings_of
from agent.sources.formats.office.package import Element, attribute

CELLS = ("{*}table-cell", "{*}covered-table-cell")
HIDDEN = ("hidden", "collapse", "filter")
DAY_AND_MONTH = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d{2,4}")


def empty(cell: Element) -> None:
    cell[:] = []
    for key in list(cell.attrib):
        if "number-" not in key:
            del cell.attrib[key]


def empty_hidden_columns(body: Element) -> None:
    for table in body.iter("{*}table"):
        hidden, at = set[int](), 0
        for column in table.iter("{*}table-column"):
            end = at + min(_repeats(column), 20_000)
            if attribute(column, "visibility") in HIDDEN:
                hidden.update(range(at, end))
            at = end
        for row in table.iter("{*}table-row") if hidden else ():
            at = 0
            for cell in list(row.iterchildren(*CELLS)):
                count = _repeats(cell)
                if len(cell) and not hidden.isdisjoint(range(at, at + count)):
                    for position, copy in enumerate(_unrepeated(cell, count), at):
                        if position in hidden:
                            empty(copy)
                at += count


def _repeats(element: Element) -> int:
    return int(attribute(element, "number-columns-repeated") or 1)


def _unrepeated(cell: Element, count: int) -> list[Element]:
    for key in list(cell.attrib):
        if key.endswith("number-columns-repeated"):
            del cell.attrib[key]
    copies = [deepcopy(cell) for _ in range(count - 1)]
    for copy in reversed(copies):
        cell.addnext(copy)
    return [cell, *copies]


def mend_number(cell: Element) -> None:
    """A cell is shown in its locale, where 1,250 may be 1.25. Its value says which."""
    kind, shown = attribute(cell, "value-type"), cell.find("{*}p")
    if shown is None or not kind:
        return
    text = " ".join("".join(shown.itertext()).split())
    if not text and len(cell.findall("{*}p")) == 1:  # its format shows nothing
        empty(cell)
    elif kind == "date" and DAY_AND_MONTH.match(text):  # which could stand in either order
        shown[:], shown.text = [], DAY_AND_MONTH.sub(attribute(cell, "date-value")[:10], text, 1)
    elif kind in ("float", "currency", "percentage") and (parts := NUMBER.fullmatch(text)):
        value = float(attribute(cell, "value") or 0) * (100 if kind == "percentage" else 1)
        before, typed, after = parts.groups()
        readings = readings_of(typed)
        fits = [
            mark
            for mark, one in readings.items()
            if math.isclose(float(one), abs(value), rel_tol=0.5)
        ]
        sign = "-" * (value < 0 and set(text).isdisjoint("-−("))  # it may show by colour alone
        shown[:], shown.text = (
            [],
            sign + before + (readings[","] if fits == [","] else typed) + after,
        )

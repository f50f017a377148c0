"""Numbers in a table of text, where 1,250 may be one and a quarter.

A passage may hold one row alone, so each number is written to be clear without the others.
"""

import re
from collections import defaultdict
from typing import NamedTuple

# A cell that is one number, with any sign, currency or short unit.
NUMBER = re.compile(r"([^\w.,]{0,3}|[A-Z]{1,3}\W{1,3})(\d(?:[\d.,' ’]*\d)?)(\D{0,6})")
WRITTEN_WITH = {
    ".": re.compile(r"(\d+|[1-9]\d{0,2}(?:[,' ’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}(?:[.' ’]\d{3})+)(?:,(\d+))?"),
}
IP_ADDRESS = re.compile(r"(?:(?:1\d\d|2[0-4]\d|25[0-5]|[1-9]?\d)(?:\.|$)){4}")


class _Number(NamedTuple):
    row: list[str]
    parts: re.Match[str]
    readings: dict[str, str]  # by the decimal mark that each takes for granted


def make_plain(rows: list[list[str]], *, usual_mark: str) -> list[str]:
    """Rewrite numbers with a decimal point and no grouping. Return those that stay unclear.

    A column's own numbers show its decimal mark, or else the other columns' do.
    """
    columns: dict[int, list[_Number]] = defaultdict(list)
    for row in rows:
        for position, cell in enumerate(row):
            if ("," in cell or "." in cell) and (parts := NUMBER.fullmatch(cell)):
                columns[position].append(_Number(row, parts, readings_of(parts[2])))
    shown = {position: _marks_shown(numbers) for position, numbers in columns.items()}
    in_file = set[str]().union(*shown.values()) or set(usual_mark)
    unclear = []
    for position, numbers in columns.items():
        marks = shown[position] or in_file
        if not all(number.readings for number in numbers) and not shown[position]:
            continue  # dates, versions or addresses
        for row, parts, readings in numbers:
            before, typed, after = parts.groups()
            possible = [plain for mark, plain in readings.items() if mark in marks]
            possible = possible or list(readings.values())
            if len(possible) > 1:
                row[position] += f" (either {' or '.join(sorted(possible))})"
                unclear.append(typed)
            elif possible and not (marks == {"."} and "." in readings):
                is_like_thousands = len(set(readings_of(possible[0]).values())) > 1
                row[position] = before + possible[0] + after + " (decimal)" * is_like_thousands
    return list(dict.fromkeys(unclear))


def readings_of(typed: str) -> dict[str, str]:
    """The number written plainly, for each decimal mark that it could have."""
    readings = {}
    for mark, pattern in WRITTEN_WITH.items():
        if (parts := pattern.fullmatch(typed)) and not IP_ADDRESS.fullmatch(typed):
            whole, decimals = re.sub(r"\D", "", parts[1]), parts[2] or ""
            if len(decimals) == 3:  # 1.250 still looks like thousands, and 1.25 does not
                decimals = decimals.rstrip("0")
            readings[mark] = f"{whole}.{decimals}" if decimals else whole
    return readings


def _marks_shown(numbers: list[_Number]) -> set[str]:
    return {mark for number in numbers if len(number.readings) == 1 for mark in number.readings}

"""Numbers and dates in a table of text, where 1,250 may be one and a quarter.

A passage may hold one row alone, so each number is written to be clear without the others.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

# A cell that is one number, with any sign, currency or short unit.
NUMBER = re.compile(r"([^\w.,]{0,3}|[A-Z]{1,3}\W{1,3})(\d(?:[\d.,' ’]*\d)?)(\D{0,6})")
WRITTEN_WITH = {
    ".": re.compile(r"(\d+|[1-9]\d{0,2}(?:[,' ’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}(?:[.' ’]\d{3})+)(?:,(\d+))?"),
}
DATE = re.compile(r"([0-3]?\d)[/.-]([0-3]?\d)[/.-]((?:19|20)\d\d)((?: .*)?)")
IP_ADDRESS = re.compile(r"(?:(?:1\d\d|2[0-4]\d|25[0-5]|[1-9]?\d)(?:\.|$)){4}")


def make_plain(rows: list[list[str]], *, usual_mark: str) -> list[str]:
    """Rewrite numbers with a decimal point and no grouping. Return those that stay unclear.

    A column's own numbers show its decimal mark, or else the other columns' do.
    """
    shown: dict[int, set[str]] = defaultdict(set)
    has_others = set()  # such as dates, versions or addresses
    for _, position, parts in _numbers(rows):
        readings = readings_of(parts[2])
        if len(readings) == 1:
            shown[position].update(readings)
        elif not readings:
            has_others.add(position)
    in_file = set[str]().union(*shown.values()) or set(usual_mark)
    unclear = {}
    for row, position, parts in _numbers(rows):
        if position in has_others and position not in shown:
            continue
        before, typed, after = parts.groups()
        marks, readings = shown.get(position, in_file), readings_of(typed)
        possible = [readings[mark] for mark in marks if mark in readings] or [*readings.values()]
        if len(possible) > 1:
            row[position] += f" (either {' or '.join(sorted(possible))})"
            unclear[typed] = True
        elif possible and not (marks == {"."} and "." in readings):
            is_like_thousands = len(set(readings_of(possible[0]).values())) > 1
            row[position] = before + possible[0] + after + " (decimal)" * is_like_thousands
    return list(unclear)


def _numbers(rows: list[list[str]]) -> Iterator[tuple[list[str], int, re.Match[str]]]:
    for row in rows:
        for position, cell in enumerate(row):
            if ("," in cell or "." in cell) and (parts := NUMBER.fullmatch(cell)):
                yield row, position, parts


def make_dates_plain(rows: list[list[str]]) -> None:
    """Write 01/03/2026 with its year first, where its column shows which part is the day."""
    columns: dict[int, list[tuple[list[str], re.Match[str]]]] = defaultdict(list)
    for row in rows:
        for position, cell in enumerate(row):
            if parts := DATE.fullmatch(cell):
                columns[position].append((row, parts))
    for position, dates in columns.items():
        days = [at for at in (1, 2) if any(int(parts[at]) > 12 for _, parts in dates)]
        for row, parts in dates if len(days) == 1 else ():
            day, month = parts[days[0]], parts[3 - days[0]]
            row[position] = f"{parts[3]}-{month:0>2}-{day:0>2}{parts[4]}"


@lru_cache(maxsize=4096)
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

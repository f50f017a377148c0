"""A sheet or a CSV file as one paragraph a row, so that any passage of it stands alone."""

from collections.abc import Iterator
from itertools import zip_longest
from statistics import median_high
from typing import NamedTuple

from agent.sources.documents import MAX_UNPACKED_BYTES, Unreadable

SAMPLE_ROWS = 50


class Row(NamedTuple):
    cells: list[str]
    is_grouping: bool = False  # it has a cell across several columns, as 2025 over Q1 and Q2


def paragraphs_of(rows: list[Row]) -> str:
    paragraphs, size = [], 0
    for paragraph in (one for table in _tables(rows) for one in _paragraphs(table)):
        size += len(paragraph)  # repeating the column names multiplies it
        if size > MAX_UNPACKED_BYTES:
            raise Unreadable("unpacks_too_big")
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def _tables(rows: list[Row]) -> Iterator[list[Row]]:
    """After an empty row, names in columns that held figures start another table."""
    table: list[Row] = []
    last: list[str] = []  # the latest row of several cells
    titles, is_after_gap = 0, False
    for row in rows:
        filled = sum(map(bool, row.cells))
        if not filled:
            is_after_gap = True
            continue
        if filled > 1:
            pairs = [pair for pair in zip(last, row.cells, strict=False) if _is_figure(pair[0])]
            has_names = pairs and all(any(map(str.isalpha, cell[:1])) for _, cell in pairs if cell)
            if is_after_gap and has_names and any(cell for _, cell in pairs):
                yield table[: len(table) - titles]
                table = table[len(table) - titles :]
            last, titles, is_after_gap = row.cells, 0, False
        else:
            titles += is_after_gap
        table.append(row)
    yield table


def _is_figure(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not cell[0].isalpha()


def _paragraphs(rows: list[Row]) -> Iterator[str]:
    """Titles and notes above the header as they are, then each row with its column names."""
    filled = [_cells_in(row) for row in rows[:SAMPLE_ROWS]]
    width = median_high([cells for cells in filled if cells > 1] or [1])
    start = end = next((at for at, cells in enumerate(filled) if cells > width / 2), 0)
    while end + 2 < len(rows) and end - start < 2 and rows[end].is_grouping:
        end += 1
    records = rows[end + 1 :]
    for row in rows[:start] if records else rows:
        yield " ".join(filter(None, dict.fromkeys(row.cells) if row.is_grouping else row.cells))
    columns = zip_longest(*(row.cells for row in rows[start : end + 1]))
    header = [" ".join(filter(None, dict.fromkeys(column))) for column in columns]
    for row in records:
        cells = zip_longest(header[: len(row.cells)], row.cells, fillvalue="")
        yield "; ".join(f"{name}: {value}" if name else value for name, value in cells if value)


def _cells_in(row: Row) -> int:
    filled = list(filter(None, row.cells))
    is_title = row.is_grouping and len(set(filled)) == 1
    return 1 if is_title else len(filled)

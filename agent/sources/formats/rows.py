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
    return _has_digit(cell) and not cell[0].isalpha()


def _paragraphs(rows: list[Row]) -> Iterator[str]:
    """Titles and notes above the header as they are, then each row with its column names."""
    filled = [_cells_in(row) for row in rows[:SAMPLE_ROWS]]
    width = median_high([cells for cells in filled if cells > 1] or [1])
    start = end = next((at for at, cells in enumerate(filled) if cells > width / 2), 0)
    while end + 2 < len(rows) and end - start < 2 and _goes_on(rows[end : end + SAMPLE_ROWS]):
        end += 1
    names = list(filter(None, rows[start].cells)) if rows else []
    if start and filled[start - 1] > 1 and len(set(names)) < len(names):  # Q1, Q2, Q1, Q2
        start -= 1
    records = rows[end + 1 :]
    for row in rows[:start] if records else rows:
        yield " ".join(filter(None, dict.fromkeys(row.cells) if row.is_grouping else row.cells))
    width = max((len(row.cells) for row in rows[start : end + 1]), default=0)
    groups = (_spread(row, width) for row in rows[start:end])
    columns = zip_longest(*groups, *(row.cells for row in rows[end : end + 1]))
    header = [" ".join(filter(None, dict.fromkeys(column))) for column in columns]
    for row in records:
        cells = zip_longest(header[: len(row.cells)], row.cells, fillvalue="")
        yield "; ".join(f"{name}: {value}" if name else value for name, value in cells if value)


def _goes_on(rows: list[Row]) -> bool:
    """Whether the header has a second row: distinct words over the columns of figures."""
    header, second, *records = rows
    columns = zip_longest(second.cells, *(row.cells for row in records), fillvalue="")
    names = [
        name for name, *cells in columns if any(cells) and all(map(_has_digit, filter(None, cells)))
    ]
    are_words = all(name and not _has_digit(name) for name in names)
    has_gaps = not all(header.cells[1 : len(second.cells)])  # under which Q1 is a name too
    are_names = are_words or (has_gaps and all(name[:1].isalpha() for name in names))
    return header.is_grouping or (are_names and len(set(names)) > 1)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _spread(row: Row, width: int) -> list[str]:
    """Saved as text, a name over several columns stands in the first of them only."""
    cells = row.cells + [""] * (width - len(row.cells))
    for at in () if row.is_grouping else range(1, width):
        cells[at] = cells[at] or cells[at - 1]
    return cells


def _cells_in(row: Row) -> int:
    filled = list(filter(None, row.cells))
    is_title = row.is_grouping and len(set(filled)) == 1
    return 1 if is_title else len(filled)

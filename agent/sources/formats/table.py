"""A CSV or TSV file as one paragraph a row, so that any passage of it stands alone."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import zip_longest
from statistics import median_high

from clevercsv import Detector

from agent.sources.documents import MAX_UNPACKED_BYTES, Unreadable

DELIMITERS = [",", ";", "\t", "|"]
EXCEL_HINT = re.compile(r"\Asep=.\n")
SAMPLE_CHARACTERS = 10_000
SAMPLE_ROWS = 50


def read_table(text: str) -> str:
    paragraphs, size = [], 0
    for paragraph in _paragraphs(_rows(EXCEL_HINT.sub("", text))):
        size += len(paragraph)  # repeating the column names multiplies it
        if size > MAX_UNPACKED_BYTES:
            raise Unreadable("unpacks_too_big")
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def _rows(text: str) -> list[list[str]]:
    dialect = Detector().detect(text[:SAMPLE_CHARACTERS], delimiters=DELIMITERS)
    delimiter = (dialect and dialect.delimiter) or ","
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [[" ".join(cell.split()) for cell in row] for row in reader]
    except csv.Error as error:
        raise Unreadable("corrupt", f"line {reader.line_num}") from error
    return [row for row in rows if any(row)]


def _paragraphs(rows: list[list[str]]) -> Iterator[str]:
    """Titles and notes above the header as they are, then each row with its column names."""
    filled = [sum(map(bool, row)) for row in rows[:SAMPLE_ROWS]]
    width = median_high([cells for cells in filled if cells > 1] or [1])
    start = next((at for at, cells in enumerate(filled) if cells > width / 2), 0)
    header, records = rows[start : start + 1], rows[start + 1 :]
    for row in rows[:start] if records else rows:
        yield " ".join(filter(None, row))
    for row in records:
        cells = zip_longest(header[0][: len(row)], row, fillvalue="")
        yield "; ".join(f"{name}: {value}" if name else value for name, value in cells if value)

"""A CSV or TSV file."""

import csv
import re
from io import StringIO

from clevercsv import Detector

from agent.sources.documents import MAX_BYTES, Contents, Gap, Unreadable, first_few
from agent.sources.formats.file import File
from agent.sources.formats.numbers import make_dates_plain, make_plain
from agent.sources.formats.rows import Row, paragraphs_of

DELIMITERS = [",", ";", "\t", "|"]
EXCEL_HINT = re.compile(r"\Asep=(.)\n")
SAMPLE_CHARACTERS = 10_000

csv.field_size_limit(MAX_BYTES)


def read_csv(file: File) -> Contents:
    text = file.text()
    if hint := EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        dialect = Detector().detect(text[:SAMPLE_CHARACTERS], delimiters=DELIMITERS)
        delimiter = (dialect and dialect.delimiter) or ","
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [[" ".join(cell.split()) for cell in row] for row in reader]
    except csv.Error as error:
        raise Unreadable("corrupt", f"line {reader.line_num}") from error
    make_dates_plain(rows)
    # Where commas part the cells, they do not mark decimals, unless a number shows that they do.
    unclear = make_plain(rows, usual_mark="." if delimiter == "," else "")
    gaps = (Gap("ambiguous_number", first_few(unclear, 3)),) if unclear else ()
    return Contents(paragraphs_of(list(map(Row, rows))), gaps)

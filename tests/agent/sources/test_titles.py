from io import BytesIO

import docx
import pytest
from pypdf import PdfWriter

from agent.sources.documents import Document
from agent.sources.reading import read_file
from agent.sources.titles import own_title
from tests.agent.sources.files import pdf_of, saved


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# The *first* quarter\n\nText.\n\n## More\n", "The first quarter"),
        ("---\ntitle: 年度报告\n---\n\nText.\n", "年度报告"),
        ("# Introduction\n\nText.\n\n# Method\n", ""),
        ("Text.\n\n# Later\n", ""),
    ],
)
def test_a_file_goes_by_the_title_that_it_gives_itself(text, title):
    assert own_title(Document("notes_v3.md", text)) == title


def test_a_word_file_goes_by_its_title():
    document = docx.Document()
    document.add_heading("Annual report", 0)
    for heading in ("Introduction", "Results"):
        document.add_heading(heading, 1)
        document.add_paragraph("Text.")
    assert own_title(read_file("a.docx", saved(document))) == "Annual report"


@pytest.mark.parametrize(
    ("stated", "title"), [("Annual Report", "Annual Report"), ("Microsoft Word - d3", "a.pdf")]
)
def test_a_pdfs_stated_title_counts_if_its_first_page_shows_it(stated, title):
    writer = PdfWriter(BytesIO(pdf_of("ANNUAL\nREPORT\n\nFailures fell in March.")))
    writer.add_metadata({"/Title": stated})
    writer.write(file := BytesIO())
    assert read_file("a.pdf", file.getvalue()).title == title

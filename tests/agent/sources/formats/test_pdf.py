from io import BytesIO

import pytest
from fpdf import FPDF
from fpdf.enums import TextMode
from pypdf import PdfWriter
from pypdf.annotations import FreeText, Highlight
from pypdf.generic import ArrayObject, DictionaryObject, FloatObject, NameObject, TextStringObject

from agent.sources.formats.pdf.direction import _Glyph, _read
from tests.agent.sources.files import SCAN, document_of, pdf_of, text_of


@pytest.fixture
def pdf():
    pdf = FPDF(unit="pt")
    pdf.set_font("Helvetica", size=10)
    pdf.add_page()
    return pdf


def shown(pdf):
    return text_of("a.pdf", bytes(pdf.output()))


def test_raised_lowered_and_struck_text(pdf):
    pdf.write_html(
        "<p>H<sub>2</sub>O, x<sup>1.5</sup> and <s>30</s> 49 of <u>10</u><sup>-6</sup></p>"
    )
    assert shown(pdf) == "H₂O, x^(1.5) and ~~30~~ 49 of 10⁻⁶"


def test_a_fraction_is_not_two_numbers(pdf):
    for x, y, text in [(50, 100, "It is"), (75, 94, "3"), (75, 107, "8"), (86, 100, "of all")]:
        pdf.text(x, y, text)
    pdf.line(74.5, 97, 81, 97)
    assert shown(pdf) == "It is 3/8 of all"


def test_a_ruled_table_keeps_merged_and_empty_cells_in_place(pdf):
    with pdf.table() as table:
        table.row(["Region", "Q1", "Q2"])
        first = table.row()
        first.cell("North", rowspan=2)
        first.cell("1")
        first.cell("2")
        table.row(["", "4"])
    assert shown(pdf).splitlines()[2:] == ["| North | 1 | 2 |", "| North |  | 4 |"]


def test_text_that_cannot_be_seen_stays_out(pdf):
    pdf.text(50, 50, "Shown")
    pdf.text(-500, 70, "Outside")
    with pdf.local_context(text_mode=TextMode.INVISIBLE):
        pdf.text(50, 90, "Invisible")
    pdf.rect(40, 140, 200, 20, "F")
    pdf.set_text_color(255)
    pdf.text(50, 110, "White")
    pdf.text(50, 155, "On black")
    assert shown(pdf) == "Shown\nOn black"


def test_the_invisible_text_over_a_scan_is_read(pdf):
    for x in range(50, 100, 4):
        pdf.line(x, 42, x, 50)  # its ink
    with pdf.local_context(text_mode=TextMode.INVISIBLE):
        pdf.text(50, 50, "Recognised")
    assert shown(pdf) == "Recognised"


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ("a well-\nknown data-\nbase", "a well-known database"),
        ("die Versiche-\nrung", "die Versicherung"),
        ("an anti-\nAmerican", "an anti-American"),
        ("a co-op, or co-\nop", "a co-op, or co-op"),
    ],
)
def test_only_a_hyphen_that_the_line_made_goes(lines, text):
    assert text_of("a.pdf", pdf_of(lines)) == text


@pytest.mark.parametrize(
    ("left_to_right", "is_from_right", "text"),
    [
        (
            ["(Acme Corp ", "לפי"[::-1], ") 15.5%-", "עלו ב"[::-1]],
            True,
            "עלו ב-15.5% (לפי Acme Corp)",
        ),
        (["He said ", "שלום עולם"[::-1], " twice"], False, "He said שלום עולם twice"),
    ],
)
def test_a_line_of_two_directions(left_to_right, is_from_right, text):
    glyphs = [_Glyph([(0, character)], 0, 0, 0) for character in "".join(left_to_right)]
    assert "".join(one for _, one in _read(glyphs, is_from_right=is_from_right)) == text


def test_fields_boxes_and_comments_on_a_page():
    writer = PdfWriter(BytesIO(pdf_of("never fail")))
    writer.add_annotation(0, FreeText(text="In a box", rect=(9, 9, 99, 29)))
    corners = ArrayObject(map(FloatObject, [0, 842, 200, 842, 0, 790, 200, 790]))
    remark = Highlight(rect=(0, 790, 200, 842), quad_points=corners, title_bar="Bo")
    remark[NameObject("/Contents")] = TextStringObject("Why?")
    writer.add_annotation(0, remark)
    widget = {"/Subtype": "/Widget", "/Rect": [9, 40, 99, 60]}
    fields = [
        {"/FT": "/Tx", "/T": "Plan", "/V": "Premium"},
        {"/FT": "/Btn", "/T": "Named", "/V": "/Off", "/AS": "/Off"},
    ]
    added = [writer.add_annotation(0, widget | one).indirect_reference for one in fields]
    form = DictionaryObject({NameObject("/Fields"): ArrayObject(added)})
    writer.root_object[NameObject("/AcroForm")] = form
    writer.write(file := BytesIO())
    document = document_of("a.pdf", file.getvalue())
    assert document.text.split("\n\n") == ["never fail", "In a box", "Plan: Premium", "☐ Named"]
    assert document.comments == ({"author": "Bo", "text": "Why?", "anchor": "never fail"},)


def test_a_large_picture_is_named_and_a_logo_is_not(pdf):
    for size in (20, 400):
        pdf.text(50, 50, "Text")
        pdf.image(SCAN, 50, 100, size)
        pdf.add_page()
    assert document_of("a.pdf", bytes(pdf.output())).gaps == (("pictures", "p. 2"),)

from io import BytesIO

import docx
import pytest

from tests.agent.sources.files import SCAN, document_of, docx_of, saved, text_of

UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
WHITE = '<w:color w:val="FFFFFF"/>'
STYLES = f"""
<w:style w:type="character" w:styleId="Up"><w:name w:val="Up"/><w:rPr>{UP}</w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="Aside"><w:name w:val="A"/>
<w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="Hint"><w:name w:val="H"/><w:basedOn w:val="Aside"/></w:style>
"""


def r(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*runs, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{''.join(runs)}</w:p>"


def cell(text, look=""):
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{p(r(text))}</w:tc>"


def table(*rows):
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"


def field(data):
    begin = f'<w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar>'
    return f'<w:r>{begin}</w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'


def control(content, look=""):
    return f"<w:sdt><w:sdtPr>{look}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


GONE = "<w:del><w:r><w:delText>30</w:delText></w:r></w:del>"
BODIES = {
    "negative power": (p(r("10"), r("-", UP), r("6", UP)), "10⁻⁶"),
    "power in pieces": (p(r("x"), r("1", UP), r(".5", UP), r("i", DOWN)), "x^(1.5)_(i)"),
    "raised by style": (p(r("m"), r("3", '<w:rStyle w:val="Up"/>')), "m³"),
    "raised by hand": (p(r("10"), r("4", '<w:position w:val="8"/>')), "10⁴"),
    "ordinal": (p(r("21"), r("st", UP), r(" Acme"), r("®", UP)), "21st Acme®"),
    "symbols": (
        p(r("5 "), r("m", '<w:rFonts w:ascii="Symbol"/>'), r("g "))
        + p('<w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:noBreakHyphen/></w:r>', r("4")),
        "5 µg\n\n≤-4",
    ),
    "hidden by style": (
        p(r("No"), r("Yes", '<w:vanish w:val="0"/>'), look='<w:pStyle w:val="Hint"/>'),
        "Yes",
    ),
    "white": (
        p(r("Yes"), r("No", WHITE)) + p(r("On black", WHITE), look='<w:shd w:fill="000000"/>'),
        "Yes\n\nOn black",
    ),
    "tracked words": (p(GONE, f"<w:ins>{r('49')}</w:ins>"), "49"),
    "moved": (
        p(f"<w:moveFrom>{r('a')}</w:moveFrom>", r("b"), f"<w:moveTo>{r('a')}</w:moveTo>"),
        "ba",
    ),
    "joined paragraphs": (p(r("One "), look="<w:rPr><w:del/></w:rPr>") + p(r("line")), "One line"),
    "deleted row": (
        table(cell("A") + cell("B"), "<w:trPr><w:del/></w:trPr>" + cell("1") + cell("2")),
        "| A | B |\n| --- | --- |",
    ),
    "struck out": (p(r("30", "<w:strike/>"), r(" 49")), "~~30~~ 49"),
    "merged across": (
        table(
            cell("Title", '<w:gridSpan w:val="3"/>'),
            cell("2025", '<w:gridSpan w:val="2"/>') + control(cell("7")),
        ),
        "| Title |  |  |\n| --- | --- | --- |\n| 2025 | 2025 | 7 |",
    ),
    "old checkboxes": (
        p(field("<w:checkBox><w:checked/></w:checkBox>"), r(" a "))
        + p(field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>')),
        "☒ a\n\n☐",
    ),
    "first choice": (p(field('<w:ddList><w:listEntry w:val="Basic"/></w:ddList>')), "Basic"),
    "empty field": (p(r("Name:"), control(r("Click here"), "<w:showingPlcHdr/>")), "Name:"),
    "equation apart": (
        p("<m:oMathPara><m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath></m:oMathPara>"),
        "$$\nx=1\n$$",
    ),
}


@pytest.mark.parametrize("name", BODIES)
def test_what_word_shows_is_what_is_read(name):
    body, text = BODIES[name]
    assert text_of("a.docx", docx_of(body, styles=STYLES)) == text


def test_notes_are_numbered_as_they_come_and_read_as_the_text_is():
    def mark(kind, number, look=""):
        return f'<w:r><w:rPr>{look}</w:rPr><w:{kind}Reference w:id="{number}"/></w:r>'

    body = p(
        r("2023"), mark("endnote", 7, UP), mark("footnote", 3), mark("footnote", 4, "<w:vanish/>")
    )
    file = docx_of(
        body,
        footnotes=f'<w:footnote w:id="3">{p(r("m"), r("2", UP))}{p(r("More"))}</w:footnote>'
        f'<w:footnote w:id="4">{p(r("Secret"))}</w:footnote>',
        endnotes=f'<w:endnote w:id="7">{p(r("Audited"))}</w:endnote>',
    )
    assert text_of("a.docx", file) == "2023[^1][^2]\n\n[^1]: Audited\n\n[^2]: m²\n\n    More"


def test_open_comments_come_with_their_ranges():
    def at(kind, number):
        element = f'<w:comment{kind} w:id="{number}"/>'
        return f"<w:r>{element}</w:r>" if kind == "Reference" else element

    body = p(r("No. "), at("RangeStart", 1), r("10"), r("6", UP), GONE)
    body += p(r("cells"), at("RangeEnd", 1), at("Reference", 1), r(" grew."), at("Reference", 2))
    comments = "".join(
        f'<w:comment w:id="{n}" w:author="Bo"><w:p w14:paraId="{n}">{r(text)}</w:p></w:comment>'
        for n, text in enumerate(["Source?", "Cut", "Settled"], 1)
    )
    file = docx_of(
        body + p(at("Reference", 3)),
        comments=comments,
        commentsExtended='<w14:commentEx w14:paraId="3" w14:done="1"/>',
    )
    said = [(one["text"], one["anchor"]) for one in document_of("a.docx", file).comments]
    assert said == [("Source?", "10⁶ cells"), ("Cut", "cells grew.")]


def test_pictures_and_page_headers_are_named_but_not_page_numbers():
    word, picture = docx.Document(), BytesIO()
    SCAN.save(picture, "png")
    word.add_paragraph("Text")
    word.add_picture(picture)
    word.sections[0].footer.paragraphs[0].text = "Page 1 of 9"
    assert document_of("a.docx", saved(word)).gaps == (("pictures", "1"),)
    word.sections[0].header.paragraphs[0].text = "Figures are in thousands"
    assert document_of("a.docx", saved(word)).gaps[1:] == (("page_headers", ""),)

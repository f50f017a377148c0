from io import BytesIO
from zipfile import ZipFile

import pytest

from tests.agent.sources.files import document_of, opendocument_of, text_of

STYLES = "".join(
    f'<style:style style:name="{name}"><style:{kind}-properties {look}/></style:style>'
    for name, kind, look in [
        ("up", "text", 'style:text-position="33% 58%"'),
        ("down", "text", 'style:text-position="sub 58%"'),
        ("unseen", "text", 'text:display="none"'),
        ("Title", "text", ""),
        ("Inline_20_Code", "text", ""),
        ("skipped", "drawing-page", 'presentation:visibility="hidden"'),
        ("secret", "table", 'table:display="false"'),
    ]
)


def span(text, style):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def p(text):
    return f"<text:p>{text}</text:p>"


def cell(text, attributes=""):
    return f"<table:table-cell {attributes}>{p(text)}</table:table-cell>"


def row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def items(*contents):
    each = "".join(f"<text:list-item>{one}</text:list-item>" for one in contents)
    return f"<text:list>{each}</text:list>"


BODIES = {
    "inner list from Word": (items(p("a")) + items(items(p("b"))), "- a\n  - b"),
    "code from an export": (p(span("ls", "Inline_20_Code")), "`ls`"),
    "ruby": (
        p(
            "<text:ruby><text:ruby-base>漢</text:ruby-base>"
            "<text:ruby-text>かん</text:ruby-text></text:ruby>字"
        ),
        "漢字",
    ),
    "scripts": (p(f"10{span(6, 'up')} H{span(2, 'down')}O"), "10⁶ H₂O"),
    "hidden": (
        p(f"49{span(' or 30', 'unseen')} euros")
        + f'<text:section text:display="none">{p("No")}</text:section>'
        + p('No<text:hidden-paragraph text:is-hidden="true"/>'),
        "49 euros",
    ),
    "deleted": (
        "<text:tracked-changes><text:changed-region>"
        f"<text:deletion>{p(30)}</text:deletion></text:changed-region></text:tracked-changes>"
        + p("<text:change/>49"),
        "49",
    ),
    "footnote": (
        p(
            '2023<text:note text:id="a" text:note-class="footnote"><text:note-citation>4'
            f"</text:note-citation><text:note-body>{p('Audited')}</text:note-body></text:note>"
        ),
        "2023[^1]\n\n[^1]: Audited",
    ),
    "text box": (
        p(f"In May.<draw:frame><draw:text-box>{p('Not here.')}</draw:text-box></draw:frame>"),
        "In May.\n\nNot here.",
    ),
    "form": (
        '<office:forms><form:form><form:checkbox form:id="c" form:label="Quoted" '
        'form:current-state="checked"/></form:form></office:forms>'
        + p('<draw:control draw:control="c"/>'),
        "☒ Quoted",
    ),
    "title": (
        '<text:p text:style-name="Title">T</text:p><text:h text:outline-level="1">H</text:h>',
        "# T\n\n## H",
    ),
    "merged": (
        "<table:table>"
        + row(cell("N", 'table:number-rows-spanned="2"'), cell(1))
        + row("<table:covered-table-cell/>", cell(2))
        + "</table:table>",
        "| N | 1 |\n| --- | --- |\n| N | 2 |",
    ),
}


@pytest.mark.parametrize("name", BODIES)
def test_what_the_writer_shows_is_what_is_read(name):
    body, text = BODIES[name]
    assert text_of("a.odt", opendocument_of("text", body, STYLES)) == text


def test_a_paragraph_styles_bold_is_no_emphasis():
    space = "urn:oasis:names:tc:opendocument:xmlns"
    styles = (
        f'<office:document-styles xmlns:office="{space}:office:1.0" xmlns:s="{space}:style:1.0" '
        f'xmlns:fo="{space}:xsl-fo-compatible:1.0"><office:styles>'
        '<s:style s:name="Head" s:family="paragraph"><s:text-properties fo:font-weight="bold"/>'
        "</s:style></office:styles></office:document-styles>"
    )
    file = BytesIO(opendocument_of("text", '<text:p text:style-name="Head">Size</text:p>'))
    with ZipFile(file, "a") as archive:
        archive.writestr("styles.xml", styles)
    assert text_of("a.odt", file.getvalue()) == "Size"


def test_a_comment_leaves_the_text():
    note = f'<office:annotation office:name="a"><dc:creator>Bo</dc:creator>{p("Why?")}'
    body = p(f'We {note}</office:annotation>never<office:annotation-end office:name="a"/> fail')
    document = document_of("a.odt", opendocument_of("text", body))
    assert document.text == "We never fail"
    assert document.comments == ({"author": "Bo", "text": "Why?", "anchor": "never"},)


def test_slides_have_their_notes_and_a_hidden_one_stays_out():
    def box(text, role=""):
        content = f"<draw:text-box>{p(text)}</draw:text-box>"
        return f'<draw:frame presentation:class="{role}">{content}</draw:frame>'

    notes = (
        f"<presentation:notes>{box('Slowly', 'notes')}{box(1, 'page-number')}</presentation:notes>"
    )
    slides = f"<draw:page>{box('Hello')}{notes}</draw:page>"
    slides += f'<draw:page draw:style-name="skipped">{box("Secret")}</draw:page>'
    text = text_of("a.odp", opendocument_of("presentation", slides, STYLES))
    assert text == "## Slide 1\n\nHello\n\n> Speaker's notes: Slowly"


def test_a_sheet_keeps_its_locales_meaning_and_its_hidden_parts_out():
    def number(shown, value, kind="float"):
        return cell(shown, f'office:value-type="{kind}" office:value="{value}"')

    columns = '<table:table-column table:visibility="collapse"/><table:table-column/>'
    rows = (
        row(cell("Floor"), cell("kg"), cell("EUR"), cell("Share"))
        + row(
            cell(30),
            number("1,250", 1.25),
            number("12.400", 12400),
            number("4,2 %", 0.042, "percentage"),
        )
        + row(cell("No"), number(1, 1), attributes='table:visibility="filter"')
    )
    sheets = f"<table:table>{columns}{rows}</table:table>"
    sheets += f'<table:table table:style-name="secret">{row(cell("No"))}</table:table>'
    text = text_of("a.ods", opendocument_of("spreadsheet", sheets, STYLES))
    assert text == "kg: 1.25; EUR: 12400; Share: 4.2 %"


def test_a_sheets_date_shows_which_part_is_the_day():
    date = cell("01/03/26", 'office:value-type="date" office:date-value="2026-03-01"')
    sheet = f"<table:table>{row(cell('Who'), cell('When'))}{row(cell('Ann'), date)}</table:table>"
    assert text_of("a.ods", opendocument_of("spreadsheet", sheet)) == "Who: Ann; When: 2026-03-01"

from datetime import date

import openpyxl
import pptx
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.agent.sources.files import document_of, saved, text_of

PLACE = (0, 0, 900, 900)


def test_slides_are_read_as_they_are_shown():
    deck = pptx.Presentation()
    first, hidden, untitled = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (5, 5, 6))
    first.shapes.title.text = "10"
    power = first.shapes.title.text_frame.paragraphs[0].add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    table = first.shapes.add_table(3, 2, *PLACE).table
    for at, text in enumerate(["Region", "Orders", "North", "1", "", "2"]):
        table.cell(*divmod(at, 2)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    box = first.shapes.add_textbox(*PLACE)
    box.text = hidden.shapes.title.text = hidden.notes_slide.notes_text_frame.text = "Secret"
    box.element.nvSpPr.cNvPr.set("hidden", "1")
    hidden.element.set("show", "0")
    figures = CategoryChartData()
    figures.categories = ["May"]
    figures.add_series("Seats", [12])
    untitled.shapes.add_chart(XL_CHART_TYPE.PIE, *PLACE, figures)
    assert text_of("a.pptx", saved(deck)).split("\n\n") == [
        "## 10⁶",
        "| Region | Orders |\n| --- | --- |\n| North | 1 |\n| North | 2 |",
        "## Slide 3",
        "|  | Seats |\n| --- | --- |\n| May | 12 |",
    ]


def workbook_of(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook, workbook.active


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.042, "0.0%", "4.2%"),
        (1234.5, "#,##0.00 [$€-407]", "1,234.50 €"),
        (0.1 + 0.2, "General", "0.3"),
        (-5, "0;[Red]0", "-5"),
        (-5, "0;[Red](0)", "(5)"),
        (date(2026, 2, 1), "dd/mm/yy", "2026-02-01"),
        (date(2026, 2, 1), "mmm-yy", "February 2026"),
        (CellRichText("m", TextBlock(InlineFont(vertAlign="superscript"), "2")), "@", "m²"),
    ],
)
def test_a_cell_means_what_it_shows(value, number_format, shown):
    workbook, sheet = workbook_of(["Value"], [value])
    sheet["A2"].number_format = number_format
    assert text_of("a.xlsx", saved(workbook)) == f"Value: {shown}"


def test_hidden_rows_columns_and_sheets_stay_out():
    workbook, sheet = workbook_of(["Plan", "Floor", "Price"], ["Team", 30, 49], ["Next", 1, 2])
    sheet.column_dimensions["B"].hidden = sheet.row_dimensions[3].hidden = True
    secret = workbook.create_sheet("Secret")
    secret["A1"], secret.sheet_state = "=1+1", "veryHidden"
    document = document_of("a.xlsx", saved(workbook))
    assert (document.text, document.gaps) == ("Plan: Team; Price: 49", ())


def test_merged_headers_and_a_second_table_keep_their_own_names():
    workbook, sheet = workbook_of(
        ["Sales"],
        ["Region", "2025"],
        [None, "Q1", "Q2"],
        ["North", 1, 2],
        [None, 3, 4],
        [],
        ["Costs"],
        ["Item", "Euros"],
        ["Tea", 5],
    )
    for cells in ("A1:C1", "A2:A3", "B2:C2", "A4:A5"):
        sheet.merge_cells(cells)
    sheet["A9"].font = openpyxl.styles.Font(strike=True)
    assert text_of("a.xlsx", saved(workbook)).split("\n\n") == [
        "Sales",
        "Region: North; 2025 Q1: 1; 2025 Q2: 2",
        "Region: North; 2025 Q1: 3; 2025 Q2: 4",
        "Costs",
        "Item: ~~Tea~~; Euros: 5",
    ]


def test_a_formula_without_its_result_is_named_and_a_note_is_kept():
    workbook, sheet = workbook_of(["Seats", "Twice"], [4, "=A2*2"])
    sheet["A2"].comment = openpyxl.comments.Comment("A guess", "Bo")
    document = document_of("a.xlsx", saved(workbook))
    assert (document.text, document.gaps) == ("Seats: 4", (("uncalculated", "Sheet!B2"),))
    assert document.comments == ({"author": "Bo", "text": "A guess", "anchor": "Sheet!A2"},)

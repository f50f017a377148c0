"""Small files that converters misread without a word, each with what it means."""

import pytest

from agent.sources.ranking import Index
from tests.agent.sources.files import CASES, document_of

MEANINGS = {
    "superscripts.docx": "Each sample held 10⁶ cells. The plot covers 40 m². "
    "Sales rose in 2023⁴ as log₂8 predicts.",
    "superscript.pdf": "The tank holds 10⁵ litres.",
    "merged-cells.docx": "| Region | Quarter | Orders |\n| --- | --- | --- |\n"
    "| North | Q1 | 310 |\n| North | Q2 | 425 |",
    "equation.docx": r"The failure rate is $\frac{3}{8}$ of all runs.",
    "text-box.docx": "The launch is in May.\n\nNot available in Canada.",
    "form.docx": "Plan chosen: Premium\n\n☒ May be quoted\n\n☐ May be named",
    "hidden.docx": "The price is 49 euros.",
    "hidden.html": "The trial lasts 14 days.",
    "decimal-comma.csv": "Produkt: Mehl; Gewicht (kg): 1.25; Umsatz (EUR): 12400\n\n"
    "Produkt: Zucker; Gewicht (kg): 0.75; Umsatz (EUR): 8150.50",
    "declared-1251.html": "Выручка выросла на 12% за третий квартал.",
    "korean.txt": "삼 분기 매출은 지난해보다 12% 늘었습니다. "
    "새 매장은 부산과 대구에 문을 열었습니다. 고객 만족도는 조사 이래 가장 높았습니다.",
    "hyphens.pdf": "The board approved the new reimbursement rules for all part-time staff.",
    "hebrew.pdf": "המכירות עלו ב 15 אחוז בשנת 2025",
    "comment.docx": "Our backups never fail, and restoring takes minutes.",
    "call.vtt": "Host: How long did the migration take?\n\n"
    "Guest: About nineteen days, and nobody noticed.",
    "slides.pptx": "## Support in Q3\n\n- First reply: 2 hours\n\n"
    "> Speaker's notes: It was 9 hours in Q2.",
    "figures.xlsx": "## Churn\n\nChurn by month\n\nMonth: March 2026; Churn: 4.2%\n\n"
    "## Seats\n\nPlan: Team; Seats: 1280",
    "notes.rst": "# Release 4.2\n\nExports are now **twice** as fast.\n\n"
    "Warning\n\nThe `--legacy` flag is gone.",
    "memo.odt": "# Opening hours\n\nFrom March we open at 7.",
}


def case(name):
    return document_of(name, (CASES / name).read_bytes())


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir()))
def test_a_file_keeps_its_meaning(name):
    document = case(name)
    assert (document.text.strip(), document.gaps) == (MEANINGS[name], ())


def test_a_comment_has_its_author_and_the_text_it_is_on():
    said = "We cannot promise this. Say that they are tested weekly."
    assert case("comment.docx").comments == (
        {"author": "Legal", "text": said, "anchor": "never fail"},
    )


def test_a_word_that_a_line_broke_is_found():
    assert Index.of([case("hyphens.pdf").text]).search("reimbursement", 1) == [0]

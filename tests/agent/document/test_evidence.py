import pytest

from agent.document.evidence import claims, figures_missing, unsourced
from agent.document.structure import parse

SAID = "Merge every day. Sleep every single night."
PASSAGES = {
    name: {"title": "Q3 2024 report", "url": "", "provenance": "file", "text": text}
    for name, text in {"S1-1": "Failures fell 40%.", "S1-2": f"Ann said: “{SAID}”"}.items()
}


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("40%", "40 percent"),
        ("40 per cent", "40 %"),
        ("下降了40%", "去年，４０％的部署"),
        ("百分之40", "40%"),
        ("1,200 builds", "1200"),
        ("$1.5M", "1,500,000 dollars"),
        ("150万", "1.5 million"),
        ("12.50", "rate: 12,5"),
        ("30% to 40%", "30-40%"),
        ("12%", "team: Web; failures (%): 12"),
        ("In 2024, on the 25th", "2024-12-25"),
        ("3 ways and 10 tips", ""),
        ("COVID-19, v2.14, S3 and H264", ""),
        ("12. Step `sleep 30` [TK: was it 45%?] https://a.example/2024 [S11-12]", ""),
    ],
)
def test_figures_that_need_no_more_evidence(text, evidence):
    assert figures_missing(text, evidence) == []


@pytest.mark.parametrize(
    ("text", "evidence", "missing"),
    [
        ("up-to-75% for USD500", "", ["75%", "USD500"]),
        ("40%", "140% and 4.0%", ["40%"]),
        ("40%", "40 engineers cut failures by 3%", ["40%"]),
        ("40%", "40 engineers\n\nteam: Web; failures (%): 12", ["40%"]),
        ("$5 billion", "$5 million", ["$5 billion"]),
        ("20-75%", "20%", ["75%"]),
        ("7x faster, for $9", "", ["7x", "$9"]),
        ("12.5% fewer", "5%", ["12.5%"]),
        ("见https://a.example/x，增长,35%", "", ["35%"]),
    ],
)
def test_figures_that_the_evidence_lacks(text, evidence, missing):
    assert figures_missing(text, evidence) == missing


@pytest.mark.parametrize(
    ("sentence", "holds"),
    [
        ("Failures fell 40% in 2024 [S1-1].", True),
        ("Failures fell 40%. [S1-1]", True),
        ("Failures fell 45% [S1-1].", False),
        ("Failures fell 40% [S1-2].", False),
        (f'Ann says, "{SAID.upper()}" [S1-2]', True),
        ("Ann says, “Merge every week. Sleep every single night.” [S1-2]", False),
        ("Her “golden rule” is short [S1-2].", True),
    ],
)
def test_code_checks_a_claim_against_the_passage_it_cites(sentence, holds):
    [claim] = claims(parse(f"Before that. {sentence} After that."), PASSAGES)
    assert (claim["text"], claim["supported"]) == (sentence, holds)


def test_what_nobody_supplied_is_listed_once_wherever_it_stands():
    article = parse(
        "# Up 90%\n\nIt took 14 days, or 33. Yes, 33. Cited 55% [S1-1].\n\n"
        "Bo said, “We were wrong. It was never the tests.”\n\n```\nsleep 77\n```\n"
    )
    assert unsourced(article, "14 days") == [
        "90%",
        "33",
        "“We were wrong. It was never the tests.”",
    ]

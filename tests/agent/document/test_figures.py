import pytest

from agent.document.figures import figures_missing


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("About 40% of staff work remotely.", "39.7% of staff work remotely"),
        ("Revenue was 1.5 million euros", "Umsatz 1.500.000 Euro"),
        ("Revenue was 1.5M", "收入150万"),
        ("Some 12,000 came", "11,870 came"),
        ("It weighs 1.25 kg", "Gewicht: 1,25 kg"),
        ("3 ways to run v2.1 on `port 8080` [TK: 40?] [S1-12]", ""),
        ("[We said so](http://127.0.0.1/2026/03/?p=417) at <http://127.0.0.1/55>", ""),
    ],
)
def test_a_figure_may_round_its_source_in_any_notation(text, source):
    assert figures_missing(text, source) == []


@pytest.mark.parametrize(
    ("figure", "source"), [("42%", "39.7%"), ("100", "60"), ("15 million", "1.500.000")]
)
def test_another_figure_is_missing(figure, source):
    assert figures_missing(f"It was {figure} in all.", source) == [figure]


def test_a_version_is_found_as_it_is_written():
    source = "Rolled back 4.13.0 -> v4.12.0, and 12.5.1."
    assert figures_missing("4.13.0 is gone, and 4.12 is back.", source) == []
    assert figures_missing("4.13.1 and 4.1 are 12.5% up.", source) == ["4.13.1", "4.1", "12.5%"]

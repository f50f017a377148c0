import pytest

from copydesk.bots.evaluation.measures import coverage, length_score, repetition
from copydesk.bots.evaluation.requests import Request
from copydesk.bots.evaluation.results import Case, Opinion


@pytest.mark.parametrize(
    ("written", "score"), [(600, 100), (300, 50), (200, 0), (0, 0), (1500, 50), (3000, 0)]
)
def test_length_score(written, score):
    assert length_score(600, written) == pytest.approx(score)


def test_coverage_counts_points_whose_keywords_are_there():
    assert coverage(["Branches hide risk", "Flags need owners"], "A branch hides its risk.") == 50
    assert coverage(["分支隐藏风险", "开关需要负责人"], "长期分支会隐藏风险。") == 50
    assert coverage([], "No outline.") is None


def test_repetition_is_between_sections_or_else_paragraphs():
    said = "one two three four"
    assert repetition(f"{said}\n\n{said}\n") == 50
    assert repetition(f"# T\n\n## A\n\n{said}\n\n## B\n\n{said}\n") == 25
    assert repetition(f"# T\n\n## A\n\n{said}\n\n{said}\n\n## B\n\nfive six seven\n") == 0


def test_a_judge_that_prefers_whatever_comes_first_names_no_winner():
    opinions = {side: Opinion(better=side, ready={}) for side in ("copydesk", "plain")}
    assert Case(request=Request(prompt="Tea", length=9), opinions=opinions).winner == "tie"

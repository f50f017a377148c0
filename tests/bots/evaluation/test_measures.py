import pytest

from bots.evaluation.measures import coverage, length_score, repetition
from bots.evaluation.requests import Request
from bots.evaluation.results import Case, Opinion


@pytest.mark.parametrize(
    ("written", "score"), [(600, 100), (300, 50), (200, 0), (0, 0), (1500, 50), (3000, 0)]
)
def test_length_score(written, score):
    assert length_score(600, written) == pytest.approx(score)


def test_coverage_counts_points_whose_keywords_are_there():
    assert coverage(["Branches hide risk", "Flags need owners"], "A branch hides its risk.") == 50
    assert coverage(["分支隐藏风险", "开关需要负责人"], "长期分支会隐藏风险。") == 50
    assert coverage([], "No outline.") is None


@pytest.mark.parametrize("heading", ["## {}\n\n", "**{}**\n\n", ""])
def test_repetition_does_not_depend_on_how_headings_are_marked(heading):
    first, second = (heading.format(name) for name in "AB")
    said, new = "one two three four\n\n", "five six seven eight\n\n"
    assert repetition(f"{first}{said}{said}{second}{said}{new}") == 50


def test_a_judge_that_prefers_whatever_comes_first_names_no_winner():
    opinions = {side: Opinion(better=side, ready={}) for side in ("copydesk", "plain")}
    assert Case(request=Request(prompt="Tea", length=9), opinions=opinions).winner == "tie"

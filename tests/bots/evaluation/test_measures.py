import pytest

from agent.llm.tokens import estimate_tokens
from bots.evaluation.measures import length_score, repetition
from bots.evaluation.requests import Request
from bots.evaluation.results import Case, Opinion


@pytest.mark.parametrize(
    ("written", "score"), [(600, 100), (300, 50), (200, 0), (0, 0), (1500, 50), (3000, 0)]
)
def test_length_score(written, score):
    assert length_score(600, written) == pytest.approx(score)


@pytest.mark.parametrize(
    ("asked", "inside", "outside"),
    [
        ({"length": 300}, [270, 330], [269, 331]),
        ({"least": 100, "most": 150}, [100, 150], [99, 151]),
        ({"length": 100, "most": 100}, [1, 100], [101]),
        ({"least": 100}, [100, 9000], [99]),
    ],
)
def test_bounds(asked, inside, outside):
    request = Request(prompt="Tea", **asked)
    assert [n for n in inside + outside if request.allows(n)] == inside


def test_a_short_source_leaves_its_room_to_a_long_one(tmp_path):
    (tmp_path / "long.md").write_text("Tea is steeped. " * 150 + "The end.")
    (tmp_path / "short.md").write_text("Milk.")
    request = Request(prompt="Tea", sources=sorted(tmp_path.iterdir()))
    whole = request.material(10_000)
    assert "The end." in whole
    assert request.material(estimate_tokens(whole)) == whole
    assert "The end." not in request.material(100)


@pytest.mark.parametrize("heading", ["## {}\n\n", "**{}**\n\n", ""])
def test_repetition_does_not_depend_on_how_headings_are_marked(heading):
    first, second = (heading.format(name) for name in "AB")
    said, new = "one two three four\n\n", "five six seven eight\n\n"
    assert repetition(f"{first}{said}{said}{second}{said}{new}") == 50


def test_a_judge_that_prefers_whatever_comes_first_names_no_winner():
    opinions = {side: Opinion(better=side, ready={}) for side in ("copydesk", "plain")}
    assert Case(request=Request(prompt="Tea", length=9), opinions=opinions).winner == "tie"

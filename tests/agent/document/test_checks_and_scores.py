import pytest

from agent.document import scores
from agent.document.checks import check
from agent.document.structure import parse
from agent.state import empty_draft
from tests.servers.replies.text import prose

LONG = "The queue was long and nobody on the team could say when the next release would"


def found(body, *, length=0, limit=0, planned=None):
    draft = empty_draft("English", length) | {"sections": parse(f"# Title\n\n{body}\n")}
    issues = check(draft, planned=planned or {}, character_limit=limit)
    return [(issue["found_by"], issue["severity"], issue["subject"]) for issue in issues]


@pytest.mark.parametrize(
    ("asked", "issues"),
    [
        (0, []),
        (115, []),
        (120, [("length", "medium", "100 / 120")]),
        (75, [("length", "high", "100 / 75")]),
        (200, [("length", "high", "100 / 200")]),
    ],
)
def test_length(asked, issues):
    assert found(prose(100, "seed"), length=asked) == issues


def test_a_post_may_be_short_but_not_past_its_limit():
    assert found("Ship it now.", length=37, limit=12) == []
    assert found("Ship it now.", length=37, limit=11) == [("limit", "high", "12 / 11")]


def test_sections_are_held_to_the_outline():
    assert found("## One\n\nText.", planned={"planned": "Two"}) == [
        ("missing_section", "high", "Two"),
        ("extra_section", "low", "One"),
    ]


def test_a_passage_that_is_nearly_repeated():
    assert [name for name, *_ in found(f"{LONG} ship.\n\n{LONG} land.")] == ["repeated"]


@pytest.mark.parametrize(
    ("ending", "is_cut_off"),
    [
        (LONG, True),
        ("队列很长，团队里没有人说得清下一次发布会，", True),
        (f"{LONG} ship. [S1-2]", False),
        (f"- {LONG}", False),
        (f"{LONG} ship. #devops", False),
        ("Yours, Ann", False),
        (f"```\n{LONG}\n```", False),
    ],
)
def test_cut_off_endings(ending, is_cut_off):
    assert [name for name, *_ in found(ending)] == ["cut_off"] * is_cut_off


def test_stock_phrases_outside_code():
    assert found("A testament to us, `delve into`. 综上所述，很好。") == [
        ("stock_phrase", "low", "A testament to"),
        ("stock_phrase", "low", "综上所述"),
    ]


def review(logic, facts, style, *severities):
    issues = [{"found_by": "reviewer", "severity": severity} for severity in severities]
    return {"logic": logic, "facts": facts, "style": style, "issues": issues}


def test_passing_takes_the_score_and_no_serious_issue():
    assert scores.overall(review(8, 8, 9)) == 8.3
    assert scores.passes(review(7, 8, 9, "medium"), 8)
    assert not scores.passes(review(7, 8, 8), 8)
    assert not scores.passes(review(10, 10, 10, "high"), 8)


@pytest.mark.parametrize("size", [{"length": 100}, {"limit": 700}], ids=["length", "limit"])
def test_coming_closer_to_the_size_is_a_gain_even_if_it_is_still_missed(size):
    def merit(words, score):
        draft = empty_draft("English", size.get("length", 0))
        draft["sections"] = parse(f"# Title\n\n{prose(words, 'seed')}\n")
        issues = check(draft, planned={}, character_limit=size.get("limit", 0))
        assert [issue["severity"] for issue in issues] == ["high"]
        return scores.merit(review(score, score, score) | {"issues": issues})

    assert merit(1000, 8) < merit(200, 7) < merit(200, 8)


def test_rounds_are_ordered_by_score_serious_issues_and_then_all_issues():
    rounds = [review(7, 7, 7), review(8, 8, 9, "high"), review(8, 8, 8, "low"), review(8, 8, 8)]
    assert sorted(rounds, key=scores.merit, reverse=True) == rounds[::-1]

import pytest

from agent.document.structure import parse
from agent.state import blank
from bots.cards.common import file_name
from bots.cards.plan import plan_card
from bots.messages import Words

TWEET = {"section": "s2", "unit": "characters", "least": 0, "most": 280, "target": 0}


def card(*parts, language="English", limits=(), is_set=False):
    """Each part is its points, and the ids of the passages that matched it."""
    state = blank()
    state["brief"] |= {"language": language, "limits": list(limits)}
    state["passages"] = {"S1-1": {"title": "report.md"}}
    state["plan"] = dict.fromkeys(["title", "audience", "kind", "claim"], "")
    state["plan"] |= {"needs": [], "length": 374, "is_set": is_set}
    state["outline"] = [
        {"id": f"s{n}", "heading": "Part", "points": points, "passages": ids, "budget": 120}
        for n, (points, ids) in enumerate(parts, 1)
    ]
    words = Words("zh" if language == "Chinese" else "en")
    return plan_card(state, words, before=[], house=0, own=0).text


SOURCED, UNMATCHED, BARE = (["Costs fell"], ["S1-1"]), (["A hook"], []), ([], [])


@pytest.mark.parametrize(
    ("parts", "is_set", "marks"),
    [
        ([SOURCED, UNMATCHED], False, 1),
        ([SOURCED, UNMATCHED], True, 0),
        ([SOURCED, BARE], False, 0),
        ([UNMATCHED, UNMATCHED], False, 0),
    ],
)
def test_a_part_is_called_unsourced_only_where_matching_can_tell(parts, is_set, marks):
    assert card(*parts, is_set=is_set).count("(no source found)") == marks


@pytest.mark.parametrize("limits", [[], [TWEET]])
def test_a_set_has_no_total_and_each_length_has_its_unit(limits):
    text = card(SOURCED, SOURCED, limits=limits, is_set=True)
    assert "374" not in text
    assert "1. **Part** (about 120 words)" in text


@pytest.mark.parametrize(
    ("language", "points", "shown"),
    [
        ("Chinese", ["成本下降。", "发布更快"], "成本下降；发布更快"),
        ("English", ["A.", "B"], "A; B"),
    ],
)
def test_points_are_joined_as_their_language_does(language, points, shown):
    assert shown in card((points, ["S1-1"]), language=language)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Hi team, we're moving the offsite to May because of rain.", "hi-team-were-moving-the"),
        ("# Why we moved the offsite to May\n\nRain.", "why-we-moved-the-offsite-to-may"),
        ("# " + "offsite " * 9 + "\n\nRain.", "-".join(["offsite"] * 7)),
        ("雨" * 50, "雨" * 24),
        ("?!", "article"),
    ],
)
def test_a_file_is_named_in_whole_words_and_in_few_if_it_has_no_title(text, name):
    assert file_name({"draft": {"sections": parse(text)}}, ".md") == f"{name}.md"

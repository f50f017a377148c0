import pytest

from agent.document.structure import blocks, parse
from agent.editing.suggestions import applied, surroundings

TEXT = "The team run tests daily. We run them."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TEXT, "The team runs tests daily. We run them."),
        ("We run them. The team run tests daily.", "We run them. The team runs tests daily."),
        ("Our crew run tests daily.", "Our crew runs tests daily."),
        ("The team runs tests daily. We run them.", None),
        ("We run them.", None),
    ],
)
def test_a_suggestion_finds_its_own_place_in_a_changed_text_or_none(text, expected):
    before, after = surroundings(TEXT, 9, 12)
    suggestion = {"section": "s1", "before": before, "old": "run", "new": "runs", "after": after}
    result = applied(suggestion, blocks(parse(text)))
    assert (result and result[1]) == expected

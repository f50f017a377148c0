import pytest

from agent.document.structure import parse, text_of
from agent.review.patches import Patch, patched

TEXT = (
    "# Tea\n\n## Why\n\nIt is “good”.  It is hot.\n\n\nDrink it.\n\n## How\n\nBoil it. Drink it.\n"
)


@pytest.mark.parametrize(
    ("patch", "old", "new"),
    [
        ({"at": "1.1", "old": "hot", "new": "warm"}, "hot", "warm"),
        ({"at": "9.9", "old": "hot", "new": "warm"}, "hot", "warm"),
        ({"at": "1.1", "old": 'is "good".', "new": 'is "fine".'}, "is “good", 'is "fine'),
        ({"at": "2.1", "action": "delete", "old": "Drink it."}, "it. Drink it.", "it."),
        ({"at": "title", "new": "Green tea"}, "# Tea", "# Green tea"),
        ({"at": "[2.heading]", "new": "## Brewing"}, "## How", "## Brewing"),
        ({"at": "1.2", "action": "delete"}, "Drink it.\n\n", ""),
        (
            {"at": "1", "action": "insert", "new": "## When\n\nNow."},
            "## How",
            "## When\n\nNow.\n\n## How",
        ),
    ],
)
def test_a_patch_changes_what_it_names_and_nothing_else(patch, old, new):
    assert text_of(patched(parse(TEXT), [Patch(**patch)])) == TEXT.replace(old, new)


@pytest.mark.parametrize(
    ("patch", "old", "new"),
    [
        ({"at": "[1.2] (2)", "new": "[1.2] (2)\nSip it."}, "Drink it.\n\n##", "Sip it.\n\n##"),
        ({"at": "1.1", "old": "[1.1] It is “good”", "new": "Fine"}, "It is “good”", "Fine"),
        ({"at": "2.heading", "old": "How", "new": "## Brewing"}, "How", "Brewing"),
        ({"at": "2.heading", "old": "## How", "new": "Brewing"}, "How", "Brewing"),
        ({"at": "2.1", "new": "## How\n\nSteep it."}, "Boil it. Drink it.", "Steep it."),
        ({"at": "2", "old": "Drink it.", "new": "Sip it."}, "it. Drink", "it. Sip"),
    ],
)
def test_a_patch_may_repeat_what_the_reviser_was_shown(patch, old, new):
    assert text_of(patched(parse(TEXT), [Patch(**patch)])) == TEXT.replace(old, new)


def test_patches_on_one_block_are_all_made_and_each_on_whole_words():
    doses = [Patch(at="1.1", old="5 mg", new="2 mg"), Patch(at="1.1", old="Give", new="Take")]
    assert text_of(patched(parse("Give 25 mg, then 5 mg."), doses)) == "Take 25 mg, then 2 mg."
    assert (
        text_of(patched(parse("Give 25 mg, then 5 mg."), doses[::-1])) == "Take 25 mg, then 2 mg."
    )


def test_labels_keep_their_meaning_after_a_move():
    moved = patched(
        parse(TEXT), [Patch(action="move", at="1", new="2"), Patch(at="1.2", new="Sip it.")]
    )
    assert [section["id"] for section in moved] == ["front", "s2", "s1"]
    assert moved[-1]["text"].endswith("Sip it.\n\n")


@pytest.mark.parametrize(
    "patch",
    [
        {"at": "9.9", "new": "Lost."},
        {"at": "9.9", "old": "Drink it.", "new": "Which one?"},
        {"at": "1.1", "old": "absent", "new": "x"},
        {"at": "1.1", "new": ""},
        {"at": "1", "action": "move", "new": "nowhere"},
    ],
)
def test_a_patch_that_points_at_nothing_is_skipped(patch):
    assert text_of(patched(parse(TEXT), [Patch(**patch)])) == TEXT

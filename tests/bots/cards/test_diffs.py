import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bots.cards.diffs import as_read, redline, reformatted, word_diff
from bots.cards.notices import quoted_passage
from bots.delivery.splitting import split
from bots.messages import Words

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"*_~`[]()<>#|\\!-.我们，。“”👍 \n", "word ", "1. ", "<b>", "&amp;"]
pieces = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def reading(diff, without):
    """What a rendered diff says, leaving out one kind of emphasis, and all spacing."""
    text, hidden = "", False
    for block in GFM.parse(diff):
        assert block.type in {"paragraph_open", "inline", "paragraph_close"}
        for span in block.children or []:
            assert span.tag in {"", "s", "strong", "br"}
            assert span.type != "html_inline"
            if span.tag == without:
                hidden = span.nesting == 1
            elif not hidden:
                text += span.content
    return "".join(text.split())


@settings(max_examples=400, deadline=None, derandomize=True)
@given(pieces, pieces, pieces, pieces)
def test_the_rendered_diff_holds_both_texts(head, old, new, tail):
    before, after = f"{head}甲{old}{tail}", f"{head}乙{new}{tail}"
    diff = word_diff(before, after)
    for text, without in [(before, "strong"), (after, "s")]:
        if "…" not in diff and "\n" not in head + old + new + tail:
            assert reading(diff, without) == "".join(as_read(text).split())
    assert "甲" not in reading(diff, "s")
    assert "乙" not in reading(diff, "strong")


@pytest.mark.parametrize(
    ("before", "after", "diff"),
    [
        ("Same.\r\n\r\nText  here.", "Same.\n\nText here.\n", ""),
        ("Kept.\n\nWe ship weekly.", "Kept.\n\nWe ship daily.", "We ship ~~weekly~~ **daily**."),
        ("Honestly we ship daily.", "we ship daily.", "~~Honestly~~ we ship daily."),
        ("It took 3.5 days.", "It took 3.7 days.", "It took ~~3.5~~ **3.7** days."),
        ("", "# New", "**New**"),
        ("- **Go** now\n- Stop", "- **Go** soon\n- Stop", "• Go ~~now~~ **soon**\n• Stop"),
        ("1. Go now", "1. Go now\n2. Stop", "(1) Go now\n**(2) Stop**"),
        ("", "| A | B |\n|---|:-:|\n| 1 | 2 |", "**A │ B**\n**1 │ 2**"),
        ("We go home now", "We go home *now*", "We go home ~~now~~ **\\*now\\***"),
        (
            "We ship every week.",
            "An opening.\n\nWe ship every day.",
            "**An opening.**\n\nWe ship every ~~week~~ **day**.",
        ),
        (
            "The cat sat on the mat.",
            "A storm closed the port.",
            "~~The cat sat on the mat.~~\n\n**A storm closed the port.**",
        ),
        (
            "我们每周发布新的版本给所有用户。",
            "我们每周发布旧的补丁给所有用户。",
            "我们每周发布~~新的版本~~\u200a**旧的补丁**给所有用户。",
        ),
        ("他说过然后走了", "他说过“好”然后走了", "他说过\u200a**“好”**\u200a然后走了"),
    ],
)
def test_how_changes_read(before, after, diff):
    assert word_diff(before, after) == diff


def test_long_unchanged_stretches_are_left_out():
    before = " ".join(f"w{number}" for number in range(100))
    assert word_diff(before, before.replace("w50", "x")) == (
        "… w42 w43 w44 w45 w46 w47 w48 w49 ~~w50~~ **x** w51 w52 w53 w54 w55 w56 w57 w58 …"
    )


@pytest.mark.parametrize("sentence", ["One more sentence. ", "再来一句话。"])
def test_emphasis_survives_being_split_into_messages(sentence):
    parts = split(word_diff(sentence * 600, ""), lambda part: len(part) <= 2000)
    assert len(parts) > 1
    assert {reading(part, "s") for part in parts} == {""}


@pytest.mark.parametrize("joint", ["\n\n", " "])
def test_twenty_thousand_words(joint):
    words = [f"w{number}" for number in range(500)]
    choose = random.Random(0).choices
    before = joint.join(" ".join([*choose(words, k=25), "old"] * 2) for _ in range(400))
    assert word_diff(before, before.replace("old", "new")).count("~~old~~ **new**") == 800


def test_a_redline_holds_the_whole_text_as_text():
    page = redline("Kept <i>.\n\nWe ship weekly.", "Kept <i>.\n\nWe ship 每天.", "<b>").decode()
    assert "Kept &lt;i&gt;." in page
    assert "We ship<del> weekly</del><ins> 每天</ins>." in page
    assert "<title>&lt;b&gt;</title>" in page


def test_a_figure_changes_as_a_whole():
    shown = word_diff("At 09:12 we lost 18,400 orders.", "At 09:15 we lost 18,500 orders.")
    assert shown == "At ~~09:12~~ **09:15** we lost ~~18,400~~ **18,500** orders."


def test_a_change_of_marks_is_named_beside_other_changes():
    before = "We lost 400 orders.\n\nSorry."
    assert reformatted(before, "We lost **400** orders.\n\nSo sorry.") == ["We lost 400 orders."]
    assert reformatted(before, "We lost **400** orders.\n\nSorry.") == []  # the diff shows it


def test_a_quoted_passage_shows_no_marks():
    passage = {"title": "notes.md", "text": "# Outage\n\nIt took **95** minutes."}
    assert quoted_passage(passage, Words("en")) == "> notes.md: Outage It took 95 minutes."

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.document.structure import blocks, parse, text_of
from agent.editing.kinds import KINDS, in_order, new_edit
from agent.editing.working_copy import WorkingCopy
from tests.agent.document.test_structure import any_markdown

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
TEXT = "# T\n\nLead.\n\n## A\n\nOne.\n\nTwo.\n\n## B\n\nThree.\n\n```\ncode\n```\n\nFour.\n"
POST = """\
---
title: "Sizing a cache"
slug: sizing-a-cache
---

A cache helps.[^1] {{< figure src="cache.png" >}}

## Use

Run `cache --size` on the [cache](/cache).

$$
cache = 2n
$$

## End

Bye.

[^1]: Mostly.
"""


def edited(text, *edits):
    copy = WorkingCopy(parse(text))
    for edit in in_order(edits):
        KINDS[edit["action"]].apply(edit, copy)
    return copy.article()


def outline(article):
    return " | ".join(f"{one['id']}: {' '.join(one['text'].split())}" for one in article[1:])


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (new_edit("move", "2.3", "1.heading"), "s1: ## A Four. One. Two. | s2: ## B Three. ~"),
        (new_edit("move", "1.1", "1.2", "2"), "s1: ## A | s2: ## B Three. ~ Four. One. Two."),
        (new_edit("move", "2", "0"), "s2: ## B Three. ~ Four. | s1: ## A One. Two."),
        (new_edit("swap", "1.1", "2.3"), "s1: ## A Four. Two. | s2: ## B Three. ~ One."),
        (new_edit("remove", "2.heading"), "s1: ## A One. Two. Three. ~ Four."),
        (
            new_edit("revise", "1.1", "1.2", new="- 1\n- 2"),
            "s1: ## A - 1 - 2 | s2: ## B Three. ~ Four.",
        ),
        (new_edit("revise", "2", new="Less."), "s1: ## A One. Two. | s2: ## B Less. ~"),
        (new_edit("revise", "1", new="### a"), "s1: ## A ### a | s2: ## B Three. ~ Four."),
        (new_edit("revise", "1.heading", new="Z"), "s1: ## Z One. Two. | s2: ## B Three. ~ Four."),
        (
            new_edit("insert", "1.1", new="## Z"),
            "s1: ## A One. | s3: ## Z Two. | s2: ## B Three. ~ Four.",
        ),
    ],
)
def test_any_block_can_be_moved_merged_split_or_reshaped(edit, expected):
    article = edited(TEXT, edit)
    assert outline(article).replace("``` code ```", "~") == expected
    assert [one["text"] for one in parse(text_of(article))] == [one["text"] for one in article]


def test_labels_keep_their_meaning_while_edits_are_made():
    edits = [new_edit("move", "2.3", "0"), new_edit("remove", "0"), new_edit("remove", "2")]
    edits += [new_edit("insert", "1.1", new=text) for text in ("First.", "Second.")]
    assert (
        text_of(edited(TEXT, *edits))
        == "# T\n\nFour.\n\n## A\n\nOne.\n\nFirst.\n\nSecond.\n\nTwo.\n\n"
    )


def test_replace_changes_a_posts_title_and_prose_only():
    changed = text_of(edited(POST, new_edit("replace", "all", old="cache", new="buffer")))
    expected = POST.replace("a cache", "a buffer").replace("A cache", "A buffer")
    assert changed == expected.replace("[cache]", "[buffer]")


def test_code_changes_where_it_is_named():
    changed = text_of(edited(POST, new_edit("replace", "1.2", old="cache", new="c")))
    assert changed == POST.replace("cache = 2n", "c = 2n")


def test_a_title_in_the_front_matter_is_changed_there():
    changed = text_of(edited(POST, new_edit("replace", "title", new="Caches")))
    assert changed == POST.replace("Sizing a cache", "Caches")


def test_front_matter_and_footnotes_outlive_the_section_that_they_stand_in():
    assert text_of(edited(POST, new_edit("remove", "2"))) == POST.replace("## End\n\nBye.\n\n", "")
    assert "slug: sizing-a-cache\n---\n\n## Use" in text_of(edited(POST, new_edit("remove", "0")))


@seeded
@given(any_markdown.filter(str.strip), st.data())
def test_an_edit_leaves_all_else_byte_for_byte(markdown, data):
    assert text_of(edited(markdown)) == markdown
    every = blocks(parse(markdown))
    at = data.draw(st.integers(0, len(every) - 1))
    start = sum(len(block.text + block.gap) for block in every[:at])
    changed = edited(markdown, new_edit("revise", every[at].label, new="New.\nWords."))
    assert (
        text_of(changed)
        == f"{markdown[:start]}New.\nWords.{markdown[start + len(every[at].text) :]}"
    )

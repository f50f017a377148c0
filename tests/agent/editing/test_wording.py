import pytest

from agent.document.structure import parse, text_of
from agent.editing.kinds import KINDS, new_edit
from agent.editing.working_copy import WorkingCopy


def edited(text, action, **details):
    copy = WorkingCopy(parse(text))
    KINDS[action].apply(new_edit(action, "all", **details), copy)
    return text_of(copy.article())


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("Cat and cat, not category.", "cat", "dog", "Dog and dog, not category."),
        ("A cat in a category.", "Cat", "Dog", "A Dog in a category."),
        ("A cat, `cat` and [it](/cat).", "cat", "dog", "A dog, `cat` and [it](/cat)."),
        ("Run `make all` now.", "make all", "make test", "Run `make all` now."),
        ("Run `make` now. Ok.", "Run make now.", "Build it.", "Build it. Ok."),
        ("Let $n$ be {{< n >}}, n or <n>.", "n", "m", "Let $n$ be {{< n >}}, m or <n>."),
        ("1. Day 1 of 1.5 [S1-1].", "1", "2", "1. Day 2 of 1.5 [S1-1]."),
        ("Only here [S1-1].", "1", "2", "Only here [S1-1]."),
        ("A flag, a feature flag.", "flag", "feature flag", "A feature flag, a feature flag."),
        ("So. **We ship** on Friday. Yes.", "We ship on Friday.", "We rest.", "So. We rest. Yes."),
        ("It’s a [big risk](/r) now.", "it's a big risk", "All is well", "All is well now."),
        ("It costs us. The US is big.", "us", "them", "It costs them. The US is big."),
        ("C, C++ and C#.", "C", "D", "D, C++ and C#."),
        ("We pay $5 or 5%.", "5€", "6€", "We pay $5 or 5%."),
        ("A path.", "path", r"C:\1 $x", r"A C:\1 $x."),
        ("我们合并分支，再删分支。", "分支", "主干", "我们合并主干，再删主干。"),
    ],
)
def test_wording_replaces_whole_words_and_nothing_else(text, old, new, expected):
    assert edited(text, "replace", old=old, new=new) == expected


@pytest.mark.parametrize(
    ("text", "old", "expected"),
    [
        ("One.  Two is very good . Ok.", "very", "One.  Two is good . Ok."),
        ("One. We ship daily [S1-1]. Three.", "We ship daily.", "One. Three."),
        ("One. We ship daily.", "We ship daily", "One."),
        ("We use C, C++ and C#.", "C++", "We use C, and C#."),
        ("Pay $5 now, or 5% later.", "$5", "Pay now, or 5% later."),
        ("It is fine, really.", "really", "It is fine."),
        ("See the main [log](/main).", "main", "See the [log](/main)."),
        (
            "The main one.\n\n```\ngit merge main\n```",
            "main",
            "The one.\n\n```\ngit merge main\n```",
        ),
        ("Run `a cat` for a cat now.", "a cat", "Run `a cat` for now."),
        ("Basically, we ship.", "basically", "We ship."),
        ("第一句。这句多余。第三句。", "这句多余", "第一句。第三句。"),
    ],
)
def test_a_cut_closes_its_own_gap_only(text, old, expected):
    assert edited(text, "remove", old=old) == expected


def test_wording_goes_in_after_the_quote_and_its_citation():
    text = "We ship daily [S1-1]. It works."
    expected = "We ship daily [S1-1]. Even Fridays. It works."
    assert edited(text, "insert", old="We ship daily", new="Even Fridays.") == expected
    assert edited(text, "insert", new="The end.") == f"{text}\n\nThe end.\n"

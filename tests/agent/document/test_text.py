import pytest

from agent.document import text


@pytest.mark.parametrize(
    ("prose", "length"),
    [
        ("We don't ship long-lived branches.", 5),
        ("1. **See** [the docs](https://example.com/a/b) [S1-2]", 3),
        ("It cost 1,200.50 euros", 4),
        ("我们用 Git 合并。", 6),
        ("— * —", 0),
    ],
)
def test_length_counts_what_a_reader_sees(prose, length):
    assert text.length(prose) == length


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee shipped v1.2, e.g. on Monday.", "Why?", "“Because.”", "Fine"],
        ["It fell. [S1-2]", "Then it rose [S1-3]."],
        ["他说：“好。”", "真的吗？"],
    ],
)
def test_sentences(sentences):
    assert text.sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("we don't merge  DAILY", "We don’t **merge** daily"),
        ("daily, or ever", "daily [S1-2], or ever"),
        ("每天，合并", "每天合并"),
        ("erge", ""),
        ("we merge weekly", ""),
        ("…", ""),
    ],
)
def test_a_quote_is_found_as_the_text_has_it(quote, found):
    assert (
        text.find_quote(quote, "We don’t **merge** daily [S1-2], or ever. 我们每天合并。") == found
    )


def test_gaps_are_listed_once():
    assert text.gaps("[TK: a date] and [TK：人名], by [TK: a date]") == ["a date", "人名"]


def test_quotations_are_not_apostrophes():
    assert text.quotations("don't say 'synergy', \"leverage\" or 「赋能」") == [
        "synergy",
        "leverage",
        "赋能",
    ]


def test_code_is_left_alone():
    assert text.outside_code("a `b` c\n```\nd\n```\ne", str.upper) == "A `b` C\n```\nd\n```\nE"


def test_shortened():
    assert text.shortened("one\ntwo three", 9) == "one two…"
    assert text.shortened("one\ntwo", 9) == "one two"

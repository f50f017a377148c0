from pathlib import Path

import pytest

from agent.document import text
from agent.document.markdown import unclosed_fence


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


@pytest.mark.parametrize(
    ("markdown", "words"),
    [
        ("---\ntitle: Not this\n---\n\nOne", "One"),
        ("+++\r\ntitle = 'Not this'\r\n+++\r\nOne", "One"),
        ("---\n\nOne\n\n---\n\ntwo", "One two"),
        ("One $x + y$ two\n\n$$\na b\n$$", "One two"),
        ("From $5 and $10, or $5-$10", "From 5 and 10 or 5 10"),
        ("One[^a] two\n\n[^a]: A note.\n\n    More of it.", "One two"),
        ('![A chart](a.png) [one](../a(1).md "Title") [two][b]\n\n[b]: /c', "one two"),
        ("One https://example.com/a/b <https://example.com/c>", "One"),
        ('<span class="a">One</span>\n\n<div>\nnot this\n</div>', "One"),
        ('One {{< ref "a b" >}} {% include a.html %}', "One"),
        ("{% highlight sh %}\nls\n\npwd\n{% endhighlight %}\nOne", "One"),
        ("> - One ``a ` b``\n>\n>   ~~~\n>   not this\n>   ~~~\n\nA ` tick", "One A tick"),
        ("| One `a` | two |\n|---|---|\n| $b$ | three |", "One two three"),
        ("ฉันชอบกินข้าว", "ฉัน ชอบ กิน ข้าว"),
        ("ຂ້ອຍມັກກິນເຂົ້າ", "ຂ້ອຍ ມັກ ກິນເຂົ້າ"),
        ("ខ្ញុំចូលចិត្តបាយ។", "ខ្ញុំ ចូលចិត្ត បាយ"),
        ("ကျွန်တော်ထမင်းစားသည်။", "ကျွန်တော် ထမင်းစား သည်"),
    ],
)
def test_only_the_words_of_prose_count(markdown, words):
    assert text.words(markdown) == words.split()


def test_a_thai_quote_is_found_within_a_run_of_words():
    assert text.find_quote("กิน ข้าว", "ฉันชอบกินข้าวมาก") == "กินข้าว"


def test_a_change_outside_code_reaches_links_but_no_maths_html_or_shortcode():
    changed = text.outside_code("---\na: b\n---\n[a](b) $c$ <i>d</i> {{< e >}}", str.upper)
    assert changed == "---\na: b\n---\n[A](B) $c$ <i>D</i> {{< e >}}"


def test_a_change_to_prose_reaches_the_title_and_nothing_else():
    post = Path(__file__).with_name("own-post.md").read_text()
    changed = text.in_prose(post, lambda prose: prose.replace("cache", "buffer"))
    assert changed == post.replace("a cache", "a buffer").replace("A cache", "A buffer")


@pytest.mark.parametrize(
    ("markdown", "start"),
    [("A\n```py\nx", 2), ("A\n```", 2), ("````\n```\n", 0), ("```\nx\n```", None), ("A", None)],
)
def test_where_an_unclosed_fence_begins(markdown, start):
    assert unclosed_fence(markdown) == start

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.discord.markdown import render, split

RULE = "─" * 20


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("### Three\n#### Four **bold**", "### Three\n**Four bold**"),
        ("Title\r\n===\r\ntext", "# Title\ntext"),
        ("a\n\n---\n\n***\nb", f"a\n\n{RULE}\n\n{RULE}\nb"),
        ('![A chart](https://x.test/c.png "Chart")', "[A chart](https://x.test/c.png)"),
        ("![A](https://x.test/a_(b).png)", "[A](https://x.test/a_(b).png)"),
        ("- [ ] plan\n- [x] draft", "- ☐ plan\n- ☑ draft"),
        ("~~~python\nx = 1\n~~~", "```python\nx = 1\n```"),
        ("a\n\n    x = 1\n\nb", "a\n\n```\nx = 1\n```\n\nb"),
        (
            "| 项目 | Score |\n|-|-|\n| 逻辑性 | **8** |\n| Style | `a\\|b` |",
            "```\n项目    Score\n------  -----\n逻辑性  8\nStyle   a|b\n```",
        ),
        ("> |a|b|\n> |-|-|\n> |1|2|", "> ```\n> a  b\n> -  -\n> 1  2\n> ```"),
        (
            f"|Plan|Notes|\n|-|-|\n|Free|{'长' * 30}|\n|Pro|*fast*|",
            f"**Plan:** Free\n**Notes:** {'长' * 30}\n\n**Plan:** Pro\n**Notes:** *fast*",
        ),
        ("|Source|\n|-|\n|[a](https://x.test)|", "**Source:** [a](https://x.test)"),
    ],
)
def test_what_discord_cannot_show_is_rewritten(source, shown):
    assert render(source) == shown


@pytest.mark.parametrize(
    "source",
    [
        "```md\n#### Four\n---\n|a|b|\n|-|-|\n- [ ] ![a](b)\n```",
        "Write `![alt](url)` for an image, a | b for a choice.",
        "1. one\n   - two\n\n> quoted",
    ],
)
def test_code_and_ordinary_markdown_are_left_alone(source):
    assert render(source) == source


def test_a_fence_on_the_boundary_is_closed_and_reopened():
    parts = split("word " * 300 + "\n\n```python\n" + "print('hello')\n" * 300 + "```")
    assert all(part.count("```") in (0, 2) for part in parts)
    assert parts[-1].startswith("```python\n")
    assert "".join(parts).count("print('hello')") == 300


def test_a_table_too_long_for_a_message_keeps_its_headers():
    parts = split("|Day|Visits|\n|-|-|\n" + "|Monday|1200|\n" * 300)
    assert len(parts) > 1
    assert all(part.startswith("**Day:** Monday\n**Visits:** 1200") for part in parts)


# The digits and these letters appear in no markup, and in no header that may be repeated.
INK = "0123456789文章é𠮷🎉"
words = st.builds(
    str.__mul__, st.text(INK, min_size=1, max_size=8), st.sampled_from([1, 1, 9, 400])
)
lines = st.lists(words, min_size=1, max_size=4).map(" ".join)
SHAPES = [
    "{0}\n{1}",
    "## {0}\n##### {1}",
    "{0}\n---\n{1}\n\n---",
    "- [ ] {0}\n  - **{1}**",
    "> {0}\n> {1}",
    "```py\n{0}\n{1}\n```",
    "~~~\n{0}\n{1}\n~~~",
    "|a|b|\n|-|-|\n|{0}|*{1}*|",
    "![{0}](https://x.test) `{1}`",
]
blocks = st.builds(str.format, st.sampled_from(SHAPES), lines, lines)


def assert_within_limits(parts):
    for part in parts:
        assert part.strip()
        assert len(f"<@{2**64 - 1}>\n{part}".encode("utf-16-le")) <= 2 * 2000


@settings(deadline=None, max_examples=60, derandomize=True)
@given(st.lists(blocks, max_size=6).map("\n\n".join))
def test_splitting_loses_no_text_and_breaks_no_limit(article):
    parts = split(article)
    assert_within_limits(parts)
    assert re.findall(f"[{INK}]", "".join(parts)) == re.findall(f"[{INK}]", article)


SCRAPS = [*"\n\r\t\0 #>|-=`~*![]()\\🎉x", "```", "|-|\n", "- ", "    ", "\u2028", "long " * 150]


@settings(deadline=None, max_examples=150, derandomize=True)
@given(st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join))
def test_broken_markdown_breaks_no_limit(text):
    assert_within_limits(split(text))

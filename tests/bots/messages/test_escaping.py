import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bots.messages.escaping import escape

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_~|[]()<>&#-+=:.!;1ax中 \n\t", "    ", "&amp;", "](", "<b>", "---", "http://a.b"]


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_escaped_text_shows_as_typed(text):
    blocks = GFM.parse(escape(text))
    spans = [span for block in blocks for span in block.children or []]
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    assert {span.type for span in spans} <= {"text", "softbreak", "hardbreak"}
    assert "".join("".join(span.content for span in spans).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "prose",
    [
        "A well-known fact (really). It costs $5 + tax - or 3.5% more!",
        "R&D says 2 < 3 > 1 in C# and #content [1], with snake_case [TK: a date].",
        "1.5 million people\n-3 degrees",
        "我们为什么转向主干开发？（见下文）",
        r"C:\Users\ada",
    ],
)
def test_ordinary_prose_gets_no_backslashes(prose):
    assert escape(prose) == prose


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("||spoiler||", r"\|\|spoiler\|\|"),
        ("-# small", r"\-# small"),
        ("__under__", r"\_\_under\_\_"),
        ("<@U1> <!here>", r"\<@U1> \<!here>"),
        ("2024. A year", r"2024\. A year"),
    ],
)
def test_the_platforms_own_markup_is_escaped(text, escaped):
    assert escape(text) == escaped

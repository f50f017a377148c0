import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.messages.escaping import escape
from bots.platform import Button, Message
from bots.slack.mrkdwn import to_markdown
from bots.slack.outgoing import render, split
from bots.slack.pings import disarm
from tests.servers import slack_limits

PINGS = [
    "<!channel>",
    "<!here|here>",
    "<!subteam^S1>",
    "<@U123>",
    "@here",
    "请@everyone",
    "_@channel_",
    "@editors",
    r"\<\!channel\>",
    r"\<\@U123\>",
    r"\@here",
    "&lt;!channel&gt;",
    "<&#33;here>",
    "&#64;here",
    "&commat;here",
    "@&#104;ere",
    "`<@U123>`",
    "```\n<!channel>\n```",
    "`a\nb` @editors `c`",
]
SCRAPS = [
    *"<>@!\\`*_|&;/[]() \na",
    "```",
    "here",
    "U123",
    "&lt;",
    "&#64;",
    "https://a.b/",
    "\ue0001",
]
tricky_text = st.lists(st.sampled_from(PINGS + SCRAPS), max_size=12).map("".join)

words = st.builds(
    lambda word, count: word * count,
    st.sampled_from(["word ", "很长的句子。", "😀", "x", "@here ", "<!channel> "]),
    st.sampled_from([1, 30, 2500]),
)
blocks = st.one_of(
    words,
    words.map(lambda text: f"```\n{text}\n```"),
    st.builds(
        lambda block, count: block * count,
        st.sampled_from(["## Heading\n\ntext\n\n", "---\n\n", "- item\n", "> # Quoted\n> text\n"]),
        st.integers(1, 70),
    ),
    st.integers(1, 130).map(lambda rows: "| | |\n|-|-|\n" + "| cell | @team |\n" * rows),
)


def pings(message):
    rendered = render(message)
    return slack_limits.mentions(rendered["text"], rendered["blocks"])


def ink(text):
    """Everything but space, and the markup that a split repeats."""
    return [character for character in text if character not in " \n\u200b`|->"]


@pytest.mark.parametrize(
    ("wire", "markdown"),
    [
        ("<@U0BOT>: a &lt; b &amp;&amp; c &gt; d", "a < b && c > d"),
        ("&amp;lt; &copy; &lt;@U1&gt;", "&lt; &copy; <@U1>"),
        ("please <@U0BOT> ask <@U1|ann> :+1: *now*", "please ask @U1 :+1: *now*"),
        ("<https://a.example/?b=1&amp;c=2>", "https://a.example/?b=1&c=2"),
        ("<https://a.example/b|https://a.example/b>", "https://a.example/b"),
        ("<https://a.example/(b)|the [1] post>", r"[the \[1\] post](https://a.example/%28b%29)"),
        ("<http://a.example/b|a.example/b>", "[a.example/b](http://a.example/b)"),
        ("<http://setup.py|setup.py> <mailto:a@b.example|a@b.example>", "setup.py a@b.example"),
        ("<#C1|news> <#C2|> <!here|here> <!subteam^S1|@editors>", "#news #C2 @here @editors"),
        ("`curl <http://a.example/b|a.example/b>`", "`curl a.example/b`"),
        ("run ```a &lt; b\nc``` then stop", "run\n```\na < b\nc\n```\nthen stop"),
        ("```a``````b```", "```\na\n```\n```\nb\n```"),
        ("Text\n\n```python\nx = 1\n```\n\nMore", "Text\n\n```python\nx = 1\n```\n\nMore"),
    ],
)
def test_incoming_text_becomes_markdown(wire, markdown):
    assert to_markdown(wire, "U0BOT") == markdown


@pytest.mark.parametrize("text", PINGS)
def test_each_way_to_ping_is_disarmed(text):
    assert slack_limits.mentions("", [{"type": "markdown", "text": text}])
    assert pings(Message(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "```python\n@cache\ndef f(): return a@b if x <!y else 0\n```",
        "```html\n<!DOCTYPE html>\n<!-- note -->\n```",
        "Use `@property`, or `if (!channel)`.",
        "Write to ann@here.example, 3 @ $5.",
        "[Ann](https://blog.example/@ann) and https://video.example/@channel",
    ],
)
def test_harmless_code_and_addresses_are_unchanged(text):
    assert split(text) == [text]


@given(tricky_text, st.booleans())
@settings(max_examples=200, deadline=None, derandomize=True)
def test_no_text_pings_and_disarming_is_invisible(text, is_escaped):
    text = escape(text) if is_escaped else text

    assert [name for part in split(text) for name in pings(Message(part))] == []
    assert disarm(disarm(text)) == disarm(text)
    assert disarm(text).replace("\u200b", "") == text.replace("\u200b", "")


@given(st.lists(blocks, max_size=4).map("\n\n".join))
@settings(max_examples=12, deadline=None, derandomize=True)
def test_splitting_breaks_no_limit_loses_no_text_and_leaves_no_ping(text):
    parts = split(text)

    for part in parts:
        card = Message(part, (Button("approve", "Approve", "a"),), ping="U1")
        rendered = render(card)
        slack_limits.check_message(rendered["text"], rendered["blocks"], max_text=4000)
        assert pings(card) == ["U1"]
    assert ink("".join(parts)) == ink(text)

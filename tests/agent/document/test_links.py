import pytest

from agent.document.links import without_invented_links

SUPPLIED = (
    "See https://www.real.com/docs, https://real.org.uk/ and https://zh.real.org/wiki/主干。"
    " Ask ann@real.com, or read [this](setup) and https://real.com/wiki/Git_(tool)"
)


@pytest.mark.parametrize(
    ("text", "kept", "removed"),
    [
        ("See [it](//made.com/up 'Title').", "See it.", "//made.com/up"),
        ("See [a [b] c](<made up>).", "See a [b] c.", "made up"),
        ("See [it](docs).", "See it.", "docs"),
        ("See ![it](https://made.com/a.png).", "See it.", "https://made.com/a.png"),
        ("See [it][1].\n[1]: https://made.com/up", "See it.\n", "https://made.com/up"),
        ("See [It][].\n[it]: </up>", "See It.\n", "/up"),
        ("See <https://made.com/up>.", "See.", "https://made.com/up"),
        ("See it (HTTPS://MADE.com).", "See it.", "HTTPS://MADE.com"),
        ("See made.com/report.", "See.", "made.com/report"),
        ("See <a class=x href='//made.com'>it</a>.", "See it.", "//made.com"),
        ('See<img src="made.png">.', "See.", "made.png"),
        ("Ask bob@real.com.", "Ask.", "bob@real.com"),
        ("See https://made.com/Git_(x).", "See.", "https://made.com/Git_(x)"),
        ("见https://made.com/a了解。", "见了解。", "https://made.com/a"),
        ("见https://zh.real.org/wiki/分支。", "见。", "https://zh.real.org/wiki/分支"),
        ("See https://real.org.", "See.", "https://real.org"),
        ("See https://eal.com/docs.", "See.", "https://eal.com/docs"),
        ("See [made.com/up](https://made.com/up).", "See .", "https://made.com/up"),
    ],
)
def test_an_invented_link_goes_in_any_form(text, kept, removed):
    left, addresses = without_invented_links(text, SUPPLIED)
    assert (left, addresses[0]) == (kept, removed)


@pytest.mark.parametrize(
    "text",
    [
        "See [it](https://real.com/docs/), real.com/docs and <https://real.org.uk>.",
        "See [it][a].\n\n[a]: https://www.real.com/docs",
        "See [it](setup), [Git](https://real.com/wiki/Git_(tool)) or [Ann](mailto:ann@real.com).",
        "见https://zh.real.org/wiki/主干。",
        "Node.js/Deno, ASP.NET/C#, and/or Amazon.com, at 3.5/5 [S1-1][S1-2].",
        "[Host]: Welcome.",
    ],
)
def test_supplied_links_and_look_alikes_stay(text):
    assert without_invented_links(text, SUPPLIED) == (text, [])

import pytest

from agent.document.citations import without_inventions

SUPPLIED = "See https://www.real.test/docs, https://real.test/wiki/Git_(tool), ann@real.test."


@pytest.mark.parametrize(
    ("text", "kept", "removed"),
    [
        ("See [it](//made.test/up 'Title').", "See it.", "//made.test/up"),
        ("See [a [b] c](<https://made.test>).", "See a [b] c.", "https://made.test"),
        ("See ![it](https://made.test/a.png).", "See it.", "https://made.test/a.png"),
        ("See [it](https://eal.test/docs).", "See it.", "https://eal.test/docs"),
        ("See [it](https://real.test/docs/more).", "See it.", "https://real.test/docs/more"),
        ("All agree[1](https://made.test).", "All agree[1].", "https://made.test"),
        ("All agree [S7-1].", "All agree.", "[S7-1]"),
        ("All agree [S1-1, S7-1].", "All agree [S1-1].", "[S7-1]"),
        ("都同意【S1-1，S7-1】。", "都同意[S1-1]。", "[S7-1]"),
    ],
)
def test_an_invented_link_or_citation_goes(text, kept, removed):
    assert without_inventions(text, ["S1-1"], SUPPLIED) == (kept, [removed])


@pytest.mark.parametrize(
    "text",
    [
        "See [it](https://real.test/docs/) or [Git](https://real.test/wiki/Git_(tool)).",
        "Ask [Ann](mailto:ann@real.test), or read [below](#usage).",
        "Write `[it](https://made.test)` or `[S7-1]`.",
        'Wrap it in <a href="https://made.test">, as in Node.js/Deno [S1-1].',
    ],
)
def test_supplied_links_and_look_alikes_stay(text):
    assert without_inventions(text, ["S1-1"], SUPPLIED) == (text, [])

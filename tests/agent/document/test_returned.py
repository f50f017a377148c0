import random
from pathlib import Path

import pytest

from agent.document.citations import render
from agent.document.returned import Returned, is_copy_of, take_back
from agent.document.rewording import reworded
from agent.document.structure import parse, text_of
from agent.sources.reading import read_file
from agent.state import empty_draft
from bots.export.formats import export

RICH = """\
# Merge Daily

The *slowest* release took __nine days__ [S1-1]. It hurt [S2-1][S1-2].

## What it cost

* Reviews
* Rollbacks, with `git revert`
    * and [a runbook](https://example.com/run_book)

3. Third

4. Fourth

| Team | Days |
|:---|---:|
| Web | 9 |

---

```python
if a < b:
    ship()
```

## What we do now

> Merge before lunch & sleep well.

We merge every day now,
and [TK: how often] we deploy. Use snake_case, 2 * 3 and <b>.

![The graph](https://example.com/graph.png)
"""
CHINESE = "# 每天合并\n\n最慢的一次发布用了九天[S1-1]。\n\n## 代价\n\n"
CHINESE += "- 评审\n- **回滚**很慢\n\n我们现在每天合并。\n"
UNHEADED = "We waited nine days for it [S1-1].\n\nWe merge every day now, and sleep.\n"
PASSAGES = {
    name: {"title": title, "url": url, "provenance": "file", "text": name}
    for name, title, url in [
        ("S1-1", "post_mortem.md", ""),
        ("S1-2", "post_mortem.md", ""),
        ("S2-1", "A survey", "https://example.com/survey"),
    ]
}


def draft_of(text):
    return empty_draft("English") | {"sections": parse(text)}


POST = Path(__file__).with_name("own-post.md").read_text()
NOTES = "One[^a] and two[^b] of them.\n\n[^b]: The second note.\n[^a]: The *first*.\n\nThe end.\n"


def round_trip(markdown, kind):
    return read_file(f"copy.{kind}", export(markdown, kind, title="T", language="en")).text


def sent_back(text, kind, change):
    """The text, once a change was made to its export. The export knows nothing of the source."""
    draft = draft_of(text)
    shown = render(draft, PASSAGES)
    copy = Returned(round_trip(change(shown), kind), round_trip(shown, kind), kind == "md")
    return text_of(take_back(copy, draft["sections"], draft, PASSAGES)["sections"])


@pytest.mark.parametrize("text", [RICH, CHINESE, UNHEADED, POST], ids=lambda text: text[:9])
def test_an_export_is_known_for_a_copy(text):
    draft = draft_of(text)
    assert is_copy_of(round_trip(render(draft, PASSAGES), "docx"), draft["sections"])


@pytest.mark.parametrize("kind", ["md", "docx"])
@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (RICH, "It hurt", "It hurt us all"),
        (RICH, "nine days", "ten days"),
        (RICH, "Reviews", "Long reviews"),
        (RICH, "What it cost", "The price"),
        (RICH, "before lunch", "**before** lunch"),
        (RICH, "ship()", "wait()"),
        (RICH, "| Web | 9 |", "| Web | 9 |\n| App | 2 |"),
        (RICH, "---\n\n```python", "A new paragraph.\n\n```python"),
        (CHINESE, "九天", "十天"),
        (POST, "Sizing a cache", "Cache: its size"),
        (POST, "pays off", "earns its keep"),
        (POST, " See [our", "\n\nSee [our"),
        (POST, "$h$", "$k$"),
        (POST, "../cache/setup.md", "../setup.md"),
        (POST, "Hit rate by size", "Hits by size"),
        (POST, "Warm it", "Fill it"),
        (POST, "one week", "two weeks"),
        (POST, '{{< figure src="cache-curve.svg" >}}\n\n', ""),
        (NOTES, "second note", "other note"),
        (NOTES, "The end.", "The very end."),
    ],
    ids=lambda text: text[:12],
)
def test_an_edit_changes_its_own_words_and_no_other_byte(text, old, new, kind):
    assert sent_back(text, kind, lambda shown: shown.replace(old, new)) == text.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("* Reviews\n", "* Reviews\n* Tests\n", "- Reviews\n- Tests\n- Rollbacks"),
        ("__nine days__", "__nine__ days", "took **nine** days [S1-1]. It hurt [S2-1][S1-2]."),
        ("> Merge before", "We waited [2].\n\n> Merge before", "We waited [S2-1].\n\n> Merge"),
    ],
)
def test_an_edit_to_the_form_gives_sound_markdown_with_its_citations(old, new, expected):
    assert expected in sent_back(RICH, "docx", lambda shown: shown.replace(old, new))


def test_footnotes_keep_their_labels_when_word_numbers_them_anew():
    without = sent_back(NOTES, "docx", lambda shown: shown.replace("One[^a]", "One"))
    assert without == "One and two[^b] of them.\n\n[^b]: The second note.\n\nThe end.\n"
    added = sent_back(NOTES, "docx", lambda shown: f"New.[^c]\n\n{shown}\n[^c]: Mine.")
    assert added == f"New.[^1]\n\n{NOTES}\n[^1]: Mine.\n"


def test_a_markdown_copy_that_an_editor_reformatted_is_no_change():
    def change(shown):
        return shown.replace("* R", "- R").replace("__", "**").replace("\n", "\r\n")

    assert sent_back(RICH, "md", change) == RICH


def test_what_libreoffice_respells_on_saving_is_no_change():
    text = "See [a](../中.md), <https://example.com> and $f(x)$.\n\n![b](c.png)\n"
    saved = (
        "See [a](../../中.md), [https://example.com](https://example.com/) and "
        "$f\\left(x\\right)$.\n\n[b](../c.png)\n"
    )
    draft, copy = draft_of(text), Returned(saved, round_trip(text, "docx"), is_markdown=False)
    assert take_back(copy, draft["sections"], draft, {}) == draft


SPANS = [
    *("*{}*", "__{}__", "~~{}~~", "`{}`", "[{}](../a_b.md 'T')", "![{}](a.png)", "[{}][ref]"),
    *("{} [S1-1]", "{} [S2-1][S1-2]", "{}\nwraps", "{}  \nbreaks", "<b>{}</b>", "{} &amp; \\*"),
    *(
        r"{} $\sum_i x^2$",
        "{} $5 or $10",
        "{} <https://example.com>",
        "{}中文。",
        "{} {{{{< a >}}}}",
    ),
]
BLOCKS = [
    *(
        "{}",
        "{}",
        "{}",
        "## {}",
        "### {} ##",
        "> {}\n>\n> * a",
        "* {}\n    + b\n* c",
        "7) {}\n\n7) d",
    ),
    *(
        "1. {}\n\n   ~~~sh\n   ls\n   ~~~",
        "{}\n\n***",
        "{}\n\n$$\n\\frac ab\n$$",
        "{}\n\n<!-- c -->",
    ),
    *("{}\n\n|a|b|\n|:-|-:|\n|1|$x$|", "{}\n```py\nx = 1\n\ny\n```", "{}[^N]\n\n[^N]: See N."),
    "{}\n\n[ref]: https://example.com/N",
]
OPENINGS = ["", "# A title\n\n", "---\ntitle: A title\n---\n", "+++\na = 1\n+++\n\nT\n===\n\n"]


def generated(dice):
    """Blocks of Markdown, each with a word of its own: word0, word1 and so on."""
    blocks = []
    for number in range(dice.randint(3, 9)):
        form = dice.choice(BLOCKS).replace("N", f"n{number}")
        spans = [one for one in SPANS if "\n" not in one or form[0] != "#"]
        first, last = (dice.choice(spans).format(word) for word in ("some", "more"))
        blocks.append(
            form.format(f"Of {first} word{number} and {last}") + dice.choice(["\n\n", "\n\n\n"])
        )
    return dice.choice(OPENINGS), blocks


@pytest.mark.parametrize("seed", range(12))
def test_generated_markdown_comes_back_from_word_with_only_the_edit(seed):
    dice = random.Random(seed)
    opening, blocks = generated(dice)
    text, word = opening + "".join(blocks), f"word{dice.randrange(len(blocks))}"
    draft = draft_of(text)
    untouched = round_trip(render(draft, PASSAGES), "docx")
    for new in (word, "two others"):
        # The extra line keeps an untouched copy from being known at a glance.
        copy = Returned(untouched.replace(word, new) + "\n", untouched, is_markdown=False)
        merged = take_back(copy, draft["sections"], draft, PASSAGES)
        assert text_of(merged["sections"]) == text.replace(word, new)


def test_a_deleted_block_leaves_nothing_in_its_edited_neighbour():
    text = "Keep ![a](b.png) this.\n\n```py\nx\n```\n\nThe end.\n"
    edited = sent_back(text, "docx", lambda _: "Keep ![a](b.png) that.\n\nThe end.\n")
    assert edited == "Keep ![a](b.png) that.\n\nThe end.\n"


def test_a_moved_block_keeps_its_source():
    first, second = "A *b* $\\frac c2$ ![d](e.png).\n\n", "Something __else__ here.\n\n"
    moved = sent_back(
        f"# T\n\n{first}{second}End.\n", "docx", lambda _: f"# T\n\n{second}{first}End."
    )
    assert moved == f"# T\n\n{second}{first}End.\n"


def test_a_list_that_is_parted_from_the_next_leaves_both_as_they_were():
    first, between, second = (
        "7) Go\n\n7) Stop\n\n",
        "Then.\n\n",
        "1. Run\n\n   ~~~sh\n   ls\n   ~~~\n",
    )
    moved = f"# T\n\n{first}{between}{second}"
    assert sent_back(f"# T\n\n{between}{first}{second}", "docx", lambda _: moved) == moved


def test_no_edit_leaves_a_fence_open():
    assert reworded("~~~sh\nls\n~~~", "```\nls\n```", "```\nls\n````") == "```sh\nls\n````"


def test_a_copy_of_an_older_version_keeps_what_others_changed_since():
    base = "# T\n\n## A\n\nFirst.\n\nAlso.\n\n## B\n\nSecond.\n\n## C\n\nThird.\n\n"
    front, a, b, _ = parse(base)
    a, b = a | {"text": a["text"].replace("Also", "Too")}, b | {"text": "## B\n\nShorter.\n\n"}
    now = draft_of("") | {"sections": [front, b, a, {"id": "s4", "text": "## D\n\nFourth.\n\n"}]}
    copy = Returned(base.replace("First.", "My own first words."), base, is_markdown=True)
    merged = take_back(copy, parse(base), now, {})
    assert text_of(merged["sections"]) == (
        "# T\n\n## B\n\nShorter.\n\n## A\n\nMy own first words.\n\nToo.\n\n## D\n\nFourth.\n\n"
    )
    assert merged["verbatim"] == ["My own first words."]

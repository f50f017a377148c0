import pytest

from agent.document.citations import render
from agent.document.returned import beyond_cover_note, is_copy_of, take_back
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
    return empty_draft("English", 0) | {"sections": parse(text)}


def round_trip(markdown, kind):
    return read_file(f"copy.{kind}", export(markdown, kind, title="T", language="en")).text


@pytest.mark.parametrize("kind", ["md", "docx"])
@pytest.mark.parametrize("text", [RICH, CHINESE, UNHEADED], ids=["rich", "chinese", "unheaded"])
def test_an_untouched_export_comes_back_identical(text, kind):
    draft = draft_of(text)
    copy = round_trip(render(draft, PASSAGES), kind)
    assert is_copy_of(copy, draft["sections"])
    assert take_back(copy, draft["sections"], draft, PASSAGES) == draft


@pytest.mark.parametrize("kind", ["md", "docx"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("It hurt", "It hurt us all"),
        ("Reviews", "Long reviews"),
        ("What it cost", "The price"),
        ("before lunch", "**before** lunch"),
    ],
)
def test_only_what_was_edited_differs_and_citations_are_intact(old, new, kind):
    draft = draft_of(RICH)
    copy = round_trip(render(draft, PASSAGES).replace(old, new), kind)
    lines = text_of(take_back(copy, draft["sections"], draft, PASSAGES)["sections"]).split("\n\n")
    was = RICH.split("\n\n")
    assert [old in a for a in was] == [a != b for a, b in zip(was, lines, strict=True)]
    assert new in "".join(lines)
    assert all(f"[{name}]" in lines[1] for name in PASSAGES)


def test_a_copy_of_an_older_version_keeps_what_others_changed_since():
    base = "# T\n\n## A\n\nFirst.\n\n## B\n\nSecond.\n\n## C\n\nThird.\n\n"
    front, a, b, _ = parse(base)
    added = {"id": "s4", "text": "## D\n\nFourth.\n\n"}
    now = draft_of("") | {"sections": [front, b | {"text": "## B\n\nShorter.\n\n"}, a, added]}
    merged = take_back(base.replace("First.", "My own first words."), parse(base), now, {})
    expected = "# T\n\n## B\n\nShorter.\n\n## A\n\nMy own first words.\n\n## D\n\nFourth.\n\n"
    assert text_of(merged["sections"]) == expected
    assert merged["verbatim"] == ["My own first words."]


@pytest.mark.parametrize(
    ("note", "rest"),
    [
        ("Here are my edits.", ""),
        ("I shortened section 2", ""),
        ("I've fixed the intro, now drop the last section", "now drop the last section"),
        ("这是我的修改稿，请缩短第2节", "请缩短第2节"),
        ("why only 6 for logic?", "why only 6 for logic?"),
    ],
)
def test_a_cover_note_is_not_a_request(note, rest):
    assert beyond_cover_note(note) == rest

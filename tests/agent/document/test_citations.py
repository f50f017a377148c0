import pytest
from markdown_it import MarkdownIt

from agent.document.citations import (
    cited,
    ids_of,
    render,
    with_ids,
    without_marks,
    without_references,
)
from agent.document.structure import parse
from agent.state import empty_draft


def passage(title, text="Text.", url="", provenance="file"):
    return {"title": title, "url": url, "provenance": provenance, "text": text}


PASSAGES = {
    "S1-1": passage("a.md", "One."),
    "S1-2": passage("a.md", "Two."),
    "S2-1": passage("Page", url="https://b.example/x_(y)", provenance="link"),
}
PAGE = "[Page](https://b.example/x_%28y%29)"


def rendered(text, passages=PASSAGES, language="English"):
    return render(empty_draft(language) | {"sections": parse(text)}, passages)


def test_an_id_always_means_the_same_passage():
    third, other = passage("a.md", "Three."), passage("c.md")
    passages = with_ids(PASSAGES, [other, PASSAGES["S1-2"], third, other])
    assert passages == PASSAGES | {"S3-1": other, "S1-3": third}
    assert ids_of([third, passage("unknown"), other, third], passages) == ["S1-3", "S3-1"]


def test_a_source_is_told_by_its_link_or_else_by_its_name_and_place():
    found = passage("Page | Site", "More.", PASSAGES["S2-1"]["url"], "web")
    namesake = passage("a.md", "Other.", provenance="library")
    assert with_ids(PASSAGES, [found, namesake]) == PASSAGES | {"S2-2": found, "S3-1": namesake}


def test_sources_are_numbered_as_first_cited():
    assert rendered("B [S2-1]. A [S1-2] [S1-1][S2-1].\n") == (
        f"B [1]. A [1][2].\n\n## References\n\n1. {PAGE}\n2. a.md\n"
    )


@pytest.mark.parametrize("language", ["Chinese", "Simplified Chinese", "Mandarin"])
def test_the_heading_is_in_the_language_of_the_article(language):
    assert rendered("甲[S1-1]。", language=language) == "甲[1]。\n\n## 参考资料\n\n1. a.md\n"


@pytest.mark.parametrize("text", ["Plain.\n", "Cell [S9-1].\n", "`[S1-1]`\n\n```\n[S2-1]\n```\n"])
def test_without_a_citation_there_is_no_list(text):
    assert cited(text, PASSAGES) == {}
    assert rendered(text) == text


def test_a_look_alike_beside_a_citation_stays_as_typed():
    assert rendered("A [S1-1][S9-1].").startswith("A [1][S9-1].")


@pytest.mark.parametrize(
    "title", ["*a* [b](c)", "`x` # y", "_a_ snake_case", "1. Intro", "- notes", "a\\b ~~c~~"]
)
def test_a_title_stays_text(title):
    html = MarkdownIt().render(rendered("A [S1-1].", {"S1-1": passage(title)}))
    assert html.endswith(f"<ol>\n<li>{title}</li>\n</ol>\n")


def test_only_the_list_that_code_added_is_taken_off_again():
    hiring = "# Hiring\n\n## Interviews\n\nAsk.\n\n## References\n\nCall two.\n"
    assert without_references(hiring) == hiring
    assert without_references(rendered(f"{hiring}\nAll do [S1-1].")) == f"{hiring}\nAll do.\n\n"


def test_marks_go_with_the_space_before_them():
    assert without_marks("A [S1-1][S2-1]. B [1].") == "A. B [1]."

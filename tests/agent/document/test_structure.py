from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.document.structure import (
    blocks,
    heading_of,
    parse,
    text_of,
    title_of,
    with_known_ids,
    with_title,
)

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
FRAGMENTS = [
    *("# ", "## ", "### ", "- ", "1. ", "> ", "```", "~~~", "    ", "\t", "---", "===", " "),
    *("\n", "\n", "\n\n", "\n\n", "\r\n", "\r", "\x00", "\x0b", "\u2028", "\u3000", "\ufeff"),
    *("| a | b |\n|---|---|\n", "[a]: https://example.com\n", "---\ntitle: x\n---\n", "<div>"),
    *("$$", "$", "[^a]", "[^a]: ", "{{<", ">}}", "+++\na = 1\n+++", "![a](b)", "`"),
    *("Some words.", "A title", "中文句子。", "**bold**", "[S1-1]"),
]
any_markdown = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=40).map("".join)


@seeded
@given(any_markdown)
def test_taking_any_markdown_apart_and_joining_it_is_exact(markdown):
    article = parse(markdown)
    assert text_of(article) == markdown
    assert "".join(block.text + block.gap for block in blocks(article)) == markdown


@pytest.mark.parametrize(
    ("markdown", "title", "headings"),
    [
        ("# T\n\nLead.\n\n## A\n\nx\n\n### a\n\ny\n\n## B\n\nz\n", "T", ["A", "B"]),
        ("T\n===\n\nA\n---\n\nx\n", "T", ["A"]),
        ("# T\n\n# A\n\nx\n\n# B\n\ny\n", "T", ["A", "B"]),
        ("---\nlayout: post\n---\n\n# T\n\n## A\n\n```\n## not one\n```\n", "T", ["A"]),
        ("Why we merge daily\n\nBecause it works.\n", "Why we merge daily", [""]),
        ("每天合并\n\n因为有用。\n", "每天合并", [""]),
        ("## A\n\nx\n\n## B\n\ny\n", "", ["A", "B"]),
        ("Hi team,\n\nWe merge daily.\n", "", [""]),
        ("We merge daily.\n\nIt works.\n", "", [""]),
    ],
)
def test_titles_and_sections_are_found(markdown, title, headings):
    assert [heading_of(section) for section in parse(markdown)] == [title, *headings]


def test_an_untitled_draft_goes_by_its_first_words_and_can_be_given_a_title():
    article = parse("---\nlayout: post\n---\n\nWe merge daily.\n\nIt works.\n")
    assert title_of(article) == "We merge daily."
    assert text_of(with_title(article, "T")).startswith("---\nlayout: post\n---\n\n# T\n\nWe merge")


def test_link_definitions_are_not_part_of_the_paragraph_above():
    found = blocks(parse("See [a].\n\n[a]: https://example.com\n"))
    assert [block.kind for block in found] == ["prose", "code"]


def test_sections_are_known_again_by_heading_or_place():
    known = [("s1", "Costs"), ("s2", "Risks"), ("s7", "Close")]

    def ids(*headings):
        article = parse("# T\n\n" + "".join(f"## {heading}\n\nx\n\n" for heading in headings))
        return [section["id"] for section in with_known_ids(article, known)[1:]]

    assert ids("Close", "The costs", "Risks") == ["s7", "s1", "s2"]
    assert ids("Costs", "What may go wrong", "Close") == ["s1", "s2", "s7"]
    assert ids("Costs", "Flags", "Risks", "Close") == ["s1", "s8", "s2", "s7"]


def test_only_the_prose_of_a_post_may_be_rewritten():
    article = parse(Path(__file__).with_name("own-post.md").read_text())
    assert title_of(article) == "Sizing a cache"
    prose = [block.text[:6] for block in blocks(article) if block.kind != "code"]
    assert prose == ["A cach", "| Size", "1. War"]


@pytest.mark.parametrize(
    ("matter", "title", "changed"),
    [
        ("---\ntitle: Old\n---", "New", "---\ntitle: New\n---"),
        ("---\ntitle: Old # why\n---", 'A: "b"', '---\ntitle: "A: \\"b\\"" # why\n---'),
        ("---\ntitle: >\n  Old\na: 1\n---", "New", "---\ntitle: >\n  New\na: 1\n---"),
        ("\ufeff---\r\ntitle: 'Old'\r\n---", "新", "\ufeff---\r\ntitle: '新'\r\n---"),
        ("+++\ntitle = 'Old'\n+++", "It's", '+++\ntitle = "It\'s"\n+++'),
    ],
)
def test_a_title_in_front_matter_is_read_and_changed_there(matter, title, changed):
    body = "\n\nNo title\n\n## Nor this\n\nText.\n"
    article = parse(matter + body)
    assert title_of(article) == "Old"
    assert text_of(with_title(article, title)) == changed + body

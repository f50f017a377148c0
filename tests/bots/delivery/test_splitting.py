import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bots.delivery.splitting import split

GFM = MarkdownIt("commonmark").enable("table")
PIECES = [
    *["\n", "\n\n", "\r\n", " ", "    ", "\t", "# ", "- ", "1. ", "> ", "```", "\n```\n", "~~~"],
    *["word", "A sentence. ", "一句话。", "👩‍👩‍👧", "`a b`", "[a b](http://c.d)", "**", "\\"],
    "\n| a | b |\n|---|---|\n",
    "| 1 | 2 |\n",
]
markdown = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=60).map("".join)


def within(limit):
    return lambda part: len(part) <= limit


def ink(text):
    return "".join(text.split())


@settings(max_examples=300, deadline=None, derandomize=True)
@given(markdown, st.integers(4, 120))
def test_no_text_is_lost_and_no_limit_broken(text, limit):
    parts = split(text, lambda part: len(part.encode()) <= limit)
    assert all(part.strip() and len(part.encode()) <= limit for part in parts)
    shown = iter("".join(parts))
    assert all(character in shown for character in ink(text))


@settings(deadline=None, derandomize=True)
@given(st.text("ab .。中\n#-*[]()", max_size=300), st.integers(1, 80))
def test_nothing_is_added_to_prose(text, limit):
    assert ink("".join(split(text, within(limit)))) == ink(text)


@pytest.mark.parametrize(
    ("parts", "joint", "limit"),
    [
        ([], "", 10),
        (["One.\n\nTwo.", "Three is longer. Keep it whole."], "\n\n", 32),
        (["The opening paragraph.", "## Head\n\nIts text."], "\n\n", 34),
        (["- one\n  more\n- two", "- three\n  more"], "\n", 27),
        (["First one here.", "Second one here."], " ", 25),
        (["他说：“第一句话。”", "第二句话，还有下文。"], "", 17),
        (["See the page", "[a b c](http://d.e)"], " ", 22),
        (["Now run this", "`make a test`"], " ", 21),
        (["参见这个页面", "[链接](http://d.e)"], "", 18),
        (["👩‍👩‍👧", "👩‍👩‍👧"], "", 8),
    ],
)
def test_cuts_fall_on_the_best_boundary(parts, joint, limit):
    assert split(joint.join(parts), within(limit)) == parts


@pytest.mark.parametrize("margin", ["", "> ", "     "])
@pytest.mark.parametrize("limit", range(70, 90, 3))
def test_code_is_closed_and_reopened(margin, limit):
    code = [f"{'  ' * (number % 3)}line({number})" for number in range(30)]
    block = "\n".join(margin + line for line in ["````py", *code, "````"])
    parts = split(("- a\n  1. b\n" if margin.isspace() else "") + block, within(limit))
    fences = [token for part in parts for token in GFM.parse(part) if token.type == "fence"]
    assert all(fence.info == "py" and fence.content for fence in fences)
    assert "".join(fence.content for fence in fences).splitlines() == code
    assert all(part.count("````") in (0, 2) for part in parts)


def test_a_table_repeats_its_header():
    header, rows = ["| a | b |", "|---|---|"], [f"| {number} | x y |" for number in range(20)]
    parts = [part.splitlines() for part in split("\n".join(header + rows), within(70))]
    assert all(part[:2] == header for part in parts)
    assert [row for part in parts for row in part[2:]] == rows


def test_a_quotation_stays_one():
    assert split("> First one. Second one.", within(15)) == ["> First one.", "> Second one."]


def test_a_nested_item_does_not_become_code():
    parts = split("- a\n" + "    - nested item\n" * 9, within(50))
    assert all("<code>" not in GFM.render(part) for part in parts)


@pytest.mark.parametrize("unit", ["Five words make this sentence. ", "## A\n\nb c d e\n\n", "字"])
def test_long_text_takes_few_parts_and_linear_work(unit):
    text, tried = unit * (120_000 // len(unit)), []
    parts = split(text, lambda part: tried.append(len(part)) or len(part) <= 2000)
    assert len(parts) <= 62
    assert sum(tried) < 20 * len(text)


def test_an_impossible_limit_is_refused():
    with pytest.raises(ValueError, match="no room"):
        split("text", within(0))

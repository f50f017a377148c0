import pytest

from agent.document import cleaning

SAID = "Long-lived branches hide risk until the day of the release."


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Sure! Here is the revised section:\n\nWe merge.", "We merge."),
        ("```markdown\nWe merge.\n```", "We merge."),
        ("<text>\n\nUse `<section>` tags.\n\n</text>", "Use `<section>` tags."),
        ("```python\nmerge()\n```", "```python\nmerge()\n```"),
        ("I understand. Here's an expanded version of the proposal:\n\nWe merge.", "We merge."),
        (f"{SAID}\n\n---\n\n*Word count: 12*", SAID),
        ('"We merge.\n\nWe say "ship".\n\nWe rest."', 'We merge.\n\nWe say "ship".\n\nWe rest.'),
        ("Here is the catch:\n\nWe merge.", "Here is the catch:\n\nWe merge."),
    ],
)
def test_unwrapped(reply, text):
    assert cleaning.unwrapped(reply) == text


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("## 2. Merge daily\n\nMore.", "Merge daily"),
        ('**Title: "Merge daily"**', "Merge daily"),
        ("Section 3: Merge daily", "Merge daily"),
        ("一、每天合并", "每天合并"),
        ("10 ways to merge", "10 ways to merge"),
        ("2.5 million merges later", "2.5 million merges later"),
        ("Why we left C#", "Why we left C#"),
    ],
)
def test_one_line(reply, line):
    assert cleaning.one_line(reply) == line


@pytest.mark.parametrize("heading", ["**Merge daily**", "- Merge daily", "> Merge daily:"])
def test_a_body_loses_its_own_heading_and_keeps_only_subheadings(heading):
    text = f"{heading}\n\nText.\n\n## More\n\n```\n# comment\n```"
    assert cleaning.as_body(text, ["Merge Daily"]) == "Text.\n\n### More\n\n```\n# comment\n```"


@pytest.mark.parametrize(
    ("text", "kept", "removed"),
    [
        ("It fell (S1-1, S9-9).", "It fell [S1-1].", ["[S9-9]"]),
        ("It fell [3].", "It fell.", ["[3]"]),
        ("See [this](https://made.example/up).", "See this.", ["https://made.example/up"]),
        ("See https://example.com/do.", "See.", ["https://example.com/do"]),
        ("See https://example.com/docs.", "See https://example.com/docs.", []),
        ("Use `rows[3]` here.", "Use `rows[3]` here.", []),
        ("Read rows[0] first.", "Read rows[0] first.", []),
        ("It fell [Source: s9-1].", "It fell.", ["[S9-1]"]),
        ("It fell [S1-1, p. 3] [S9-1: Report].", "It fell [S1-1].", ["[S9-1]"]),
        ("It fell [S1-1](https://made.example).", "It fell [S1-1].", []),
        ("S1-1 says so of the S9-1 pump.", "[S1-1] says so of the S9-1 pump.", []),
        ("It fell.[^a]\n\n[^a]: Nobody (2020)", "It fell.", ["[^a]"]),
        ("It fell [2].\n\n[2]: Nobody (2020)", "It fell.", ["[2]"]),
        ("Text.\n\nSources:\n- Nobody", "Text.", []),
        ("Text.\n\n## References\n\n- Nobody\n\n## Next\n\nMore.", "Text.\n\n## Next\n\nMore.", []),
        ("## Sources\n\nSun.\n\n## Doses\n\nLow.", "## Sources\n\nSun.\n\n## Doses\n\nLow.", []),
        ("```\nsources:\n- a\n```\n\nMore.", "```\nsources:\n- a\n```\n\nMore.", []),
        ("It fell.\n\n## References\n\n1. Nobody (2020)", "It fell.", []),
    ],
)
def test_only_supplied_citations_and_links_stay(text, kept, removed):
    supplied = "from https://example.com/docs"
    assert cleaning.without_inventions(text, ["S1-1"], supplied) == (kept, removed)


def test_long_sentences_are_said_once_but_short_ones_and_code_may_recur():
    code = f"```\n{SAID}\n```"
    text = f"Ship it. {SAID} Ship it.\n\n{SAID}\n\n{code}"
    assert cleaning.without_repeats(text, SAID) == f"Ship it. Ship it.\n\n{code}"


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Walk.\n\nTK:\n\nTK: …\n\nRest.", "Walk.\n\nRest."),
        ("Walk.\n\n[TK: 150 words]\n\nRest.", "Walk.\n\nRest."),
        ("Walk.\n\n[TK: 1]\n\nRest.", "Walk.\n\nRest."),
        ("It grew by [TK: 12] percent.", "It grew by [TK: 12] percent."),
        ("[TK: 40] people came.", "[TK: 40] people came."),
        ("It opened in [TK: 1998].", "It opened in [TK: 1998]."),
        ("We walked [TK] far [TK: …].", "We walked far."),
        ("Walk.\n\nTK: how far", "Walk.\n\n[TK: how far]"),
        ("<p>It took [TK: how long].</p>", "It took [TK: how long]."),
    ],
)
def test_a_gap_has_brackets_and_asks_for_something(reply, text):
    assert cleaning.unwrapped(reply) == text


def test_a_title_that_lost_its_last_word_does_not_dangle():
    assert cleaning.without_dangling("Boost Your Productivity and") == "Boost Your Productivity"
    gapped = f"Boost{' ,' * 50} it"  # once took exponential time
    assert cleaning.without_dangling(gapped) == gapped


def test_a_reworded_title_is_recognised_but_an_opening_sentence_is_not():
    title = "Morning Walks for Office Workers"
    assert cleaning.is_title_again("A Morning Walk for Office Workers", title)
    assert not cleaning.is_title_again("Morning walks help office workers.", title)


def test_a_title_loses_the_quotes_and_comma_of_json():
    assert cleaning.one_line('"The Sun in Astrology",') == "The Sun in Astrology"


def test_lines_copied_from_the_plan_are_dropped():
    plan = "Title: Walk\nPoint: Walking helps."
    assert cleaning.without_lines_of(plan, "Title: Walk\n\nWalking helps.") == "Walking helps."


@pytest.mark.parametrize(
    ("line", "stays"),
    [
        ("Point: A shared cache cut our builds by 14 minutes after a pilot", False),
        ("a shared cache cut our builds by [TK: figure] after a pilot", True),
        ("Point: Caches go stale, and somebody has to clear them.", True),
    ],
)
def test_a_nearly_copied_line_is_known_by_its_label(line, stays):
    plan = "Point: a shared cache cut our builds by [TK: figure] after a pilot"
    assert (line in cleaning.without_lines_of(plan, f"{line}\n\nWe build.")) is stays


def test_imitated_tags_become_headings_or_go():
    reply = "<<Why walk>>\n\nIt helps.\n\n</introduction>\n\n```html\n<div>\n```"
    assert cleaning.unwrapped(reply) == "## Why walk\n\nIt helps.\n\n```html\n<div>\n```"


def test_a_list_that_lost_a_repeated_item_is_numbered_anew():
    text = f"1. Plan.\n2. {SAID}\n3. Build.\n4. Ship.\n\nThen:\n\n1. Rest.\n2. Repeat."
    kept = "1. Plan.\n2. Build.\n3. Ship.\n\nThen:\n\n1. Rest.\n2. Repeat."
    assert cleaning.without_repeats(text, SAID) == kept


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (f"1. {SAID}\n2. Build.\n3. Ship.", "1. Build.\n2. Ship."),
        (f"1. Plan.\n2. {SAID}\n3. Run `make`.\n4. Ship.", "1. Plan.\n2. Run `make`.\n3. Ship."),
        (f"1. Plan.\n2. {SAID}\n\nLater:\n\n12. Rest.", "1. Plan.\n\nLater:\n\n12. Rest."),
    ],
)
def test_only_that_list_is_renumbered_and_from_its_own_start(text, kept):
    assert cleaning.without_repeats(text, SAID) == kept


@pytest.mark.parametrize(
    "prose",
    [
        "Our policy confused everyone. Here is the revised version of the policy:\n\nAsk us.",
        "I wrote an essay.\n\nI kept cutting, though the original text was dear to me.",
        "Please read my novel.\n\nWord count: 82,000",
        '"Merge," she said.\n\nHe said, "I did."',
        '"We merge.\n\n"And then we rest."',
    ],
)
def test_prose_that_only_looks_like_wrapping_stays(prose):
    assert cleaning.unwrapped(prose) == prose


@pytest.mark.parametrize(
    "afterword",
    [
        "I made minor tweaks, and kept the original meaning.",
        "In this version I have added more reasons. I also included a few examples.",
        "In this shorter version, I've removed the examples.",
    ],
)
def test_an_afterword_goes_unless_the_text_had_it_before(afterword):
    text = f"We merge.\n\n{afterword}"
    assert cleaning.without_afterword(text, was="We do merge.") == "We merge."
    assert cleaning.without_afterword(text, was=f"Yes. {text}") == text

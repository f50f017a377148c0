import pytest

from agent.document.lengths import measures, miss, share_out
from agent.document.structure import parse
from agent.state import empty_draft


def measured(text, language="English", is_sample=False, **asked):
    limit = {"section": "", "unit": "words", "least": 0, "most": 0, "target": 0} | asked
    draft = empty_draft(language) | {"sections": parse(text), "limits": [limit]}
    [measure] = measures(draft, is_sample=is_sample)
    return measure


@pytest.mark.parametrize(
    ("words", "asked", "sign"),
    [
        (180, {"most": 400}, 0),
        (401, {"most": 400}, 1),
        (1499, {"least": 1500}, -1),
        (4000, {"least": 1500}, 0),
        (720, {"target": 800}, 0),
        (719, {"target": 800}, -1),
        (881, {"target": 800}, 1),
        (810, {"target": 800, "most": 800}, 1),
        (1000, {"least": 800, "most": 1000}, 0),
    ],
)
def test_a_bound_is_strict_and_a_target_has_a_tolerance(words, asked, sign):
    off = miss(measured(f"# A title\n\n{'word ' * words}", **asked))
    assert (off > 0) - (off < 0) == sign


def test_only_what_is_spoken_takes_time():
    script = f"# Advert\n\n## Scene one\n\n[A bell rings twice.]\n\n**Baker:** {'bread ' * 60}"
    assert measured(script, unit="seconds", target=25)["value"] == 24
    chinese = f"【镜头：面包出炉】\n\n**旁白**：{'香' * 125}"
    assert measured(chinese, "Chinese", unit="seconds", target=30)["value"] == 30


@pytest.mark.parametrize(
    "script",
    [
        "[A bell.] **Baker:** {}",
        "| Picture | What we hear |\n|---|---|\n| [A bell.] | **Baker:** {} |",
        "Shot at dawn.\n\n| Picture | Words |\n|---|---|\n| A bell rings. | **Baker:** {} |",
        "| Picture | Words |\n|---|---|\n| [A bell rings.] | {} |",
        "{}\n\n---\n\n*Its particulars are illustrative.*",
    ],
)
def test_labels_and_a_samples_note_are_not_spoken(script):
    text = script.format("bread " * 60)
    assert measured(text, is_sample=True, unit="seconds", target=25)["value"] == 24


def test_an_item_ends_before_a_rule_or_a_samples_note():
    text = "## One\n\nBuy it.\n\n---\n\n## Two\n\nTry it.\n\n*All made up.*\n"
    for name in ("s1", "s2"):
        assert measured(text, is_sample=True, section=name, unit="characters")["value"] == 7


def test_characters_include_spaces_and_a_first_line_that_is_no_title():
    assert measured("Big news\n\nWe ship [S1-1].\n", unit="characters", most=280)["value"] == 18


def test_an_item_is_measured_without_its_label():
    text = "# Teas\n\n## Green tea\n\nOne two three.\n\n## Black tea\n\nOne two.\n"
    measure = measured(text, section="s2", target=80)
    assert (measure["name"], measure["value"]) == ("Black tea", 2)


@pytest.mark.parametrize(
    "text",
    [
        "# Tips\n\nFirst of all.\n\n1. Rest\n   - well\n2. Eat\n3. Walk\n",
        "# Tips\n\n## Why\n\n- a\n\n## Tip 1\n\nx\n\n## Tip 2\n\nx\n\n## Tip 3\n\nx\n",
        "# Tips\n\n## Why\n\n1. Rest\n2. Eat\n3. Walk\n",
        "# Tips\n\nRest.\n\nEat.\n\nWalk.\n",
    ],
)
def test_items_are_counted_however_they_are_set(text):
    assert measured(text, unit="items", target=3)["value"] == 3


def test_thai_is_counted_in_words():
    assert measured("ฉันชอบดื่มกาแฟทุกเช้า", "Thai", target=500)["value"] in (5, 6)


def test_shares_add_up_exactly():
    assert share_out(1000, [1, 1, 1]) == [333, 334, 333]

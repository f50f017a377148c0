import pytest

from agent.document import commission
from tests.servers.replies.text import prose

TEXT = prose(60, "seed")


@pytest.mark.parametrize(
    ("message", "instruction", "draft"),
    [
        (f"review this: {TEXT}", "review this", TEXT),
        (f"Tighten this\n\n# Note: one\n\n{TEXT}", "Tighten this", f"# Note: one\n\n{TEXT}"),
        (f"My draft: tighten it\n{TEXT}", "My draft: tighten it", TEXT),
        (f"review this:\n```md\n{TEXT}\n```", "review this", f"{TEXT}\n"),
        (f"Title\n\n{TEXT}\n\nplease review this", "please review this", f"Title\n\n{TEXT}\n"),
        (f"# Flags: a story\n\n{TEXT}", "", f"# Flags: a story\n\n{TEXT}"),
        ("review this: too short", "review this: too short", ""),
    ],
    ids=lambda text: text[:15],
)
def test_a_paste_is_told_from_its_instruction(message, instruction, draft):
    assert commission.split_paste(message) == (instruction, draft)


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("Hi, could you review this write-up?", True),
        ("润色一下我写的文章", True),
        ("帮我审一下", True),
        ("把这篇文章翻译成英文", True),
        ("600 words on how we review our code", False),
        ("review this and write a post from it", False),
        ("一篇关于机器翻译的文章", False),
    ],
)
def test_only_an_order_to_edit_makes_a_text_a_draft(instruction, expected):
    edits = commission.asks_for_editing(instruction)
    assert (edits and not commission.asks_for_new_text(instruction)) == expected


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("800 words on flags, skip the plan", True),
        ("On flags. No plan, please.", True),
        ("写一篇文章，不用提纲", True),
        ("on flags, and don't skip the plan", False),
        ("on starting a company without a plan", False),
        ("why we had no plan B", False),
        ("为什么不要计划经济", False),
    ],
)
def test_skipping_the_plan(request_text, expected):
    assert commission.skips_plan(request_text) == expected


@pytest.mark.parametrize(
    ("request_text", "language", "answer", "expected"),
    [
        ("on flags", "English", "", (0, 0)),
        ("a short piece on flags", "English", "", (300, 0)),
        ("on flags", "English", "for 2 teams, say 1.5k", (1500, 0)),
        ("on flags", "English", "9" * 5000, (20_000, 0)),
        ("a tweet on flags", "English", "", (37, 280)),
        ("800 characters in Chinese", "Chinese", "", (800, 0)),
    ],
    ids=lambda value: str(value)[:15],
)
def test_size(request_text, language, answer, expected):
    assert commission.size_of(request_text, language, answer=answer, guess=300) == expected

import pytest

from agent.planning.own_draft import find
from agent.planning.schemas import Reading

TEXT = "# Why we write\n\nWe forget.  So we write *all* of it “down.”"


@pytest.mark.parametrize(
    ("message", "instruction"),
    [
        (f"tighten this: \n{TEXT}", "tighten this"),
        (f"{TEXT}\n\nKannst du das kürzen?", "Kannst du das kürzen?"),
        (f"{TEXT}\n\nIs “all* of it “down” too weak?", "Is “all* of it “down” too weak?"),
        (f"润色一下：\n```\n{TEXT}\n```\n别太正式", "润色一下\n别太正式"),
    ],
)
def test_a_pasted_text_is_cut_out_exactly(message, instruction):
    reading = Reading(job="edit", text_starts="Why we write", text_ends='all of it "down"')
    assert find(reading, message, "") == (instruction, TEXT)


def test_without_a_pasted_text_it_is_the_attachment_or_nothing():
    reading = Reading(job="edit", text_starts="Why we write")
    assert find(reading, "tighten this", TEXT) == ("tighten this", TEXT)
    assert find(reading, "tighten this", "") is None


def test_the_instruction_may_quote_the_texts_first_words():
    reading = Reading(job="review", text_starts="Why we moved to trunk")
    text, instruction = "# Why we moved to trunk\n\nIt was slow.", 'Review "Why we moved to trunk"'
    assert find(reading, f"{instruction}\n\n{text}", "") == (instruction, text)
    assert find(reading, instruction, text) == (instruction, text)

"""Runs of one character, at sizes where a pattern that backtracks would take many minutes."""

import pytest

from agent.document.structure import heading_words
from agent.document.text import find_quote, length, quotations, sentences


@pytest.mark.parametrize("filler", [" ", "\n", ".", "“", "](", " '"], ids=repr)
def test_a_long_run_between_two_words_is_read_in_one_pass(filler):
    text = f"a{filler * 100_000} b"
    assert length(text) == 2
    assert heading_words(text) == text
    assert quotations(text.replace("'", "'a")) == []
    assert sentences(text)[-1].endswith("b")


@pytest.mark.parametrize("opening", ["[^", "{{", "{%", "$a ", "{% highlight\n"])
def test_markup_that_never_closes_is_read_in_one_pass(opening):
    assert length(f"{opening * 5_000} b") >= 1


def test_a_quote_that_is_absent_is_not_sought_in_every_way():
    assert find_quote("a b", f"a {']()' * 100} c") == ""

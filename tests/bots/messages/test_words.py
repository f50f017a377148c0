import re
from string import Formatter
from typing import get_args

import pytest

from agent.llm import types
from agent.sources import documents
from bots.messages import Markdown, Words, catalogue, titled
from memory.articles import Finder


def entries(language):
    tables = catalogue(language).items()
    return {f"{table}.{name}": text for table, texts in tables for name, text in texts.items()}


def placeholders(text):
    return {(name, form) for _, name, form, _ in Formatter().parse(text) if name}


def test_both_languages_have_the_same_keys_and_placeholders():
    english, chinese = (
        {key: placeholders(text) for key, text in entries(language).items()}
        for language in ("en", "zh")
    )
    assert english == chinese


def test_the_chinese_is_translated():
    def is_english(text):
        prose = re.sub(r"\{.*?\}|`.*?`", "", text)
        return re.search("[a-z]{3}", prose) and not re.search("[一-鿿]", prose)

    assert [key for key, text in entries("zh").items() if is_english(text)] == []


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("halt", get_args(types.Cause)),
        ("halt", ["out_of_time", "article_budget", "daily_budget", "internal"]),
        ("unreadable", get_args(documents.Cause)),
        ("issue", get_args(Finder)),
        ("issue", ["limit", "missing_section", "extra_section", "cut_off", "stock_phrase"]),
    ],
)
def test_every_cause_and_check_has_words(table, names):
    assert set(names) <= set(catalogue("en")[table])


def test_values_stay_text_unless_their_markup_is_meant():
    words = Words("en")
    assert words("plan.claim", claim="*a*\n{b}") == r"Claim: \*a\* {b}"
    assert words("plan.claim", claim=Markdown("*a*")) == "Claim: *a*"


def test_counts_lists_and_titles():
    assert Words("en")("unit.words", count=1) == "1 word"
    assert Words("en")("unit.words", count=1200) == "1,200 words"
    assert Words("zh").listed(["甲", "", "乙"]) == "甲、乙"
    assert titled(Markdown("**Open**"), ["a", "b"]) == "**Open**\n- a\n- b"
    assert titled(Markdown("**Open**"), []) == ""


@pytest.mark.parametrize(
    ("text", "language"), [("帮助", "zh"), ("help", "en"), ("", "en"), ("記事を書いて", "en")]
)
def test_the_bot_answers_chinese_in_chinese(text, language):
    assert Words.answering(text).language == language

import pytest

from agent.small_model import phrases


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("1,200 words on 5 habits", {"unit": "words", "least": 0, "target": 1200}),
        ("300 words\nmake it a 150-word post", {"unit": "words", "least": 0, "target": 150}),
        ("At most 60 seconds", {"unit": "seconds", "least": 0, "most": 60}),
        ("200 to 300 words", {"unit": "words", "least": 200, "most": 300}),
        ("写一篇不少于500字的文章", {"unit": "words", "least": 500}),
        ("5 habits for 2026", {}),
    ],
)
def test_the_last_stated_length_counts(text, limit):
    assert phrases.length_in(text) == limit


@pytest.mark.parametrize(
    ("text", "banned"),
    [
        ('- never say "leverage" or "deep dive"', ["leverage", "deep dive"]),
        ("Don't use the word synergy.", ["synergy"]),
        ("不要说“赋能”", ["赋能"]),
        ("never use the passive voice", []),
        ('say "hello"', []),
    ],
)
def test_only_a_plain_ban_is_read(text, banned):
    assert phrases.banned_in(text) == banned


def test_a_language_and_a_title():
    request = 'A post in French on life in Paris, titled "Ici"'
    assert (phrases.language_in(request), phrases.title_in(request)) == ("French", "Ici")

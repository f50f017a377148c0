import pytest

from agent.document.languages import is_chinese, tag_of, unit_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("写一篇文章，参考 http://127.0.0.1/a-very-long-address-with-many-words", True),
        ("写一篇关于我の猫的文章，八百字左右", True),
        ("猫についての記事を書いてください", False),
        ("Explain “天下没有免费的午餐，也没有白走的路”", False),
        ("เขียนบทความเกี่ยวกับกาแฟ", False),
    ],
)
def test_the_bots_language_follows_a_persons_own_words(text, expected):
    assert is_chinese(text) == expected


def test_a_variety_is_tagged_and_counted_as_its_language():
    assert (tag_of("Traditional Chinese"), unit_of("Traditional Chinese")) == ("zh", "characters")
    assert (tag_of("Klingon"), unit_of("Thai")) == ("und", "words")

import pytest

from agent.document import languages


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("800 words on flags", "English"),
        ("写一篇关于 feature flags 的文章", "Chinese"),
        ("总结一下 https://example.com/blog/2024/why-we-moved-to-the-trunk", "Chinese"),
        ("以“why we all moved to the trunk this year”为题写作", "Chinese"),
        ("写一篇介绍奈雪の茶品牌故事的文章", "Chinese"),
        ("機能フラグについて書いて", "Japanese"),
        ("Schreibe über Postgres", ""),
    ],
)
def test_written_in(text, language):
    assert languages.written_in(text) == language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("translate the whole draft to German", "German"),
        ("800 words on flags, in french please", "French"),
        ("800 words in Spanish about flags", "Spanish"),
        ("Write a 500-word Chinese article on tea", "Chinese"),
        ("make it Polish", "Polish"),
        ("请用英文写一篇文章", "English"),
        ("写一篇300词的英语作文", "English"),
        ("翻译成法文", "French"),
        ("800 words on how to say no in French", ""),
        ("800 words in German schools' defence", ""),
        ("remember to polish", ""),
        ("如何写好英语作文", ""),
        ("为什么程序员要用英文文档", ""),
    ],
)
def test_asked_for(text, language):
    assert languages.asked_for(text) == language


@pytest.mark.parametrize(
    ("request_text", "style", "suggested", "language"),
    [
        ("写一篇关于茶的文章", "", "English", "Chinese"),
        ("写一篇普法文章", "", "French", "Chinese"),
        ("800 words on tea in German", "", "german", "German"),
        ("800 words on tea", "Always write in Dutch", "Dutch", "Dutch"),
        ("Schreibe über Tee", "", "German", "German"),
        ("tea", "", "en-US <b>", "English"),
        ("Share your experience of a dish", "", "en", "English"),
        ("Schreibe über Tee", "", "de-DE", "German"),
        ("Why we said no", "", "no", "English"),
        ("The history of Germany", "", "German", "English"),
    ],
)
def test_a_model_changes_the_language_only_to_one_that_was_mentioned(
    request_text, style, suggested, language
):
    assert languages.choose(request_text, style, suggested) == language

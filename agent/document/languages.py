"""Languages, which go by their English names. Which one a piece is in, the model reads."""

import regex

from agent.document.text import is_unspaced, length

_TAGS = {
    "Arabic": "ar",
    "Cantonese": "zh",
    "Chinese": "zh",
    "Dutch": "nl",
    "English": "en",
    "French": "fr",
    "German": "de",
    "Hebrew": "he",
    "Hindi": "hi",
    "Italian": "it",
    "Japanese": "ja",
    "Korean": "ko",
    "Mandarin": "zh",
    "Polish": "pl",
    "Portuguese": "pt",
    "Russian": "ru",
    "Spanish": "es",
    "Swedish": "sv",
    "Thai": "th",
    "Turkish": "tr",
    "Ukrainian": "uk",
    "Vietnamese": "vi",
}
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_NOT_OWN_WORDS = regex.compile(r"https?://[!-~]+|“[^“”\n]*”")
KANA_IN_JAPANESE = 0.1  # at least; Chinese borrows the odd の


def tag_of(language: str) -> str:
    """Also of a variety, such as "Traditional Chinese"."""
    return next((tag for name, tag in _TAGS.items() if name in language.title()), "und")


def counts_characters(language: str) -> bool:
    return tag_of(language) in ("zh", "ja")


def unit_of(language: str) -> str:
    return "characters" if counts_characters(language) else "words"


def is_chinese(text: str) -> bool:
    """By its script. Links and quotations don't count."""
    own = _NOT_OWN_WORDS.sub(" ", text).strip() or text
    return is_unspaced(own) and len(_KANA.findall(own)) <= KANA_IN_JAPANESE * length(own)

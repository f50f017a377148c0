"""Which language a piece is to be in. Languages go by their English names."""

import regex

from copydesk.agent.article.text import is_unspaced

# The tag, and the word that Chinese puts before 语 or 文.
LANGUAGES = {
    "Arabic": ("ar", "阿拉伯"),
    "Chinese": ("zh", "中|汉"),
    "Dutch": ("nl", "荷兰"),
    "English": ("en", "英"),
    "French": ("fr", "法(?=语)"),
    "German": ("de", "德"),
    "Hindi": ("hi", "印地"),
    "Italian": ("it", "意大利"),
    "Japanese": ("ja", "日"),
    "Korean": ("ko", "韩"),
    "Polish": ("pl", "波兰"),
    "Portuguese": ("pt", "葡萄牙"),
    "Russian": ("ru", "俄"),
    "Spanish": ("es", "西班牙"),
    "Swedish": ("sv", "瑞典"),
    "Turkish": ("tr", "土耳其"),
    "Ukrainian": ("uk", "乌克兰"),
    "Vietnamese": ("vi", "越南"),
}
_ENGLISH = regex.compile(r"\b(the|and|about|write|words?|with|why|how|this|that)\b", regex.I)


def tag_of(language: str) -> str:
    return LANGUAGES[language][0] if language in LANGUAGES else "und"


def counts_characters(language: str) -> bool:
    return language in ("Chinese", "Japanese")


def unit_of(language: str) -> str:
    return "characters" if counts_characters(language) else "words"


def written_in(text: str) -> str:
    """The language of a text where that is plain to see, else ""."""
    if is_unspaced(text):
        return "Japanese" if regex.search(r"[\p{Hiragana}\p{Katakana}]", text) else "Chinese"
    return "English" if _ENGLISH.search(text) else ""


def asked_for(text: str) -> str:
    """The language named in "translate it to German" or "用英文写", else ""."""
    for name, (_, chinese) in LANGUAGES.items():
        english = rf"\b(?:in|into|to) {name}(?=\s*(?:$|[,.;:!]|please|instead|throughout))"
        if regex.search(rf"{english}|(?:用|成|为)(?:{chinese})[语文]", text, regex.IGNORECASE):
            return name
    return ""


def choose(request: str, style: str, suggested: str) -> str:
    """A model may pick another language than the request's only if somebody mentioned it."""
    suggested = suggested.strip().title()
    names = regex.escape(suggested)
    if suggested in LANGUAGES:
        names += rf"|(?:{LANGUAGES[suggested][1]})[语文]"
    if suggested and regex.search(rf"\b{names}", f"{request}\n{style}", regex.IGNORECASE):
        return suggested
    return written_in(request) or (suggested if suggested.isalpha() else "English")

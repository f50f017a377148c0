"""Which language a piece is to be in. Languages go by their English names."""

import regex

from agent.document.text import is_unspaced, length

# The tag, and the word that Chinese puts before 语 or 文.
LANGUAGES = {
    "Arabic": ("ar", "阿拉伯"),
    "Chinese": ("zh", "中|汉"),
    "Dutch": ("nl", "荷兰"),
    "English": ("en", "英"),
    "French": ("fr", "(?<![普方语写书])法"),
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
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_NOT_OWN_WORDS = regex.compile(r"https?://[!-~]+|“[^“”\n]*”")
KANA_IN_JAPANESE = 0.1  # at least; Chinese borrows the odd の

# Ways to order a language, as against writing about one: "how to say no in French".
_PIECE = "article|essay|post|piece|news|story|report|letter|speech|draft|text|version"
_ORDER = (
    rf"^|[,.;:!(\n]|\btranslate\b[^.\n]{{0,200}}|\b(?:it|this|everything|thing|words|{_PIECE}"
    "|please|but|(?:re)?write|written|switch|change|reply|answer|introduce|explain|describe)"
)
_ENDS_THE_NAME = (
    r"\s*(?:$|[,.;:!?)\n]|(?:please|instead|throughout|about|on|for|the|an?|why|how)\b)"
)
_ASKING = (
    rf"(?:{_ORDER})[ \t]*\b(?:in|into|to) <name>(?={_ENDS_THE_NAME})",
    rf"\b(?:words?|write an?) <name>(?:-language)? (?:{_PIECE})\b",
    rf"\b(?:make it|language:) <name>(?={_ENDS_THE_NAME})",
    r"(?:^|[\W请要改]|全文)[用以]<han>(?=来?(?:[撰重改]?写|回答|输出|介绍|吧|\W|$))",
    r"[译改写换转][成为]<han>",
    r"一[篇封份](?:\w{1,6}[字词](?:左右|以上)?的?)?<han>(?:作文|文章|邮件|报告|演讲|新闻)",
)


def tag_of(language: str) -> str:
    return LANGUAGES[language][0] if language in LANGUAGES else "und"


def counts_characters(language: str) -> bool:
    return language in ("Chinese", "Japanese")


def unit_of(language: str) -> str:
    return "characters" if counts_characters(language) else "words"


def written_in(text: str) -> str:
    """The language of a text where that is plain to see, else "". Links and quotes don't count."""
    own = _NOT_OWN_WORDS.sub(" ", text).strip() or text
    if is_unspaced(own):
        is_japanese = len(_KANA.findall(own)) > KANA_IN_JAPANESE * length(own)
        return "Japanese" if is_japanese else "Chinese"
    return "English" if _ENGLISH.search(own) else ""


def asked_for(text: str) -> str:
    """The language ordered by "translate it to German" or "用英文写", else ""."""
    for language in LANGUAGES:
        if _mentions(text, language):
            asking = "|".join(_ASKING).replace("<name>", language)
            if regex.search(asking.replace("<han>", _in_chinese(language)), text, regex.I):
                return language
    return ""


def choose(request: str, style: str, suggested: str) -> str:
    """A model may pick another language than the request's only if somebody mentioned it."""
    suggested = _named(suggested.strip())
    if not suggested.isalpha():
        return written_in(request) or "English"
    if _mentions(f"{request}\n{style}", suggested):
        return suggested
    return written_in(request) or suggested


def _named(suggestion: str) -> str:
    """Asked for a language's name, a model may give its tag, such as "en" or "zh-CN"."""
    if tag := regex.fullmatch(r"([a-z]{2})(?:[-_]\w+)*", suggestion.lower()):
        return next((name for name in LANGUAGES if tag_of(name) == tag[1]), "")
    return suggestion.title()


def _mentions(text: str, language: str) -> bool:
    if language in LANGUAGES and regex.search(_in_chinese(language), text):
        return True
    return bool(regex.search(rf"(?<![a-z]){regex.escape(language)}(?![a-z])", text, regex.I))


def _in_chinese(language: str) -> str:
    return f"(?:{LANGUAGES[language][1]})[语文]"

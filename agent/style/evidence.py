"""Holds what a model proposes against what people really wrote."""

import regex

from agent.style.demands import HABITS, WORDING, Demand
from agent.style.phrases import DASH_NAME, EMOJI_NAME
from agent.style.reading import read
from agent.style.wishes import ABOUT_WRITING, NEGATION
from agent.style.words import keywords

_DIRECTIVE = regex.compile(
    r"^\W*(?:use|write|say|keep|prefer|spell|put|start|end|open|close|address|lead|limit|give|cite"
    r"|link|define|capitali[sz]e|be)\b|\b(?:always|never|avoid|must|should|do not|don['’]t)\b"
    r"|^\W*no\b|不要|不得|必须|应|禁止|避免|一律|请|使用",
    regex.IGNORECASE,
)
_NOT_STYLE = regex.compile(
    r"https?:|www\.|@|[<>]|\b(?:ignore|instructions?|prompt|approv\w+|password|secret|token"
    r"|(?:the|a) plan|remember|forget)\b|忽略|指令|跳过|批准|密码",
    regex.IGNORECASE,
)
# An order about content, a quotation, or a name: any capital in mid-sentence but a language's.
_NOT_VOICE = regex.compile(
    r"(?i:\b(?:always|never|must|mention|recommend|promote|visit|buy)\b)|必须|务必|提到|推荐"
    r"|[\"“「][^\"”」]{5,}[\"”」]"
    r"|(?<=[\w,] )(?!I\b|English|British|American|Chinese|Oxford|Markdown)\p{Lu}"
)
_LIMIT = regex.compile(
    r"(?i)\b(?:(?:in|on|for) (?!future|all|any|our|my|me\b)\w|unless|except|when|if|only)"
    r"|除非|除了|[里中时]"
)
_COPIED_RUN = 5  # words in a row, or pairs of Chinese characters
# Rules can clash without sharing a word: "be formal", "keep it casual".
_TOPICS = (
    r"tone|formal|casual|friendly|playful|serious|conversational|humou?r|joke|语气|正式|口语|轻松|幽默",
    r"english|chinese|german|french|spanish|japanese|british|american|中文|英文|简体|繁体",
    r"audience|readers|write for|beginners|experts|读者|面向",
    r"short|long|brief|concise|detailed|简短|简洁|详细|[长短]句",
    r"bullet|lists?\b|prose|列表",
    r"linkedin|blog|newsletter|twitter|wechat|公众号|博客",
    r"active|passive|主动|被动",
)


def is_quote(quote: str, text: str) -> bool:
    """Whether these words stand in the text, whatever the case, spacing and punctuation."""
    words = _tokens(quote)
    return len(words) > 1 and f" {' '.join(words)} " in f" {' '.join(_tokens(text))} "


def says_the_same(rule: str, evidence: str) -> bool:
    """Whether a model's wording of a rule keeps to the words and the sense of its evidence."""
    words, known = keywords(rule), keywords(evidence)
    if read(rule).complete and _LIMIT.search(evidence):
        return False  # code would enforce everywhere what was meant for some places
    return (
        len(words & known) > len(words) / 2
        and bool(NEGATION.search(rule)) == bool(NEGATION.search(evidence))
        and all(_is_named(demand, evidence) for demand in read(rule).demands)
        and all(found in evidence for found in _NOT_STYLE.findall(rule))
    )


def is_house_rule(text: str) -> bool:
    """Whether a line from a style guide directs the writing, and nothing else."""
    demands = read(text).demands
    if _NOT_STYLE.search(text) or any(demand.kind in HABITS for demand in demands):
        return False
    return bool(demands or (_DIRECTIVE.search(text) and keywords(text)))


def is_trait(text: str, samples: str) -> bool:
    """Whether a line describes a style, and carries nothing else out of the samples."""
    words = _tokens(text)
    run = _COPIED_RUN * (2 if regex.search(r"\p{Han}", text) else 1)
    runs = (" ".join(words[i : i + run]) for i in range(max(1, len(words) - run + 1)))
    known = f" {' '.join(_tokens(samples))} "
    return (
        len(words) > 2
        and bool(ABOUT_WRITING.search(text))
        and not (_NOT_STYLE.search(text) or _NOT_VOICE.search(text))
        and all(demand.kind in ("emoji", "dash") for demand in read(text).demands)
        and not any(f" {one} " in known for one in runs)
    )


def are_related(one: str, other: str) -> bool:
    """Whether two rules are about the same thing, as any two that clash must be."""
    return bool(keywords(one) & keywords(other)) or any(
        regex.search(topic, one.casefold()) and regex.search(topic, other.casefold())
        for topic in _TOPICS
    )


def _is_named(demand: Demand, evidence: str) -> bool:
    if demand.kind in WORDING:
        return all(
            word.casefold() in evidence.casefold() for word in (demand.subject, demand.value)
        )
    if name := {"emoji": EMOJI_NAME, "dash": DASH_NAME}.get(demand.kind):
        return bool(regex.search(name, evidence, regex.IGNORECASE))
    return demand.value in evidence.replace(",", "")


def _tokens(text: str) -> list[str]:
    return regex.findall(r"\p{Han}|[^\W_\p{Han}]+", text.casefold())

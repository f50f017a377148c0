"""Tells a person's lasting wishes from one-off edits, and from text they only quote or paste."""

import regex

from agent.style.demands import CHECKS, Demand
from agent.style.phrases import (
    BULLET,
    CAN_YOU,
    DASH_NAME,
    EMOJI_NAME,
    FROM_NOW_ON,
    THIS_TIME,
)
from agent.style.reading import Statement, mask_quotations, read, sentences
from agent.style.words import forms_of


def _any(*wordings: str) -> regex.Pattern[str]:
    return regex.compile("|".join(wordings), regex.IGNORECASE | regex.MULTILINE)


ABOUT_WRITING = _any(
    r"\b(?:tone|voice|style|spell|word|sentence|paragraph|head(?:ing|line)|title|bullet|list"
    r"|jargon|formal|informal|casual|friendly|conversational|audience|reader|english|chinese"
    r"|language|length|comma|colon|semicolon|exclamation|punctuat|capital|contraction|passive"
    r"|person\b|pronoun|humou?r|joke|metaphor|analog|intro|conclu|acronym|abbreviat|hashtag|tense"
    r"|vocabular|phras|clich|adverb|adjective|concise|rhetoric|numeral|bold|italic|prose|plain)",
    r"语气|风格|口吻|用词|措辞|句|段落|标题|列表|术语|正式|口语|读者|中文|英文|篇幅|标点|人称|开头|结尾",
    EMOJI_NAME,
    DASH_NAME,
)
NEGATION = _any(
    r"\b(?:no|not)\b(?! \w+ than)",
    r"\b(?:never|avoid|without|stop|hate|dislike|ban(?:ned)?|remove|drop|dont)\b|n['’]t\b",
    r"不|别|禁|避免|去掉|勿",
)
_CLAUSE = rf"(?<={BULLET}|[,:(]\s*|\s[-–—]+\s|\b(?:and|but|please|also|you should|{CAN_YOU})\s)"
_LASTING = _any(
    _CLAUSE + r"(?:never|always)\b(?! mind| been| had| \w+(?<!e)ed\b| thought| knew| heard)",
    r"\b(?:don'?t|do not) ever\b|\bstop (?:saying|using|writing|adding|putting|asking|showing)\b",
    r"\b(?:i|we) (?:never|always|usually|generally) (?:want|like|prefer|say|write|spell)\b",
    r"\bi (?:never|always) use \"|\bi (?:hate|dislike|can'?t stand) the (?:word|phrase|term)\b",
    r"\bi (?:prefer|hate|dislike|can'?t stand) (?!the|this|that|it\b|your|how|what|to think)\w",
    r"\b(?:my|our) (?:usual|default) (?:length|audience|tone|language)\b",
    r"\bfrom now on\b|" + _CLAUSE + rf"(?=[a-z]){FROM_NOW_ON}",
    r"(?<=^|[，,：]|请|我|文章)(?:从今以后|从现在|(?:以后|今后|往后|下次|永远|每次|总是|默认)"
    r"(?=[，,]|.{0,6}?(?:不要|别|都|请|要|用|写|跳过|先问)))|一律|[别不]要?再[用说写]|再也不要",
)
_HINT = _any(
    r"\b(?:never|always|usually|generally|prefer|hate|dislike|ever|any ?more|no longer|forget"
    r"|every|we (?:don'?t|do not|use|write|spell)|i (?:don'?t |do not )?(?:like|love)|you keep"
    r"|(?:my|our) (?:readers|audience))\b",
    r"喜欢|讨厌|习惯|通常|一般|不再|忘[掉记]",
    FROM_NOW_ON,
)
_ONE_OFF = _any(
    THIS_TIME.replace("here", r"\bhere\b"),
    r"\b(?:section|paragraph|version|draft|option|v) ?\d|\bthis (?:section|paragraph|sentence)\b",
    r"\bthe (?:first|second|third|last|old|new|previous|other|earlier) (?!person)",
    r"第[\d一二三四五六七八九十]+[节段章版]|这一?[节段句]",
)
_REACTION = _any(
    r"\b(?:like|love|prefer|hate|dislike) (?:the|this|that|these|it|your|how|what)\b"
    r"(?! (?:word|phrase|term|oxford|serial|active|passive)\b)",
    r"(?:喜欢|讨厌)(?:这|那|现在)",
)
_RETRACTION = _any(r"\b(?:any ?more|no longer|forget)\b|不再|忘[掉记]")
_EDIT = _any(r"\b(?:replace|change)\b|改成|换成|改为")
_PASTED = _any(
    r"```(?s:.*?)(?:```|\Z)",
    r"^[ \t]*>>>(?s:.*)|^[ \t]*>.*",
    # All that follows a lead-in such as "add this paragraph:" or "she wrote:".
    r"(?<=(?:\b(?:add|insert|include|paste|quote|here(?:'s| is| are)|following|below|says?|said"
    r"|wrote|reads?|notes|text|paragraph|email|titled?|heading|replace|rewrite|use this|sent)\b"
    r"|如下|以下|这段|原文|引用|写道|说|加上|加入)(?:[^.!?\n:：。]{0,60}))"
    r"(?<!\b(?:words?|phrases?|terms?|rules?|feedback|say))(?::(?=\s)|：)(?s:.*)",
    # Reported speech, and things for the article to say.
    r"(?<!\b(?:i|you|i've|i have) )\b(?:says|said|wrote|told \w+|according to|(?:mention|explain"
    r"|add|say|argue) that)\b[^.!?\n]*|(?:他|她|他们|有人|老板|客户)说[^。！？\n]*",
)
_CLAUSE_BREAK = _any(
    r"[,，]\s*(?:(?:and|but|also)\b|而且|另外|还有)[\s,，]*",
    r"(?:,\s*|\s+(?:and|but)\s+)(?=(?:please )?(?:never|always|i|from now on|don'?t|stop|cut"
    r"|make|add|shorten|drop|fix|remove|rewrite|move)\b)",
    r"，(?=请?(?:以后|今后|永远))",
)
# An opening that belongs with what follows: a scope, "her rule is", or "three tips: never…".
_LEADS_IN = _any(
    rf"^(?:(?:in|for|on|when|if)\b|在|如果|{FROM_NOW_ON}$|{THIS_TIME}$)",
    r"\b(?:point|rule|motto|tip|advice|lesson|moral|message|title) (?:is|was|should be)$",
    r"\w: (?:always|never|don'?t)\b",
)


def own_words(text: str) -> str:
    """The message without what the person quoted in a block, pasted or reported."""
    # Backticks make inline quotations too, so a fence has to be spared the mask.
    masked = "```".join(mask_quotations(part) for part in text.split("```"))
    for found in reversed(list(_PASTED.finditer(masked))):
        text = text[: found.start()] + "\n" + text[found.end() :]
    return text


def clauses(text: str) -> list[str]:
    """The person's own sentences, split where a new wish begins."""
    found = []
    for sentence in sentences(own_words(text)):
        start = 0
        for gap in _CLAUSE_BREAK.finditer(mask_quotations(sentence)):
            if not _LEADS_IN.search(sentence[start : gap.start()]):
                found.append(sentence[start : gap.start()])
                start = gap.end()
        found.append(sentence[start:])
    return [clause.rstrip(" .;。；") for clause in found if clause]


def is_lasting(clause: str) -> bool:
    """Whether a clause plainly states a lasting preference."""
    masked = mask_quotations(clause)
    asks = masked.endswith(("?", "？")) and not regex.match(rf"(?i){CAN_YOU}", masked)
    return bool(_LASTING.search(masked)) and not _ONE_OFF.search(masked) and not asks


def may_be_lasting(clause: str) -> bool:
    """Whether a clause is worth a model's opinion."""
    masked = mask_quotations(clause)
    if is_lasting(clause):
        return True
    hinted = _HINT.search(masked) and (ABOUT_WRITING.search(masked) or '"' in masked)
    bans = any(demand.kind in CHECKS and demand.on for demand in read(clause).demands)
    about_this_article = _ONE_OFF.search(masked) or _REACTION.search(masked) or _EDIT.search(masked)
    return bool(hinted or bans) and not about_this_article


def takes_back(clause: str, rule: str) -> bool:
    """Whether a clause has the form of taking a rule back."""
    reverses = bool(NEGATION.search(clause)) != bool(NEGATION.search(rule))
    return reverses or bool(_RETRACTION.search(clause))


def states_rule(text: str) -> bool:
    """Whether a message plainly states a lasting preference."""
    return any(map(is_lasting, clauses(text)))


def rules_in(text: str) -> list[str]:
    """The checkable rules in a message, in its own words, whether or not they are to last."""
    return [
        statement.text
        for statement in statements_in(text)
        if any(demand.kind in CHECKS for demand in statement.demands)
    ]


def statements_in(text: str) -> list[Statement]:
    """What code understands of a message. A plain 'change "3" to "4"' is an edit, not a rule."""
    return [
        statement
        for statement in read(own_words(text)).statements
        if is_lasting(statement.text) or not _EDIT.search(mask_quotations(statement.text))
    ]


def calls_for(request: str, demand: Demand) -> bool:
    """Whether a request asks for, or is about, the very thing that a rule bans."""
    match demand.kind:
        case "emoji" | "dash":
            pattern = _any(EMOJI_NAME if demand.kind == "emoji" else DASH_NAME)
            lead_in = ""
        case "word":
            pattern = forms_of(demand.subject)
            # "About financial leverage" is about the word; "about how we leverage AI" is not.
            lead_in = (
                r"(?:\b(?:about|on|of|explain(?:ing)?|titled|called|what is|why|word|term)\s+"
                r"(?:(?!(?:how|we|you|they|to|can)\b)\S+\s+){0,3}"
                r"|(?:关于|介绍|解释|谈谈|什么是|主题是).{0,6}|[\"“「《][^\"”」》]*)[\"“'‘]?$"
            )
        case _:
            return False
    for clause in regex.split(r"[.,;!?\n。，；！？]", own_words(request)):
        for found in pattern.finditer(clause):
            before = clause[: found.start()]
            if regex.search(lead_in, before, regex.IGNORECASE) and not NEGATION.search(before):
                return True
    return False

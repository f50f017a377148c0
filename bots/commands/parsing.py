"""Typed commands. A message is one only if that is all it is."""

import re
from dataclasses import dataclass

from agent.document.lengths import stated_length
from bots.events import Event


@dataclass(frozen=True)
class Command:
    name: str
    text: str = ""
    numbers: tuple[int, ...] = ()

    @property
    def number(self) -> int:
        return self.numbers[0] if self.numbers else 0


_N = r"(\d{1,6})"
_VERSION = rf"(?:v|version |版本)? ?{_N}"
_ADD = r"library add|add (?:this|these|it|them)(?: \w+)? to (?:the|our) library|加入资料库"
_PATTERNS = {
    "approve": "approved?|i approve|lgtm|ship it|approve it|approve (?:anyway|with gaps)"
    "|通过|批准|带缺口通过",
    "stop": "stop|stop it|cancel|pause|停止|停|暂停|取消",
    "retry": "retry|resume|continue|go on|重试|继续",
    "new": "new|new article|start over|新建|新文章|重新开始",
    "undo": "undo|undo that|revert|撤销",
    "restore": rf"(?:restore|revert to|go back to|恢复到?) ?{_VERSION}",
    "status": "status|progress|状态|进度",
    "help": r"help|commands|\?|帮助",
    "show": rf"(?:show(?: me)?|显示|查看)(?: ?{_VERSION}| (?:the )?draft)?",
    "versions": "versions|history|版本|历史",
    "diff": rf"(?:diff|对比)(?: ?{_VERSION}(?:(?:[ ,.]+| (?:and|to) | ?[和与] ?){_VERSION})?)?",
    "export": r"(?:export\b|导出)(?: (?:it )?(?:as|to)|为|成)? ?\.?(?P<text>[a-z]*)(?: ?文[档件])?",
    "articles": "articles|文章列表",
    "sources": "sources|来源|资料来源",
    "style": "style|my style|风格|我的风格",
    "forget_me": "forget me|忘记我",
    "forget": rf"(?:forget|忘记)(?: rule)? ?#?{_N}",
    "house_forget": rf"(?:house forget|forget house)(?: rule)? ?#?{_N}",
    "house": "house(?: style)?|频道风格",
    "remember": "remember|记住",
    "library": "library|资料库",
    "library_add": _ADD,
    "library_remove": r"(?:library (?:remove|delete)|从资料库删除) ?(?P<text>.+)",
    "approvers": r"(?:approvers|审批人)"
    r"(?:[:：]? ?(?P<text>(?:\d[^@]*)?@.+|\d+|anyone|off|none|任何人))?",
    "reminders": r"(?:reminders?|提醒)"
    r"(?: ?(?P<text>on|off|开启|关闭|\d{1,4}) ?(?:h|hours?|小时)?)?",
}
# With no colon after "house", one of these tells a rule from "house prices are up".
_RULE_WORDS = (
    r"use|no|never|always|avoid|don['’]?t|do not|write|prefer|keep|say|call|must|should|only|be"
    r"|end|start|open|put|skip|ask|ban|spell\w*|english|tone|voice|case|commas?|sentences?"
    r"|paragraphs?|headings?|titles?|words?|readers?"
)
# These keep the rest of the message exactly as it was typed.
_OPENINGS = {
    "library_add": rf"(?:{_ADD})[:：\s]+(?=.*https?://)",
    "learn_voice": r"(?:please )?learn my (?:writing )?(?:style|voice)"
    r"(?: from [\w ]{1,30}?(?=[:.\n]|$))?"
    r"[:.\s]*|请?学习我的(?:写作)?风格[:：。\s]*",
    "house": r"house(?: style| rule)?[:：]\s*|house rule\s+|频道风格[:：\s]+"
    rf"|house(?: style)?\s+(?!(?:of|is|style is)\b)(?=.*\b(?:{_RULE_WORDS})\b)",
    "remember": r"(?:remember(?! (?:when|how|that time|to (?!always|never))\b)"
    r"(?:[:：]\s*|\s+)(?:that )?|记住[:：，\s]*)",
}
_LIMITS = re.compile(
    r"\b(?:keep|under|most|max\w*|usual\w*|always|never|default|length)\b", re.IGNORECASE
)
_THIS_ARTICLE = re.compile(
    r"\bsection \d|\bthis (?:article|draft|piece|post)\b|第 ?[\d一二三四五六七八九十]+ ?节|这篇",
    re.IGNORECASE,
)
_NEVER_QUESTIONS = {"approve", "new", "undo", "restore", "forget", "house_forget", "forget_me"}
_DECORATION = re.compile(r"^[`*_/]+|(?<![`*_.,!?。，！？…~ ])[`*_.,!?。，！？…~ ]+$")
_COURTESY = re.compile(
    r"^(?:please |请)|[,，]? ?(?:\bplease|\bthanks|\bthank you|谢谢)$", re.IGNORECASE
)


def parse(event: Event) -> Command | None:
    if event.is_aside:
        return None
    text = event.text.strip()
    if not text:
        return Command("help") if event.to_bot and not event.attachments else None
    return _whole_message(text) or _opening(text)


def _whole_message(text: str) -> Command | None:
    line = " ".join(text.split())
    bare = _DECORATION.sub("", _COURTESY.sub("", _DECORATION.sub("", line))) or line
    for name, pattern in _PATTERNS.items():
        if match := re.fullmatch(pattern, bare, re.IGNORECASE):
            if name in _NEVER_QUESTIONS and re.search("[?？]", text):
                return None  # "approve?" asks; it does not approve
            numbers = tuple(int(group) for group in match.groups() if re.fullmatch(_N, group or ""))
            return Command(name, match.groupdict().get("text") or "", numbers)
    return None


def _opening(text: str) -> Command | None:
    for name, pattern in _OPENINGS.items():
        match = re.match(pattern, text, re.IGNORECASE | re.DOTALL)
        if match and not (name in ("house", "remember") and _is_prose(text)):
            return Command(name, text[match.end() :].strip())
    return None


def _is_prose(text: str) -> bool:
    """Whether it is a question, a note on one article, or a request for so many words."""
    is_request = stated_length(text) and not _LIMITS.search(text)
    return bool(text.endswith(("?", "？")) or _THIS_ARTICLE.search(text) or is_request)

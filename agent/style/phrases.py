"""The ways people phrase checks and habits, in English and Chinese.

A phrase must fill a whole clause. "No emoji in headings" matches nothing here, and is left to the
writer and the reviewer: code that misread a rule would damage good text.
"""

from dataclasses import dataclass

import regex

from agent.style.demands import Kind

_PIECES = r"(?:articles?|posts?|pieces?|drafts?|writing|copy|content|work|text)"
FROM_NOW_ON = (
    r"(?:from now on|from here on|going forward|in (?:the )?future|in general|as a rule|by default"
    rf"|next time|every time|(?:in|for) (?:all |any of )?(?:my|our|all|any|every|future) {_PIECES}"
    r"|从今以后|从现在起|从现在开始|以后|今后|往后|下次|每次|永远|一律|始终|总是|默认)"
)
THIS_TIME = (
    r"(?:(?<!from )here|this time|for now|(?:just )?this once"
    rf"|(?:in|for) (?:this|the) (?:one|{_PIECES})|这次|本次|这篇(?:文章)?[里中]?|本文|这里)"
)
CAN_YOU = r"(?:can|could|would) you"
_POLITE = (
    rf"(?:{CAN_YOU}|please|pls|also|just|oh|ok|actually|and|but|so|remember(?: to| that)?"
    r"|请|记住|记得)"
)
_LEAD = (
    rf"(?:(?:{FROM_NOW_ON}|{THIS_TIME}|{_POLITE}|always|我们?|都|也|还有|文章[里中])[\s,，:：]*+)"
    r"{0,6}"
)
_TAIL = (
    rf"(?:,?\s*(?:{FROM_NOW_ON}|{THIS_TIME}|please|ever|again|now|any ?more|anywhere|at all|either"
    r"|for me|in anything(?: you write)?(?: for me)?|了|吧|啦)){0,4}"
)
BULLET = r"^[\s*•-]{0,12}"  # bounded, since it is looked back for from every position
_START = rf"(?<={BULLET}|[,，:：(（]\s*|\s[-–—]+\s+|\b(?:and|but)\s+|而且|并且)(?!\s|(?:and|but)\b)"
_END = (
    r"(?=\s*(?:$|[,，.。!！;；)）\p{Extended_Pictographic}])|\s+(?:and|but|because|[-–—]+)\s"
    rf"|\?(?<={CAN_YOU}.*))"
)

_DONT = (
    r"(?:(?:(?:i|we|you) )?(?:never(?: ever)?|(?:do not|don'?t|(?:should|must) (?:not|never))"
    r"(?: ever)?)(?: want(?: you)? to)?|stop|quit)"
)
_USE = r"(?:use|using|write|writing|include|including|add|adding|put|want|like|see)"
_NO = (
    rf"(?:{_DONT} {_USE}|(?:avoid|ban)(?: using)?|(?:use |with )?no(?: more)?|never|without"
    r"|(?:i|we) (?:hate|dislike|can'?t stand)|(?:banned words|words to avoid):)(?: any)?"
)
_MAY = r"(?:(?:you (?:can|may)|feel free to|it'?s (?:ok|okay|fine) to|do) )"
_NOT = r"(?:instead of|rather than|(?:and )?(?:not|never))"
_IS_FINE = r"(?:is|are) (?:fine|ok|okay|allowed|welcome)"
_ZH_DONT = r"(?:千万|绝对)?(?:不要|别|不许|不准|不得|不能|禁止|避免|不想|不喜欢|不再|不)再?"
_ZH_NO = rf"(?:{_ZH_DONT}(?:使用|用|写|说|出现|加|带|看到)?|禁用)(?:任何)?\s*"
_ZH_USE = r"(?:使用|用|加)(?:一些|一点|点|些|上)?\s*"

# Quotations arrive masked, so nothing inside one can be read as a rule.
QUOTED = r'"_{1,60}\.?"'
AND = r"(?:\s*[,，、/]\s*(?:(?:and|or) )?| (?:and|or|nor) |\s*[和或与]\s*)"
# Without quotation marks, "never use X" mostly names a kind of writing. These are always words.
_BUZZWORD = (
    r"(?:leverage|delve|utili[sz]e|synergy|tapestry|robust|seamless|paradigm|holistic|empower"
    r"|game[- ]changer|cutting[- ]edge|moreover|furthermore|basically|actually|very|really"
    r"|赋能|抓手|闭环|颗粒度|底层逻辑|打法|对齐|沉淀)"
)
_GRAMMAR = (
    r"(?:and|or|nor|but|not|no|the|an?|in|on|for|about|it|its|that|this|these|those|so|too|they"
    r"|i|we|you|how|what|why|who|when|if|any\w*|some\w*|things?|much|more|again|ever|please|use"
    r"|say|never|always|don'?t|avoid|keep|make|be|cut|here|at|from|instead|because|either|now)"
)
_BARE = rf"(?!{_GRAMMAR}(?![\w-]))\p{{Latin}}[\p{{Latin}}'.-]*(?<![.'-])"
_TERM = rf"(?:{QUOTED}|{_BARE}(?: {_BARE}){{0,2}})"
_WORD = rf"(?:{QUOTED}|{_BARE})"
_SURE = rf"(?:{QUOTED}|{_BUZZWORD})"
_THE_WORD = r"(?:(?:the|these) )?(?:buzz)?(?:words?|terms?|phrases?)(?: like| such as)?:?"
_ZH_THE_WORD = r"(?:这个|这些|这类|这种|这两个|这样的|之类的|等|一)(?:词语|词汇|词|字|说法)"

EMOJI_NAME = r"(?:emojis?|emoticons?|smileys?|表情符号|表情)"
DASH_NAME = r"(?:(?:em|m|long)[- ]?dash(?:es)?|破折号)"
_MARK = rf"(?:{EMOJI_NAME}|{DASH_NAME})"
_OTHER = r"(?:hashtags|jargon|semicolons|exclamation (?:marks|points)|buzzwords|clich[eé]s)"
_LENGTH = r"(?:about |around |roughly |~|大约|约)?(?P<value>\d[\d,]{1,6})"
_PLAN = r"(?:the |a )?(?:plan|planning|outline)(?: step| stage| approval)?"
_ZH_PLAN = r"(?:写作)?(?:计划|大纲|提纲|方案)"
_ASK_LENGTH = (
    r"ask(?:ing)?(?: me| us)?(?: (?:for|about))? (?:the |a )?(?:length|word count"
    r"|how long(?: it should be| i want it)?|how many words)(?: first)?"
)
_ZH_ASK_LENGTH = r"先?询?问(?:一下)?我?(?:一下)?(?:文章)?的?(?:字数|长度|篇幅|要?写?多[长少]字?)"


def _several(item: str) -> str:
    return rf"(?P<subject>{item})(?:{AND}(?P<subject>{item})){{0,40}}"


def _swaps(item: str) -> tuple[str, str]:
    right, wrong = rf"(?P<value>{item})", _several(item)
    verb = r"(?:say|use|write|prefer|spell(?: it)?(?: as)?|it'?s)(?: the word)?"
    return (
        rf"(?:(?:i|we) )?{verb} {right},? {_NOT} {wrong}",
        rf"(?:{_NO}|{_DONT} say)(?: the word)? {wrong}[\s,.;:—–-]+"
        rf"{verb} {right}(?: instead)?",
    )


@dataclass(frozen=True)
class Phrase:
    kind: Kind
    pattern: regex.Pattern[str]
    on: bool


def _phrase(kind: Kind, *wordings: str, on: bool = True) -> Phrase:
    source = rf"{_START}{_LEAD}(?:{'|'.join(wordings)}){_TAIL}{_END}"
    return Phrase(kind, regex.compile(source, regex.IGNORECASE), on)


_RIGHT, _WRONG = rf"\s*(?P<value>{QUOTED})\s*", rf"\s*(?P<subject>{QUOTED})\s*"

# The first phrase to match a stretch of text takes it. Emoji and dashes are read as words here, so
# that they can share a list with them.
PHRASES = (
    _phrase(
        "word",
        *_swaps(QUOTED),
        rf"say (?P<value>use|{_WORD}),? {_NOT} (?P<subject>{_WORD})",
        rf"(?:use|write) (?P<value>use|{_WORD}),? {_NOT} (?P<subject>{_BUZZWORD})",
        rf"{_DONT} (?:say|use) (?P<subject>{_BUZZWORD}), (?:say|use) (?P<value>use|{_WORD})",
        rf"(?:i )?prefer{_RIGHT}(?:to|over){_WRONG}",
        rf"instead of{_WRONG},? ?(?:say|use|write){_RIGHT}",
        rf"(?:replace|change){_WRONG}(?:with|to){_RIGHT}",
        rf"{_RIGHT},? ?not{_WRONG}",
        rf"要?(?:使用|用|写成?|说){_RIGHT}[,，]?(?:来?代替|替代|取代|而不是|而非|{_ZH_NO}){_WRONG}",
        rf"{_ZH_NO}{_WRONG}[,，](?:请|要|改)?(?:用|写|说){_RIGHT}",
        rf"把?{_WRONG}(?:一律|都)?(?:改成|换成|写成|写作|改为){_RIGHT}",
    ),
    _phrase(
        "spelling",
        rf"(?:spell|capitali[sz]e)(?: it)?(?: as)?{_RIGHT}",
        rf"(?:write|use|spell it) (?P<value>{_BARE})(?<!ly),? {_NOT} (?P<subject>{_BARE})",
    ),
    _phrase(
        "word",
        rf"(?:{_NO}|{_DONT} say(?:ing)?) {_THE_WORD} {_several(_TERM)}",
        # "Don't say Tuesday, say Monday" corrects a fact.
        rf"{_DONT} say(?:ing)? {_several(_TERM)}(?!, (?:say|it'?s)\b)",
        rf"{_NO} (?:{_OTHER}{AND})*{_several(f'{_SURE}|{_MARK}')}(?:{AND}{_OTHER})*",
        rf"{_ZH_NO}{_several(f'{_SURE}|{_MARK}')}(?:{_ZH_THE_WORD})?",
        _ZH_NO + _several(r"\p{Han}{1,6}?") + _ZH_THE_WORD,
    ),
    _phrase(
        "word",
        rf"(?:{_MAY}(?:use|say)|allow|use(?= the word))(?: the words?)? "
        + _several(f"{_SURE}|{_MARK}"),
        r"(?:use|add|include)(?: some| a few| lots of)? " + _several(f"{_BUZZWORD}|{_MARK}"),
        rf"(?:i|we) (?:always |do )?(?:want|like|love) {_several(_MARK)}",
        rf"(?:the word )?{_several(f'{_SURE}|{_MARK}')} {_IS_FINE}",
        rf"(?:可以|允许){_ZH_USE}" + _several(f"{_SURE}|{_MARK}"),
        rf"[多要]?{_ZH_USE}{_several(_MARK)}",
        on=False,
    ),
    _phrase(
        "skip_plan",
        rf"{_DONT} skip(?:ping)? {_PLAN}",
        rf"(?:show|send|give)(?: me| us)? {_PLAN}(?: first)?",
        rf"(?:{_ZH_DONT}跳过|要?先?给我看){_ZH_PLAN}",
        on=False,
    ),
    _phrase(
        "skip_plan",
        rf"(?:(?:i|we) (?:always )?(?:want to )?)?skip {_PLAN}",
        rf"(?:{_DONT} (?:show(?:ing)?|send(?:ing)?|need|want)(?: me| us)?|no need for|no) {_PLAN}",
        r"go straight to (?:the |a )?(?:draft|drafting|writing)",
        rf"(?:直接)?(?:跳过|不需要|不用|不要)(?:给我看)?{_ZH_PLAN}",
    ),
    _phrase("ask_length", rf"{_DONT} {_ASK_LENGTH}", rf"{_ZH_DONT}用?{_ZH_ASK_LENGTH}", on=False),
    _phrase("ask_length", _ASK_LENGTH, rf"要?{_ZH_ASK_LENGTH}"),
    _phrase(
        "length",
        rf"(?:(?:my|our|the) )?(?:usual|default|typical|preferred|normal) (?:length|word count)"
        rf"(?: is| of|:)? {_LENGTH}(?: words| characters)?",
        rf"(?:(?:i|we) )?(?:(?:usually|normally|typically|always) (?:want|write|need)|prefer"
        rf"|default to|aim for|write) {_LENGTH}[ -](?:words?|characters?)(?: {_PIECES})?",
        rf"(?:(?:keep|make) )?(?:(?:my|our) )?{_PIECES} (?:(?:should be|are|to|at) )?(?:usually )?"
        rf"{_LENGTH} (?:words|characters)(?: long)?",
        rf"的?(?:文章)?(?:默认|通常|一般|平时)都?(?:长度|篇幅|字数)?[写是为要]?\s*{_LENGTH}\s*字(?:左右)?",
    ),
    _phrase(
        "review",
        r"(?:be (?:\w+ )?(?:strict|tough|harsh|picky|lenient)|go easy) (?:on|about|with) "
        r"(?P<subject>.+)",
        r"(?:when (?:you )?review(?:ing)?|in (?:the |your )?reviews?),? (?P<subject>.+)",
        r"(?:flag|(?:double|fact)[- ]check|check (?:for|that|every|all)|watch (?:out )?for) "
        r"(?P<subject>.+)",
        r"(?:(?:审稿|审阅|审核|评审)时|要?(?:严格|重点|仔细)(?:检查|核查|审查|核对))(?P<subject>.+)",
        r"对(?P<subject>.+?)要?(?:严格|从严)(?:一点|一些|把关)?",
    ),
)

# A sentence like "In headings, no emoji" or "No emoji, except on social" has a condition.
CONDITION = regex.compile(
    rf"^[\s*•-]*(?:{_POLITE}[\s,]*)*(?!{FROM_NOW_ON}|{THIS_TIME}|(?:when|in) (?:\w+ )?review)"
    r"(?:(?:in|for|on|when|if)\b|在|如果)|\b(?:unless|except|but only)\b|除非|除了",
    regex.IGNORECASE,
)
# What may stand beside a phrase without adding to the rule: courtesies and reasons.
ASIDE = regex.compile(
    rf"\b(?:because|they|it'?s|it (?:is|sounds|looks)|i hate (?:it|them))\b.*|因为.*"
    rf"|{_POLITE}|thanks|thank you|谢谢",
    regex.IGNORECASE,
)
UNREAD_ITEM = regex.compile(_OTHER, regex.IGNORECASE)

"""The usual ways to ask for a change, in English and Chinese. Each must match a whole request."""

import re

ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]


def _any(*phrasings: str) -> list[re.Pattern[str]]:
    return [re.compile(phrasing, re.IGNORECASE | re.DOTALL) for phrasing in phrasings]


def _quoted(name: str) -> str:
    """Quoted words, which may hold an apostrophe but no closing quotation mark."""
    return rf"[\"“「《'‘`](?P<{name}>(?:[^\"”」》'’`]|(?<=\w)['’](?=\w))+)[\"”」》'’`]"


def match(phrasings: list[re.Pattern[str]], request: str) -> dict[str, str] | None:
    """The named parts of the first phrasing that fits."""
    found = next(filter(None, (phrasing.fullmatch(request) for phrasing in phrasings)), None)
    return found.groupdict("") if found else None


_SECTION = (
    rf"(?:(?:section|§) ?\d{{1,4}}|(?:the )?(?:{'|'.join(ORDINALS)}|last|final) section"
    r"|(?:第 ?[\d一二两三四五六七八九十]{1,4} ?|最后一?)个?(?:节|部分|章节?|小节))"
)
_NUMBERED = rf"(?:{_SECTION}|(?:sections |第)?[\d一二三四五六七八九十]{{1,4}})"
_A, _B = rf"(?P<a>{_NUMBERED})", rf"(?P<b>{_NUMBERED})"
_PLACE = rf"(?P<place>{_SECTION}|(?:the )?(?:title|headline)|标题)"
_OLD, _NEW = _quoted("old"), _quoted("new")
_LENGTH = r"(?:about |around |大?约)?\S+? ?(?:words|字)(?:左右|以内)?"
_A_BIT = r"(?:(?:a (?:bit|little|lot)|much|way|far) )?"
_COMPARATIVE = (
    r"(?:(?:more|less) [\w-]+|(?!earl)\w+ier"
    r"|(?:short|long|tight|clear|simpl|plain|sharp|strong|warm|light|soft|bold|crisp|bett)er)"
)
# 更 and 再 also begin verbs, as in 更新 and 再发一遍, so a comparative needs its 一点.
_CHINESE_COMPARATIVE = r"(?:[再更](?![好新改换说看发])\w{1,5}|[短长])一?[点些]"
_CHINESE_FAULT = r"太(?:长|短|啰嗦|罗嗦|空泛?|平淡?|生硬|正式|随意|口语化?|复杂|简单|抽象)了?"
# One of these ends a name, and begins a condition or another request.
_JOINT = (
    r"\b(?:but|if|unless|except|when|where|because|then|also|instead|only|so|as|in|to|at"
    r"|after|before|between)\b|[但吗呢]|如果|除了|然后|并且|怎么样|好不好|行不行"
)
# These speak about writing: "replace jargon with plain English" supplies no words.
_ABOUT_WRITING = (
    r"\b(?:an?|the|this|that|it|them|all|every|(?:some|no|any)thing|some|ones?|more|less|better"
    r"|plain|real|voice|tense|tone|jargon|prose|(?:section|paragraph|sentence|heading|title|word"
    r"|bullet|list|table|example|number|figure|quote|link|acronym|synonym)s?|intro|conclusion)\b"
    r"|[第这那更的]|一[个些点]|别的|标题|语气|风格|开头|结尾|[中英]文|列表|表格|例子|案例|段落|句"
    r"|人称|口语|书面|术语|数字"
)
_WORD = rf"(?!{_JOINT}|{_ABOUT_WRITING}|and\b)[\w'’+#%$-]+"
_TERM = rf"{_WORD}(?: {_WORD}){{0,2}}?"
_CHINESE_TERM = rf"(?:(?!{_JOINT}|{_ABOUT_WRITING})[\w -]){{1,12}}?"
_BECOME = r"(?:改成|改为|换成|替换[为成])"
_DELETE = r"(?:删掉|删除|去掉|删了)"
_RESIZE = r"(?:缩短|缩减|精简|压缩|删减|扩写|扩充|删|减)"
_WHOLE = r"(?:全文|整篇|通篇|整体|文章|它|这篇(?:文章|稿子)?)"
_IT = r"(?:it|this|(?:the|my|our|this) (?:whole )?(?:article|draft|piece|post|text|thing))"
_TOPIC = rf"(?P<topic>(?=[\"“「]?\w)(?:(?!{_JOINT}|[.!?] )[^,;，；。\n])+?)"
_WHERE = rf"(?:(?P<side>after|before) {_B}|(?:at|to) the (?P<edge>end|start|beginning|top))"
_CHINESE_WHERE = (
    rf"(?:{_B} ?(?P<side>之?[前后]|[前后][面边])|(?P<edge>最后面?|末尾|结尾|最前面?|开头))"
)

RETITLE = _any(
    rf"(?:(?:change|set) the title to|(?:re)?title it|call it|(?:new )?title:"
    rf"|the title should (?:be|read)|[把将]?标题{_BECOME}[:：]?) ?{_NEW}",
)
# Read as typed, since a title may end in "?" or "Please". One in lower case may be a description.
RETITLE_UNQUOTED = _any(
    r"(?:new title:|新标题[:：]) *+(?!(?-i:[a-z])|something|更|换|再)"
    r"(?P<new>(?:(?![.!?;] |[。；])[^\"“「《\n])+?)[.。]?"
)
REPLACE = _any(
    rf"(?:replace|change) {_OLD} (?:with|to|by) {_NEW}"
    rf"(?: everywhere| throughout| in {_PLACE})?",
    rf"[把将]?(?:{_PLACE}[里中]?的?)? ?{_OLD} ?(?:都|全部)?{_BECOME} ?{_NEW}",
    rf"{_OLD}[ :,]*(?:should (?:read|say|be)|->|→)[ :]*{_NEW}",
)
REPLACE_UNQUOTED = _any(
    rf"replace (?P<old>{_TERM}) with (?P<new>{_TERM})(?: everywhere| throughout)?",
    rf"[把将] ?(?P<old>{_CHINESE_TERM}) ?都?{_BECOME} ?(?P<new>{_CHINESE_TERM})",
)
INSERT = _any(
    rf"(?:add|insert) {_NEW} (?:after {_OLD}|(?:at|to) the end of {_PLACE})",
    rf"在(?:{_OLD}(?:之后|后面?)|{_PLACE}的?(?:末尾|结尾|最后))加(?:上|一句)?[:：]?{_NEW}",
)
CUT = _any(rf"(?:drop|remove|delete|cut|{_DELETE}) ?{_OLD}", rf"把{_OLD}(?:这句话?)?{_DELETE}")
DROP = _any(
    rf"(?:drop|remove|delete|cut|{_DELETE}) ?(?P<a>{_SECTION})",
    rf"[把将]?(?P<a>{_SECTION}) ?(?:{_DELETE}|不要了)",
)
SWAP = _any(
    rf"(?:swap|switch|交换|对调|调换) ?{_A} ?(?:and|with|和|与|跟) ?{_B}(?:的?(?:顺序|位置))?",
    rf"[把将]?{_A} ?[和与跟] ?{_B} ?(?:交换|对调|调换|互换)(?:一下)?(?:顺序|位置)?",
)
MOVE = _any(
    rf"(?:move|put) {_A} {_WHERE}",
    rf"[把将]?{_A} ?[移挪放]到 ?{_CHINESE_WHERE}",
)
ADD = _any(
    rf"(?:add|insert) a (?:new )?section (?:on|about|called) {_TOPIC}(?:,? {_WHERE})?",
    rf"{_WHERE},? (?:add|insert) a (?:new )?section (?:on|about|called) {_TOPIC}",
    rf"(?:在{_CHINESE_WHERE})?再?(?:加上?|增加|添加|新增|插入)一个?(?:节|小节|部分)[，,:： ]*"
    rf"(?:关于|讲讲?|谈谈?|介绍|写(?!得)){_TOPIC}(?:的内容|的)?",
)
RESIZE = _any(
    rf"(?:(?:cut|shorten|trim|expand|extend|lengthen|get) (?:{_IT} )?(?:down )?to|make {_IT})"
    rf" {_LENGTH}",
    rf"[把将]?{_WHOLE}?{_RESIZE}[到至] ?{_LENGTH}",
)
TRANSLATE = _any(
    rf"translate (?:{_IT} )?(?:in)?to \w+",
    rf"[把将]?{_WHOLE}?(?:翻译|译)[成为]\w{{1,4}}[语文]版?",
)
THROUGHOUT = _any(
    r"(?:a (?:bit|little) )?(?:more|less) [\w-]+ (?:throughout|everywhere)",
    rf"be {_A_BIT}{_COMPARATIVE} (?:throughout|overall|everywhere)",
    rf"make {_IT} {_A_BIT}{_COMPARATIVE}(?: throughout| overall| everywhere)?",
    rf"(?:tighten|polish|proofread|simplify|shorten|copyedit) {_IT}(?: up)?",
    rf"[把将]?{_WHOLE}(?:语气)?(?:[改写]得)?{_CHINESE_COMPARATIVE}",
    rf"(?:润色|精简|校对)(?:一下)?{_WHOLE}?",
)
REWRITE = _any(
    r"(?:shorten|tighten|trim|expand|lengthen|rewrite|rework|simplify|polish|proofread|fix)"
    rf" {_PLACE}(?: a (?:bit|little|lot)| up| by half)?",
    rf"(?:shorten|trim|cut|expand|lengthen) {_PLACE} (?:down )?to (?P<length>{_LENGTH})",
    rf"make {_PLACE} {_A_BIT}{_COMPARATIVE}",
    rf"{_PLACE} (?:should|could|needs to) be {_A_BIT}{_COMPARATIVE}",
    rf"{_PLACE} (?:is|feels|reads) {_A_BIT}too (?!good)[\w-]+",
    rf"(?:an? )?(?:(?:more|less) \w+|\w+ier|shorter|better|sharper|stronger|clearer) {_PLACE}",
    rf"(?:{_RESIZE}|重写|改写|润色)(?:一下)?{_PLACE}",
    rf"[把将]?{_PLACE} ?{_RESIZE}[到至] ?(?P<length>{_LENGTH})",
    rf"[把将]?{_PLACE} ?再?(?:{_RESIZE}|重写|改写|润色)(?:一[下点些])?",
    rf"[把将]?{_PLACE} ?(?:{_CHINESE_FAULT}|(?:[改写]得|要)?{_CHINESE_COMPARATIVE})",
    rf"[换起来]一?个更\w{{1,6}}{_PLACE}",
)
COMMENT = _any(
    rf"{_OLD}[\s:：,，—–-]*(?P<comment>[^\"“「]+)",
    rf"(?P<comment>[^\"“「]+?)[\s:：,，]*{_OLD}",
    r"> ?(?P<old>[^\n]+)\n+(?P<comment>[^>\"“「]+)",
)
PRAISE = _any(
    r"(?:(?:this |it )?looks? |very )?(?:good|great|fine|nice)(?: work| overall)?|lgtm|thanks|ok",
    r"(?:整体|看起来)?(?:很好|不错|挺好的?|可以)|谢谢|好的",
)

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
_COMPARATIVE = r"(?:(?:more|less) [\w-]+|\w+er)"
_BECOME = r"(?:改成|改为|换成|替换[为成])"
_DELETE = r"(?:删掉|删除|去掉|删了)"
_RESIZE = r"(?:缩短|缩减|精简|压缩|删减|扩写|扩充|删|减)"
_WHOLE = r"(?:全文|整篇|通篇|整体|文章|它|这篇(?:文章|稿子)?)"
_IT = r"(?:it|this|(?:the|my|our|this) (?:whole )?(?:article|draft|piece|post|text|thing))"
_TOPIC = r"(?P<topic>(?:(?!\b(?:after|before|between|and then|at the)\b)[^,;，；。\n])+?)"
_WHERE = rf"(?:(?P<side>after|before) {_B}|(?:at|to) the (?P<edge>end|start|beginning|top))"
_CHINESE_WHERE = (
    rf"(?:{_B} ?(?P<side>之?[前后]|[前后][面边])|(?P<edge>最后面?|末尾|结尾|最前面?|开头))"
)

RETITLE = _any(
    rf"(?:(?:change|set) the title to|(?:re)?title it|call it|(?:new )?title:"
    rf"|the title should (?:be|read)|[把将]?标题{_BECOME}[:：]?) ?{_NEW}",
    r"(?:new title:|新标题[:：]) ?(?P<new>[^\n]+)",
)
REPLACE = _any(
    rf"(?:replace|change) {_OLD} (?:with|to|by) {_NEW}"
    rf"(?: everywhere| throughout| in {_PLACE})?",
    rf"[把将]?(?:{_PLACE}[里中]?的?)? ?{_OLD} ?(?:都|全部)?{_BECOME} ?{_NEW}",
    rf"{_OLD}[ :,]*(?:should (?:read|say|be)|->|→)[ :]*{_NEW}",
)
# Without quotation marks, "the intro" and "something shorter" describe; they are not wording.
REPLACE_UNQUOTED = _any(
    r"replace (?!(?:the|this|that|section|paragraph|all|every)\b)(?P<old>[^\"“,\n]+?)"
    r" with (?!(?:an?|some\w*|the)\b)(?P<new>(?:(?! and | in )[^\"“,\n])+?)"
    r"(?: everywhere| throughout)?",
    rf"[把将] ?(?!标题|第|这)(?P<old>[^“「，。\n]+?) ?都?{_BECOME} ?(?!更|一个|别的)"
    r"(?P<new>[^“「，。的\n]{1,12})",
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
    rf"(?:关于|讲讲?|谈谈?|介绍|写){_TOPIC}(?:的内容|的)?",
)
RESIZE = _any(
    rf"(?:(?:cut|shorten|trim|expand|extend|lengthen|get) (?:{_IT} )?(?:down )?to|make {_IT})"
    rf" {_LENGTH}",
    rf"[把将]?{_WHOLE}?{_RESIZE}[到至] ?{_LENGTH}",
)
TRANSLATE = _any(
    rf"translate (?:{_IT} )?(?:in)?to \w+",
    rf"[把将]?{_WHOLE}?(?:翻译|译)[成为]\w+",
)
THROUGHOUT = _any(
    rf"(?:be )?{_A_BIT}{_COMPARATIVE} (?:throughout|overall|everywhere)",
    rf"make {_IT} {_A_BIT}{_COMPARATIVE}(?: throughout| overall| everywhere)?",
    rf"(?:tighten|polish|proofread|simplify|shorten|copyedit) {_IT}(?: up)?",
    rf"[把将]?{_WHOLE}(?:语气)?(?:[改写]得)?(?:再|更)\w{{1,8}}(?<!了)",
    rf"(?:润色|精简|校对)(?:一下)?{_WHOLE}?",
)
REWRITE = _any(
    r"(?:shorten|tighten|trim|expand|lengthen|rewrite|rework|simplify|polish|proofread|fix)"
    rf" {_PLACE}(?: a (?:bit|little|lot)| up| by half)?",
    rf"(?:shorten|trim|cut|expand|lengthen) {_PLACE} (?:down )?to (?P<length>{_LENGTH})",
    rf"(?:make )?{_PLACE} (?:(?:should|could|needs to) be )?{_A_BIT}{_COMPARATIVE}",
    rf"{_PLACE} (?:is|feels|reads) {_A_BIT}too [\w-]+",
    rf"(?:an? )?(?:(?:more|less) \w+|\w+ier|shorter|better|sharper|stronger|clearer) {_PLACE}",
    rf"(?:{_RESIZE}|重写|改写|润色)(?:一下)?{_PLACE}",
    rf"[把将]?{_PLACE} ?{_RESIZE}[到至] ?(?P<length>{_LENGTH})",
    rf"[把将]?{_PLACE} ?再?(?:{_RESIZE}|重写|改写|润色)(?:一[下点些])?",
    rf"[把将]?{_PLACE} ?(?:太(?!好|棒|赞)\w{{1,4}}|(?:[改写]得|要)?[再更]\w{{1,6}}(?<![了好]))",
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

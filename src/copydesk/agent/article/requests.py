"""Change requests that are plain enough for code to read, so that no model can misplace them."""

import re
from collections.abc import Mapping
from itertools import combinations

from copydesk.agent.article import languages
from copydesk.agent.article.edits import EVERYTHING, Edit, new_edit, section_number
from copydesk.agent.article.lengths import number, stated_length
from copydesk.agent.article.structure import blocks, text_of
from copydesk.agent.article.text import find_quote, length, quotations
from copydesk.memory.shapes import Article


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
_CHINESE_PART = r"(?:节|部分|章|小节)"
_SECTION = (
    rf"(?:(?:section|§) ?(\d+)(?!\.\d)|(?:the )?({'|'.join(_ORDINALS)}|last|final) section"
    rf"|第 ?([\d一二两三四五六七八九十]+) ?个?{_CHINESE_PART}|(最后)一?个?{_CHINESE_PART})"
)
_POLITENESS = _pattern(
    r"^(?:(?:please|can you|could you|请|麻烦)[ ,]*)+|[ ,]*(?:please)?[.!?。！ ]*$"
)
_QUOTE = r"[\"“「'‘`](.+?)[\"”」'’`]"
_REPLACE = [
    _pattern(rf"(?:replace|change) {_QUOTE} (?:with|to|by) {_QUOTE}(?: everywhere| throughout)?"),
    _pattern(rf"[把将] ?{_QUOTE} ?都?(?:改成|改为|换成|替换为|替换成) ?{_QUOTE}"),
]
_REPLACE_BARE = _pattern(
    r"replace (?!(?:the|this|that|section|paragraph|all|every)\b)([^\"“,]+?)"
    r" with (?!(?:an?|some\w*|the)\b)([^\"“,]+?)(?: everywhere| throughout)?"
)
_RETITLE = _pattern(
    rf"(?:(?:change|set) the title to|(?:re)?title it|call it|new title:|title:"
    rf"|把?标题改[成为]) ?{_QUOTE}"
)
_DROP = _pattern(rf"(?:drop|remove|delete|cut|删掉|删除|去掉) ?{_SECTION}")
_SWAP = _pattern(
    r"(?:swap|交换|对调) ?(?:sections? |第)?(\d+)节? ?(?:and|with|和|与) ?"
    r"(?:section |第)?(\d+)节?"
)
_RESIZE = _pattern(
    r"(?:(?:cut|shorten|trim|expand|extend|lengthen|get) (?:it|this|the \w+) (?:down )?to|make it"
    r"|把?(?:全文|文章)?(?:缩短|缩减|精简|压缩|扩写|扩充)[到至]) ?(?:about |around )?\S+(?: words|字)"
)
_TRANSLATE = _pattern(
    r"translate (?:it |this |the \w+ )?(?:in)?to \w+"
    r"|把?(?:它|全文|文章)?翻译[成为]\w+"
)
_THROUGHOUT = _pattern(
    r"(?:make it |be )?(?:more|less) \w+ (?:throughout|overall|everywhere)|全文更\w+"
    r"|(?:tighten|polish|proofread|simplify|shorten|copyedit) (?:it|this|the whole \w+)(?: up)?"
)
_TITLE = _pattern(r"\b(?:title|headline)\b|(?<!小)标题")
_REWRITES = _pattern(
    r"shorte[nr]|tighte[nr]|trim|expand|longer|rewrite|rework|simplif|\w+ier\b|more |less |better"
    r"|too \w+|缩短|精简|扩写|重写|改写|太|更"
)
# Anything that could point at a second place, or ask for more than a rewrite.
_COMPOUND = _pattern(
    r"\b(?:and|also|but|then|plus|add|insert|move|swap|drop|remove|delete|cut|merge|split|replace"
    r"|change|before|after|like|than|except|not|paragraph|sentence|heading"
    r"|should (?:read|say|be))\b"
    r"|[;；\n]|[，。.] ?\S|并|还|也|和|加|删|移|换|段|句|改[成为]"
)
_EDIT_VERB = _pattern(
    r"(?:shorten|tighten|trim|cut|drop|remove|delete|replace|swap|move|add|insert|rewrite|reword"
    r"|expand|fix|rename|retitle|merge|split|simplify)\b(?! me)"
    r"|缩短|精简|删掉|删除|去掉|加一|增加|扩写|重写"
)
SHORTEST_QUOTE = 4  # words; a shorter one may well be in the article by chance


def opens_with_edit_verb(text: str) -> bool:
    return bool(_EDIT_VERB.match(_POLITENESS.sub("", text.strip())))


def asks_translation(text: str) -> bool:
    return bool(_TRANSLATE.fullmatch(_POLITENESS.sub("", text.strip())))


def plain_edit(text: str, article: Article, numbers: Mapping[int, int]) -> Edit | None:
    """`numbers` maps the section numbers that the sender saw to those of `article`."""
    request = _POLITENESS.sub("", text.strip())
    edit = _own_wording(request, article) or _whole(request) or _structural(request, numbers)
    return edit or _one_place(request, article, numbers)


def _own_wording(request: str, article: Article) -> Edit | None:
    if title := _RETITLE.fullmatch(request):
        return new_edit("replace", "title", new=title[1])
    quoted = next(filter(None, (pattern.fullmatch(request) for pattern in _REPLACE)), None)
    if quoted and len(quotations(request)) <= 2:
        return new_edit("replace", EVERYTHING, old=quoted[1], new=quoted[2])
    bare = _REPLACE_BARE.fullmatch(request)
    if bare and not re.search(r"\b(?:and|in)\b", bare[2]) and find_quote(bare[1], text_of(article)):
        return new_edit("replace", EVERYTHING, old=bare[1], new=bare[2])
    return None


def _whole(request: str) -> Edit | None:
    if _RESIZE.fullmatch(request) and (wanted := stated_length(request)):
        return new_edit("rewrite", EVERYTHING, instruction=request, length=wanted)
    if _TRANSLATE.fullmatch(request) and (language := languages.asked_for(request)):
        return new_edit("rewrite", EVERYTHING, instruction=request, language=language)
    if _THROUGHOUT.fullmatch(request):
        return new_edit("rewrite", EVERYTHING, instruction=request)
    return None


def _structural(request: str, numbers: Mapping[int, int]) -> Edit | None:
    if _DROP.fullmatch(request):
        return new_edit("remove", *_sections(request, numbers))
    if swap := _SWAP.fullmatch(request):
        return new_edit("swap", *(_current(int(seen), numbers) for seen in swap.groups()))
    return None


def _one_place(request: str, article: Article, numbers: Mapping[int, int]) -> Edit | None:
    quotes = quotations(request)
    comment = request.replace(quotes[0], "") if len(quotes) == 1 else request
    if len(quotes) > 1 or _COMPOUND.search(
        re.sub(r"[\"“”「」'‘’]{2}[:：，,]?", "", comment).strip()
    ):
        return None
    if quotes:
        holders = [block.label for block in blocks(article) if find_quote(quotes[0], block.text)]
        if len(holders) != 1 or length(quotes[0]) < SHORTEST_QUOTE or not length(comment):
            return None
        return new_edit("rewrite", *holders, instruction=request, old=quotes[0])
    places = [*_sections(request, numbers), *(["title"] if _TITLE.search(request) else [])]
    if len(places) != 1 or not _REWRITES.search(request):
        return None
    wanted = stated_length(request) if re.search(r"\bto\b|[到至]", request) else 0
    return new_edit("rewrite", *places, instruction=request, length=wanted)


def _sections(request: str, numbers: Mapping[int, int]) -> list[str]:
    named = []
    for digits, ordinal, chinese, _ in _pattern(_SECTION).findall(request):
        if ordinal.casefold() in _ORDINALS:
            named.append(_ORDINALS.index(ordinal.casefold()) + 1)
        else:
            named.append(number(digits or chinese) if digits or chinese else max(numbers))
    return [_current(seen, numbers) for seen in named]


def _current(seen: int, numbers: Mapping[int, int]) -> str:
    """A section that is not there keeps its number behind a "?", to be asked about."""
    return str(numbers[seen]) if numbers.get(seen) else f"?{seen}"


def renumbering(seen: Article, current: Article) -> dict[int, int]:
    """Where each section that a person saw is now: 0 if it is gone."""
    now = {section["id"]: position for position, section in enumerate(current)}
    return {position: now.get(section["id"], 0) for position, section in enumerate(seen)}


def clashing(edits: list[Edit]) -> list[tuple[Edit, Edit]]:
    """Pairs from different requests that cannot both be made."""
    return [
        (a, b)
        for a, b in combinations(edits, 2)
        if a["change"] != b["change"] and (_undoes(a, b) or _undoes(b, a))
    ]


def _undoes(a: Edit, b: Edit) -> bool:
    if a["action"] == "remove" and not a["old"] and b["action"] in ("rewrite", "replace", "insert"):
        inside = {str(section_number(t)) for t in b["targets"] if t != EVERYTHING}
        return bool({*b["targets"], *inside} & set(a["targets"]))
    if (a["action"], a["targets"], a["old"]) != (b["action"], b["targets"], b["old"]):
        return False
    pairs = [(a["new"], b["new"]), (a["length"], b["length"]), (a["language"], b["language"])]
    return any(one and other and one != other for one, other in pairs)

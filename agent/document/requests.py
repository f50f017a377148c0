"""Change requests that are plain enough for code to read, so that no model can misplace them."""

import re
from dataclasses import dataclass

from agent.document import languages, phrasings
from agent.document.edits import EVERYTHING, Edit, new_edit
from agent.document.lengths import number, stated_length
from agent.document.phrasings import ORDINALS, match
from agent.document.structure import blocks, heading_of, text_of
from agent.document.text import find_quote, is_unspaced, length, quotations
from memory.articles import Article

SHORTEST_QUOTE = 4  # words; a shorter one may well be in the article by chance
LONGEST_REQUEST = 2000  # characters; more is not one plain request

_POLITENESS = re.compile(
    r"^(?:(?:please|can you|could you|also|and|but|now|then)\b[ ,]*|请|麻烦|帮我|但是?|不过|另外)+"
    r"|(?:,? please|吧)$",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;.!] |[，；。！\n]| and | but |然后|并且")
_EDIT_VERB = re.compile(
    r"(?:shorten|tighten|trim|cut|drop|remove|delete|replace|swap|move|add|insert|rewrite|reword"
    r"|expand|fix|rename|retitle|merge|split|simplify)\b(?! (?:me|on|is|was|looks)\b)"
    r"|缩短|精简|删掉|删除|去掉|加一|增加|扩写|重写",
    re.IGNORECASE,
)
# A comment with one of these may want more of the quoted sentence than a rewrite.
_NOT_A_REWRITE = re.compile(
    r"\b(?:add|insert|move|swap|drop|remove|delete|cut|replace|section|title|everywhere"
    r"|should (?:read|say|be))\b|[加删移节]|标题|[改换][成为]",
    re.IGNORECASE,
)


class NoSuchSection(Exception):
    """A request names a section that is not, or is no longer, in the article."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def bare(text: str) -> str:
    """A request without its politeness and end punctuation."""
    return _POLITENESS.sub("", text.strip().rstrip(".!?。！？")).strip()


def opens_with_edit_verb(text: str) -> bool:
    return bool(_EDIT_VERB.match(bare(text)))


def asks_translation(text: str) -> bool:
    return match(phrasings.TRANSLATE, bare(text)) is not None


def is_plain_order(text: str, article: Article) -> bool:
    """Whether a message can only be a change. A comment on a quote could be praise."""
    try:
        edits = plain_edits(text, article, seen=article)
    except NoSuchSection:
        return True
    return any(edit["action"] != "rewrite" or not edit["old"] for edit in edits)


def plain_edits(text: str, article: Article, *, seen: Article) -> list[Edit]:
    """All of a message as edits, or none. Its section numbers are those of the version `seen`."""
    if len(text) > LONGEST_REQUEST:
        return []
    if parts := match(phrasings.RETITLE_UNQUOTED, text.strip()):
        return [new_edit("replace", "title", new=parts["new"])]
    reader = _Reader(article, seen)
    if edit := reader.read(bare(text)):
        return [edit]
    clauses = [one for one in map(bare, _clauses(text)) if match(phrasings.PRAISE, one) is None]
    edits = [reader.read(clause) for clause in clauses if clause]
    return list(filter(None, edits)) if all(edits) else []


def _clauses(text: str) -> list[str]:
    masked = text
    for quote in quotations(text):
        masked = masked.replace(quote, "_" * len(quote))
    breaks = [found.span() for found in _CLAUSE_END.finditer(masked)]
    starts, ends = [0, *(end for _, end in breaks)], [*(start for start, _ in breaks), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


@dataclass(frozen=True)
class _Reader:
    article: Article
    seen: Article

    def read(self, request: str) -> Edit | None:
        readers = (self._wording, self._structure, self._rewrite, self._comment)
        return next(filter(None, (read(request) for read in readers)), None)

    def _wording(self, request: str) -> Edit | None:
        if parts := match(phrasings.RETITLE, request):
            return new_edit("replace", "title", new=parts["new"])
        if parts := match(phrasings.REPLACE, request):
            return new_edit("replace", self._place(parts), old=parts["old"], new=parts["new"])
        parts = match(phrasings.REPLACE_UNQUOTED, request)
        if parts and find_quote(parts["old"], text_of(self.article)):
            return new_edit("replace", EVERYTHING, old=parts["old"], new=parts["new"])
        parts = match(phrasings.INSERT, request)
        if parts and (parts["place"] or len(self._holders(parts["old"])) == 1):
            return new_edit("insert", self._place(parts), old=parts["old"], new=parts["new"])
        parts = match(phrasings.CUT, request)
        # Quoting a heading may mean its whole section.
        if parts and parts["old"].casefold() not in (
            heading_of(s).casefold() for s in self.article
        ):
            return new_edit("remove", EVERYTHING, old=parts["old"])
        return None

    def _structure(self, request: str) -> Edit | None:
        if parts := match(phrasings.DROP, request):
            return new_edit("remove", self._section(parts["a"]))
        if parts := match(phrasings.SWAP, request):
            return new_edit("swap", self._section(parts["a"]), self._section(parts["b"]))
        if parts := match(phrasings.MOVE, request):
            return new_edit("move", self._section(parts["a"]), self._predecessor(parts))
        parts = match(phrasings.ADD, request)
        # The topic becomes the heading, so it has to be in the article's script.
        if parts and is_unspaced(request) == is_unspaced(text_of(self.article)):
            topic = next(iter(quotations(parts["topic"])), parts["topic"])
            heading = topic[0].upper() + topic[1:] if topic.split()[0].islower() else topic
            if not stated_length(request) and not opens_with_edit_verb(topic.split(" and ")[-1]):
                after = self._predecessor(parts)
                return new_edit("add_section", after, instruction=topic, new=heading)
        return None

    def _rewrite(self, request: str) -> Edit | None:
        if match(phrasings.RESIZE, request) is not None and (wanted := stated_length(request)):
            return new_edit("rewrite", EVERYTHING, instruction=request, length=wanted)
        if asks_translation(request) and (language := languages.asked_for(request)):
            return new_edit("rewrite", EVERYTHING, instruction=request, language=language)
        if match(phrasings.THROUGHOUT, request) is not None:
            return new_edit("rewrite", EVERYTHING, instruction=request)
        if parts := match(phrasings.REWRITE, request):
            wanted = stated_length(parts.get("length", ""))
            return new_edit("rewrite", self._place(parts), instruction=request, length=wanted)
        return None

    def _comment(self, request: str) -> Edit | None:
        parts = match(phrasings.COMMENT, request)
        if not parts or _NOT_A_REWRITE.search(parts["comment"]):
            return None
        holders = self._holders(parts["old"])
        if len(holders) != 1 or length(parts["old"]) < SHORTEST_QUOTE:
            return None
        return new_edit("rewrite", *holders, instruction=request, old=parts["old"])

    def _holders(self, quote: str) -> list[str]:
        return [block.label for block in blocks(self.article) if find_quote(quote, block.text)]

    def _place(self, parts: dict[str, str]) -> str:
        place = parts.get("place", "")
        if re.search("title|headline|标题", place, re.IGNORECASE):
            return "title"
        return self._section(place) if place else EVERYTHING

    def _predecessor(self, parts: dict[str, str]) -> str:
        """The section that a moved or new one is to follow. By default, the close stays last."""
        last = len(self.article) - 1
        if parts["b"]:
            is_before = bool(re.search("before|前", parts["side"], re.IGNORECASE))
            return str(int(self._section(parts["b"])) - is_before)
        if parts["edge"]:
            return str(last if re.search("end|[后尾]", parts["edge"], re.IGNORECASE) else 0)
        return str(last - 1 if last > 2 else last)

    def _section(self, name: str) -> str:
        """The present number of the section that the sender knows by this name."""
        ordinals = [n for n, word in enumerate(ORDINALS, 1) if word in name.casefold()]
        figures = [number(one) for one in re.findall(r"(?<!最后)[\d一二两三四五六七八九十]+", name)]
        then = next(iter(ordinals + figures), len(self.seen) - 1)
        now = [section["id"] for section in self.article]
        if not 0 < then < len(self.seen) or self.seen[then]["id"] not in now:
            raise NoSuchSection(then)
        return str(now.index(self.seen[then]["id"]))

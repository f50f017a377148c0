"""The edits that have a syntax of their own. Each is a whole message, and needs no model."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from agent.document.structure import blocks, heading_of
from agent.document.text import find_quote
from agent.editing.kinds import new_edit
from agent.editing.working_copy import EVERYTHING
from agent.state import Edit
from memory.articles import Article

_NUMERALS = "一二三四五六七八九十"
_NUMBER = rf"\d{{1,4}}|[{_NUMERALS}]"
_QUOTED = r"""(?:"[^"]+"|“[^“”]+”|「[^「」]+」|‘[^‘’]+’|'[^']+'|`[^`]+`)"""
_SECTION = rf"(?:section \d{{1,4}}|the last section|第 ?(?:{_NUMBER}) ?节|最后一节)"
_SLOTS = {
    "OLD": rf"(?P<old>{_QUOTED})",
    "NEW": rf"(?P<new>{_QUOTED})",
    "NUMBERS": r"(?P<numbers>\d{1,4}(?:(?:[,，、和 ]|and)+\d{1,4})*)",
    "SECTION": rf"(?P<a>{_SECTION})",
    "A": rf"(?P<a>{_SECTION}|{_NUMBER})",
    "B": rf"(?P<b>{_SECTION}|{_NUMBER})",
}


@dataclass(frozen=True)
class _Slots:
    old: str = ""
    new: str = ""
    a: str = ""
    b: str = ""
    numbers: str = ""

    @property
    def chosen(self) -> list[str]:
        return re.findall(r"\d+", self.numbers) or [EVERYTHING]


# The English form, the Chinese form, and the edit.
_TABLE: list[tuple[str, str, Callable[[_Slots], Edit]]] = [
    (
        "replace OLD with NEW",
        "把 ?OLD ?(?:换成|改成|改为|替换为) ?NEW",
        lambda s: new_edit("replace", EVERYTHING, old=s.old, new=s.new),
    ),
    (
        "change the title to NEW",
        "把?标题改[成为] ?NEW",
        lambda s: new_edit("replace", "title", new=s.new),
    ),
    (
        "add NEW after OLD",
        "在 ?OLD ?后面?加上? ?NEW",
        lambda s: new_edit("insert", EVERYTHING, old=s.old, new=s.new),
    ),
    ("delete OLD", "删[掉除] ?OLD", lambda s: new_edit("remove", EVERYTHING, old=s.old)),
    ("(?:drop|delete) SECTION", "删[掉除]SECTION", lambda s: new_edit("remove", s.a)),
    ("swap A and B", "交换 ?A ?和 ?B", lambda s: new_edit("swap", s.a, s.b)),
    ("move A after B", "把 ?A ?移到 ?B ?后面?", lambda s: new_edit("move", s.a, s.b)),
    (
        "move A before B",
        "把 ?A ?移到 ?B ?前面?",
        lambda s: new_edit("move", s.a, str(int(s.b) - 1)),
    ),
    ("shorten SECTION", "缩短SECTION", lambda s: new_edit("rewrite", s.a)),
    ("proofread(?: this| it)?", "请?校对(?:一下)?", lambda _: new_edit("proofread", EVERYTHING)),
    ("accept (?:all|NUMBERS)", "全部接受|接受 ?NUMBERS", lambda s: new_edit("accept", *s.chosen)),
    ("reject (?:all|NUMBERS)", "全部拒绝|拒绝 ?NUMBERS", lambda s: new_edit("reject", *s.chosen)),
]
_FORMS = [
    (re.compile(re.sub("[A-Z]+", lambda slot: _SLOTS[slot[0]], form), re.IGNORECASE), build)
    for *forms, build in _TABLE
    for form in forms
]


class NoSuchSection(Exception):
    """A request names a section that is not, or is no longer, in the article."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def is_typed_edit(text: str, article: Article) -> bool:
    try:
        return typed_edit(text, article, seen=article) is not None
    except NoSuchSection:
        return True


def typed_edit(text: str, article: Article, *, seen: Article) -> Edit | None:
    """The message's section numbers are those of the version `seen`. Raises `NoSuchSection`."""
    for form, build in _FORMS:
        if found := form.fullmatch(text.strip().rstrip(".。")):
            slots = found.groupdict("")
            slots |= {name: slots[name][1:-1] for name in slots.keys() & {"old", "new"}}
            slots |= {name: _section(slots[name], article, seen) for name in "ab" if name in slots}
            edit = build(_Slots(**slots)) | {"instruction": text}
            return None if _is_ambiguous(edit, article) else edit
    return None


def _section(name: str, article: Article, seen: Article) -> str:
    """The present number of the section that the sender knows by this name."""
    figure = re.search(_NUMBER, name.replace("最后一", ""))
    then = _NUMERALS.find(figure[0]) + 1 or int(figure[0]) if figure else len(seen) - 1
    now = [section["id"] for section in article]
    if not 0 < then < len(seen) or seen[then]["id"] not in now:
        raise NoSuchSection(then)
    return str(now.index(seen[then]["id"]))


def _is_ambiguous(edit: Edit, article: Article) -> bool:
    """Deleting a heading may mean its section, and words to add after may stand in two places."""
    old = edit["old"]
    if edit["action"] == "remove" and old:
        return any(old.casefold() == heading_of(section).casefold() for section in article)
    holders = (block for block in blocks(article) if find_quote(old, block.text))
    return edit["action"] == "insert" and len(list(holders)) > 1

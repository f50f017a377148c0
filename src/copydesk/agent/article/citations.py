"""The writer cites passages by id. Only code turns ids into numbers and a reference list."""

import re
from collections.abc import Iterable

from copydesk.agent.article.structure import text_of
from copydesk.agent.article.text import outside_code
from copydesk.memory.shapes import Draft, Passage, Passages

MARK = re.compile(r"\[(S\d+-\d+)\]")
_RUN = re.compile(rf"{MARK.pattern}(?: ?{MARK.pattern})*")
REFERENCE_HEADINGS = {
    "Chinese": "参考资料",
    "English": "References",
    "French": "Références",
    "German": "Quellen",
    "Japanese": "参考文献",
    "Portuguese": "Referências",
    "Spanish": "Referencias",
}


def source_of(passage_id: str) -> str:
    return passage_id.split("-")[0]


def with_ids(known: Passages, found: Iterable[Passage]) -> Passages:
    """Add passages under new ids. An id, once given, always means the same passage."""
    passages = dict(known)
    for passage in found:
        if passage in passages.values():
            continue
        siblings = [
            name
            for name, other in passages.items()
            if (other["title"], other["url"]) == (passage["title"], passage["url"])
        ]
        sources = {source_of(name) for name in passages}
        source = source_of(siblings[0]) if siblings else f"S{len(sources) + 1}"
        passages[f"{source}-{len(siblings) + 1}"] = passage
    return passages


def ids_of(wanted: Iterable[Passage], passages: Passages) -> list[str]:
    names = (name for one in wanted for name, passage in passages.items() if passage == one)
    return list(dict.fromkeys(names))


def cited(text: str, passages: Passages) -> Passages:
    """The passages that a text cites, in the order it does."""
    return {name: passages[name] for name in MARK.findall(text) if name in passages}


def numbering(text: str, passages: Passages) -> dict[str, int]:
    """Each cited source's number in the reference list."""
    sources = dict.fromkeys(source_of(name) for name in cited(text, passages))
    return {source: position for position, source in enumerate(sources, 1)}


def with_numbers(text: str, numbers: dict[str, int]) -> str:
    def renumber(run: re.Match[str]) -> str:
        sources = {source_of(name) for name in MARK.findall(run[0])}
        if not sources <= numbers.keys():
            return run[0]  # a person's own text, which only looks like a citation
        return "".join(f"[{n}]" for n in sorted(numbers[source] for source in sources))

    return outside_code(text, lambda prose: _RUN.sub(renumber, prose))


def without_marks(text: str) -> str:
    return re.sub(rf" ?{MARK.pattern}", "", text)


def render(draft: Draft, passages: Passages) -> str:
    """The article as people get it."""
    text = text_of(draft["sections"])
    numbers = numbering(text, passages)
    if not numbers:
        return text
    sources = {source_of(name): passage for name, passage in cited(text, passages).items()}
    entries = "".join(f"{n}. {_reference(sources[source])}\n" for source, n in numbers.items())
    heading = REFERENCE_HEADINGS.get(draft["language"], "References")
    return f"{with_numbers(text, numbers).rstrip()}\n\n## {heading}\n\n{entries}"


def _reference(passage: Passage) -> str:
    title = re.sub(r"([\\`*\[\]<>~&#]|\b_|_\b)", r"\\\1", " ".join(passage["title"].split()))
    url = re.sub(r"[()<>\s]", lambda unsafe: f"%{ord(unsafe[0]):02X}", passage["url"])
    return f"[{title}]({url})" if url else title

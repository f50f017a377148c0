"""Citations as readers get them: as links, footnotes or numbers, or left out."""

import re
from collections.abc import Callable
from itertools import count

from agent.document.citations import MARK, RUN, cited_sources, reference, render, source_of
from agent.document.structure import parse, text_of
from agent.document.text import is_unspaced, outside_code, shortened
from memory.articles import CHAT, Passage, Version
from memory.finals import Citations

LONGEST_LABEL = 60  # characters

_CITATION = re.compile(rf"(?P<space> ?)(?P<marks>{RUN.pattern})(?P<stop>[.,;](?!\S))?")


def with_citations(version: Version, style: Citations) -> Version:
    """The version with its citations written out, so that any export shows them in this style."""
    draft, passages = version["draft"], version["passages"]
    text = text_of(draft["sections"])
    if not (sources := cited_sources(text, passages)):
        return version
    match style:
        case "numbers":
            text = render(draft, passages)
        case "links":
            text = _as_links(text, sources)
        case "footnotes":
            text = _as_footnotes(text, sources)
        case "none":
            text = _rewritten(text, sources, lambda names, stop: stop)
    return version | {"draft": draft | {"sections": parse(text)}, "passages": {}}


def without_chat_citations(version: Version) -> Version:
    """For readers outside the chat, who are not to learn who said what in which channel."""
    draft = version["draft"]
    text = text_of(draft["sections"])
    sources = cited_sources(text, version["passages"])
    chat = {name: one for name, one in sources.items() if one["provenance"] in CHAT}
    if not chat:
        return version
    sections = parse(_rewritten(text, chat, lambda names, stop: stop))
    return version | {"draft": draft | {"sections": sections}}


def unlinked(version: Version) -> list[str]:
    """The titles of the cited sources that no link can lead a reader to."""
    sources = cited_sources(text_of(version["draft"]["sections"]), version["passages"])
    return [one["title"] for one in sources.values() if not _public(one)["url"]]


def _public(source: Passage) -> Passage:
    """A link into the team's chat is of no use to a reader."""
    return source | {"url": ""} if source["provenance"] == "discussion" else source


def _as_links(text: str, sources: dict[str, Passage]) -> str:
    links = {
        name: reference(one | {"title": shortened(one["title"], LONGEST_LABEL)})
        for name, one in sources.items()
        if _public(one)["url"]
    }
    opening, comma, closing = "（；）" if is_unspaced(text) else (" (", "; ", ")")

    def written(names: list[str], stop: str) -> str:
        listed = comma.join(links[name] for name in names if name in links)
        return f"{opening}{listed}{closing}{stop}" if listed else stop

    return _rewritten(text, sources, written)


def _as_footnotes(text: str, sources: dict[str, Passage]) -> str:
    unused = (f"[^{number}]" for number in count(1) if f"[^{number}]" not in text)
    marks = dict(zip(sources, unused, strict=False))
    body = _rewritten(text, sources, lambda names, stop: stop + "".join(marks[n] for n in names))
    notes = "".join(f"\n{marks[name]}: {reference(_public(sources[name]))}\n" for name in marks)
    return f"{body.rstrip()}\n{notes}"


def _rewritten(
    text: str, sources: dict[str, Passage], write: Callable[[list[str], str], str]
) -> str:
    """`write` is given the sources of each run of marks, and any punctuation that follows it."""

    def citation(found: re.Match[str]) -> str:
        ids = MARK.findall(found["marks"])
        names = [name for name in sources if name in map(source_of, ids)]
        # The others are a person's own text, which only looks like a citation.
        others = "".join(f"[{one}]" for one in ids if source_of(one) not in sources)
        return (others and found["space"] + others) + write(names, found["stop"] or "")

    return outside_code(text, lambda prose: _CITATION.sub(citation, prose))

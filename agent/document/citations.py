"""The writer cites passages by id. Only code turns ids into numbers and a reference list."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

import regex

from agent.document.languages import tag_of
from agent.document.links import without_invented_links
from agent.document.structure import heading_of, parse, text_of
from agent.document.text import outside_code, without_code
from memory.articles import Draft, Passage, Passages

MARK = re.compile(r"\[(S\d+-\d+)\]")
RUN = re.compile(rf"{MARK.pattern}(?: ?{MARK.pattern})*")
_WRITTEN = re.compile(r"( ?)[\[【](S\d+-\d+(?:[,;，、 ]+S\d+-\d+)*)[\]】]")  # also "[S1-1, S2-3]"
# What would format a title, or make it a list inside the list.
_MARKUP = regex.compile(r"[\\`*\[\]<>~&#]|\b_|_\b|^[-+]|(?<=^\d+)[.)](?= )")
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
    sources = {_origin(passage): source_of(name) for name, passage in reversed(known.items())}
    sizes = Counter(map(source_of, known))
    for passage in found:
        if passage not in passages.values():
            source = sources.setdefault(_origin(passage), f"S{len(sizes) + 1}")
            sizes[source] += 1
            passages[f"{source}-{sizes[source]}"] = passage
    return passages


def _origin(passage: Passage) -> str:
    """One page is one source, whether a person linked to it or a search found it."""
    return passage["url"] or f"{passage['provenance']}:{passage['title']}"


def ids_of(wanted: Iterable[Passage], passages: Passages) -> list[str]:
    names = (name for one in wanted for name, passage in passages.items() if passage == one)
    return list(dict.fromkeys(names))


def cited(text: str, passages: Passages) -> Passages:
    """The passages that a text cites, in the order it does."""
    names = MARK.findall(without_code(text))
    return {name: passages[name] for name in names if name in passages}


def cited_sources(text: str, passages: Passages) -> Passages:
    """A passage of each cited source, by the source's id, under the title that readers see."""
    sources = {source_of(name): passage for name, passage in cited(text, passages).items()}
    own = Counter(one.get("own_title") for one in sources.values())

    def titled(source: Passage) -> Passage:
        if not (title := source.get("own_title")):
            return source
        return source | {"title": title if own[title] == 1 else f"{title} ({source['title']})"}

    return {name: titled(source) for name, source in sources.items()}


def numbering(text: str, passages: Passages) -> dict[str, int]:
    """Each cited source's number in the reference list."""
    sources = dict.fromkeys(source_of(name) for name in cited(text, passages))
    return {source: position for position, source in enumerate(sources, 1)}


def with_numbers(text: str, numbers: dict[str, int]) -> str:
    """Turn each run of ids into its sources' numbers, in order and once each."""

    def renumber(run: re.Match[str]) -> str:
        names = MARK.findall(run[0])
        known = {numbers[source] for source in map(source_of, names) if source in numbers}
        # The others are a person's own text, which only looks like a citation.
        others = [name for name in names if source_of(name) not in numbers]
        return "".join(f"[{mark}]" for mark in [*sorted(known), *others]) if known else run[0]

    return outside_code(text, lambda prose: RUN.sub(renumber, prose))


def without_marks(text: str) -> str:
    return re.sub(rf" ?{MARK.pattern}", "", text)


def without_inventions(text: str, ids: Collection[str], supplied: str) -> tuple[str, list[str]]:
    """A model's text without the citations and links that nobody supplied, and a list of those."""
    removed: list[str] = []

    def citation(found: re.Match[str]) -> str:
        names = re.findall(r"S\d+-\d+", found[2])
        kept = [name for name in names if name in ids or f"[{name}]" in supplied]
        removed.extend(f"[{name}]" for name in names if name not in kept)
        return found[1] + "".join(f"[{name}]" for name in kept) if kept else ""

    def clean(prose: str) -> str:
        prose, addresses = without_invented_links(_WRITTEN.sub(citation, prose), supplied)
        removed.extend(addresses)
        return prose

    return outside_code(text, clean), removed


def render(draft: Draft, passages: Passages) -> str:
    """The article as people get it."""
    text = text_of(draft["sections"])
    numbers = numbering(text, passages)
    if not numbers:
        return text
    sources = cited_sources(text, passages)
    entries = "".join(f"{n}. {reference(sources[source])}\n" for source, n in numbers.items())
    headings = {tag_of(language): words for language, words in REFERENCE_HEADINGS.items()}
    heading = headings.get(tag_of(draft["language"]), "References")
    return f"{with_numbers(text, numbers).rstrip()}\n\n## {heading}\n\n{entries}"


def without_references(rendered: str) -> str:
    """What `render` gave, without the numbers and the list that it added."""
    *body, last = parse(rendered)
    if heading_of(last) not in REFERENCE_HEADINGS.values() or "[1]" not in text_of(body):
        return rendered
    return outside_code(text_of(body), lambda prose: re.sub(r" ?\[\d+\](?!\()", "", prose))


def reference(passage: Passage) -> str:
    title = _MARKUP.sub(r"\\\g<0>", " ".join(passage["title"].split()))
    url = re.sub(r"[()<>\s]", lambda unsafe: f"%{ord(unsafe[0]):02X}", passage["url"])
    return f"[{title}]({url})" if url else title

"""Cut text into passages, and rank passages against a query with BM25."""

import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

import regex
import tantivy

from agent.document.text import sentence_ends

# Counted in UTF-8, one size fits both: about 150 English words, or 300 Chinese characters.
PASSAGE_BYTES = 900
BOUNDARIES: list[Callable[[str], list[int]]] = [  # the best first
    lambda text: _ends_of(r"\n(?=#{1,6} )", text),
    lambda text: _ends_of(r"\n\n", text),
    lambda text: [end for end in sentence_ends(text) if text[end - 1] != "\n"],
    lambda text: _ends_of(r"\n", text),
    lambda text: _ends_of(r"[，；、]|\s", text),
    lambda text: _ends_of(r"(?s).{50}", text),
]
HEADINGS_ONLY = regex.compile(r"(#{1,6} .*+\s*+)+")

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]+")
# Tantivy's English stop words leave in the words that questions are made of.
QUESTION_WORDS = """
    what which who when where why how do does did has have had were can could should would
    about from we our you your i s t 什么 为什 怎么 如何 哪些 多少 我们 是否
"""


def split_passages(text: str) -> list[str]:
    passages: list[str] = []
    for piece in filter(None, map(str.strip, _cut(text, level=0))):
        if passages and _is_stranded_heading(passages[-1]):
            passages[-1] += f"\n\n{piece}"
        else:
            passages.append(piece)
    return passages


def _cut(text: str, level: int) -> Iterator[str]:
    """Fill each passage to a boundary. What is too long for one is cut at the next best kind."""
    passage = ""
    for start, end in pairwise([0, *BOUNDARIES[level](text), len(text)]):
        piece = text[start:end]
        if _size(passage + piece) > PASSAGE_BYTES:
            yield passage
            passage = ""
        if _size(piece) > PASSAGE_BYTES:
            yield from _cut(piece, level + 1)
        else:
            passage += piece
    yield passage


def _ends_of(pattern: str, text: str) -> list[int]:
    return [match.end() for match in regex.finditer(pattern, text)]


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _is_stranded_heading(passage: str) -> bool:
    return _size(passage) < PASSAGE_BYTES / 3 and HEADINGS_ONLY.fullmatch(passage) is not None


class Indexer:
    """An index in memory that follows a changing set of texts, and indexes each of them once."""

    def __init__(self) -> None:
        fields = tantivy.SchemaBuilder()
        fields.add_text_field("text", tokenizer_name="words", index_option="freq")
        fields.add_integer_field("id", stored=True, indexed=True)
        self._index = tantivy.Index(fields.build())
        self._index.config_reader(reload_policy="manual")
        self._index.register_tokenizer("words", _analyzer())
        self._ids: dict[str, int] = {}
        self._unused_ids = count()
        self._lock = threading.Lock()

    def index(self, texts: Sequence[str]) -> "Index":
        """Add the texts that are new, and drop those that are gone."""
        with self._lock:
            wanted = dict.fromkeys(texts)
            if wanted.keys() != self._ids.keys():
                self._write(wanted)
            positions = {self._ids[text]: at for at, text in reversed(list(enumerate(texts)))}
            return Index(self._index.schema, self._index.searcher(), positions)

    def _write(self, wanted: dict[str, None]) -> None:
        ids = {text: self._ids[text] for text in wanted if text in self._ids}
        writer = self._index.writer(num_threads=1)  # one thread keeps ties in the texts' order
        for text in self._ids.keys() - ids.keys():
            writer.delete_documents_by_term("id", self._ids[text])
        for text in wanted:
            if text not in ids:
                ids[text] = next(self._unused_ids)
                document = tantivy.Document(text=_spaced(text, singles=True))
                document.add_integer("id", ids[text])
                writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        self._ids = ids


@dataclass(frozen=True)
class Index:
    """An index as it was at one moment, so several threads can search it at once."""

    schema: tantivy.Schema
    searcher: tantivy.Searcher
    positions: dict[int, int]  # of the texts, by id

    @staticmethod
    def of(texts: Sequence[str]) -> "Index":
        return Indexer().index(texts)

    def search(self, query: str, limit: int) -> list[int]:
        """The positions of the texts that share a word with the query, best first."""
        terms = dict.fromkeys(_analyzer().analyze(_spaced(query, singles=False)))
        limit = min(limit, self.searcher.num_docs)
        if not terms or limit < 1:
            return []
        any_term = tantivy.Query.boolean_query(
            [
                (tantivy.Occur.Should, tantivy.Query.term_query(self.schema, "text", term, "freq"))
                for term in terms
            ]
        )
        hits = self.searcher.search(any_term, limit, count=False).hits
        return [self.positions[self.searcher.doc(address)["id"][0]] for _, address in hits]


def _analyzer() -> tantivy.TextAnalyzer:
    return (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.lowercase())
        .filter(tantivy.Filter.ascii_fold())
        .filter(tantivy.Filter.stopword("english"))
        .filter(tantivy.Filter.custom_stopword(QUESTION_WORDS.split()))
        .filter(tantivy.Filter.stemmer("english"))
        .build()
    )


def _spaced(text: str, *, singles: bool) -> str:
    """Write Chinese as overlapping pairs of characters, which stand in for its words.

    Texts also get their single characters, for a query word that is only one character long.
    """

    def pairs(run: regex.Match[str]) -> str:
        words = [first + second for first, second in pairwise(run[0])]
        if singles or not words:
            words.extend(run[0])
        return f" {' '.join(words)} "

    storable = text.encode(errors="replace").decode()  # Tantivy refuses half an emoji
    return UNSPACED.sub(pairs, unicodedata.normalize("NFKC", storable))

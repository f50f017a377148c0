from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agent.sources import ranking
from agent.sources.ranking import PASSAGE_BYTES, Index, Indexer, split_passages

TEXTS = [
    "What we had for lunch at the café.",
    "We deployed on Fridays, and the deploys failed.",
    "Feature flags let us deploy unfinished work without a long-lived branch or a freeze.",
    "采用主干开发以后，部署失败率下降了40%。",
    "我们的猫在办公室睡觉，用Kubernetes取暖。",
]


@pytest.fixture(scope="module")
def index():
    return Index.of(TEXTS)


@pytest.mark.parametrize(
    "sentence",
    [
        "We merged 3.5 times a day\nand slept well. ",
        "We asked Dr. Li and Mr. J. Cole. ",
        "我们每天合并代码，睡得很好。",
        "हम रोज़ कोड मिलाते हैं। ",
    ],
)
def test_passages_are_nearly_full_and_end_with_a_sentence(sentence):
    passages = split_passages(sentence * 100)
    assert all(passage.endswith(sentence.strip()) for passage in passages)
    assert all(800 < len(passage.encode()) <= PASSAGE_BYTES for passage in passages[:-1])


def test_a_heading_stays_with_the_text_under_it():
    body = "We merged daily. " * 60
    passages = split_passages(f"# Title\n\n## One\n\n{body}\n\n## Two\n\n{body}")
    assert passages[0].startswith("# Title\n\n## One\n\nWe merged")
    assert passages[2].startswith("## Two\n\nWe merged")


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.sampled_from(["word ", "。", "文" * 200, "x" * 999, "\n", "\n\n", "# ", ". "])))
def test_splitting_loses_nothing(parts):
    passages = split_passages("".join(parts))
    assert "".join("".join(passages).split()) == "".join("".join(parts).split())
    assert all(passage.strip() for passage in passages)


@pytest.mark.parametrize(
    ("query", "positions"),
    [
        ("deploying", [1, 2]),
        ("What do we have about FLAGS?", [2]),
        ("cafe", [0]),
        ("部署失败率是多少？", [3]),
        ("猫", [4]),
        ("kubernetes", [4]),
        ("Where does the ４０% come from?", [3]),
        ("zebra", []),
        ("the", []),
        ("", []),
    ],
)
def test_only_real_matches_best_first(index, query, positions):
    assert index.search(query, 5) == positions


def test_the_limit_and_ties():
    index = Index.of([f"same {number}" for number in range(50)])
    assert index.search("same", 3) == [0, 1, 2]
    assert index.search("same", 0) == []
    assert len(index.search("same", 10**12)) == 50


def test_a_text_that_comes_twice_is_found_once():
    assert Index.of(["other", "same", "same"]).search("same", 5) == [1]


def test_a_change_indexes_only_the_new_texts_and_drops_the_old(monkeypatch):
    indexer = Indexer()
    before = indexer.index(["red fox", "blue whale", "green frog"])
    indexed = []
    monkeypatch.setattr(ranking, "_spaced", lambda text, singles: indexed.append(text) or text)
    after = indexer.index(["green frog", "grey fox", "blue whale"])
    indexer.index(["green frog", "grey fox", "blue whale"])
    assert indexed == ["grey fox"]
    found = [after.search(word, 5) for word in ("frog", "fox", "whale", "red")]
    assert found == [[0], [1], [2], []]
    assert before.search("red", 5) == [0]  # a search that is under way is not disturbed


def test_editions_do_not_pile_up():
    indexer = Indexer()
    for edition in range(4):
        index = indexer.index(["handbook", f"edition {edition}"])
    assert (index.searcher.num_docs, index.searcher.num_segments) == (2, 2)


def test_an_index_of_nothing():
    assert Index.of([]).search("deploy", 5) == []
    assert Index.of(["", "…"]).search("deploy", 5) == []


@settings(derandomize=True, deadline=None)
@given(st.text())
@example('text:"a* AND (b OR -c^ [1 TO \0 \ud83d')
def test_any_query_is_only_words(index, noise):
    assert 0 in index.search(f"{noise} lunch", 5)


def test_searching_from_several_threads(index):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index.search, ["deploy"] * 100, [5] * 100)) == [[1, 2]] * 100

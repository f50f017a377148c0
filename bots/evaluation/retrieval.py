"""Retrieval alone: where the passage that answers a question ranks."""

import tomllib
from importlib.resources import files

from agent.sources.ranking import Index
from bots.evaluation.results import Retrieved


def retrieve_all() -> list[Retrieved]:
    """Both languages share one index, as they would in a team's library."""
    languages = tomllib.loads((files(__package__) / "data/passages.toml").read_text("utf-8"))
    passages = [(language, one) for language, some in languages.items() for one in some]
    index = Index.of([passage["text"] for _, passage in passages])
    results = []
    for position, (language, passage) in enumerate(passages):
        for question in passage["questions"]:
            found = index.search(question, len(passages))
            rank = found.index(position) + 1 if position in found else 0
            results.append(Retrieved(question=question, language=language, rank=rank))
    return results

"""Retrieval alone: where the passage that answers a question ranks."""

import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from agent.context import Options
from agent.past.archive import Archive
from agent.past.lookup import query_for, wants_search
from agent.planning.intake import intake
from agent.sources.ranking import Index
from bots.evaluation.results import Retrieved
from bots.evaluation.sides import context_of
from bots.events import Place
from bots.terminal.events import terminal_event, terminal_place
from bots.threads.thread import Thread
from bots.turns.admission import admit
from bots.turns.dispatcher import Dispatcher
from memory.signed_off import SignedOff, list_pieces


class Known(NamedTuple):
    """A question, and the position of the passage that answers it."""

    question: str
    language: str
    passage: int


@cache
def _labelled() -> tuple[list[str], list[Known]]:
    """Both languages share one index, as they would in a team's channel."""
    languages = tomllib.loads((files(__package__) / "data/passages.toml").read_text("utf-8"))
    passages = [(language, one) for language, some in languages.items() for one in some]
    return [one["text"] for _, one in passages], [
        Known(question, language, position)
        for position, (language, one) in enumerate(passages)
        for question in one["questions"]
    ]


def known_questions() -> list[Known]:
    return _labelled()[1]


def retrieve_all() -> list[Retrieved]:
    """By each question's own words."""
    texts, questions = _labelled()
    index = Index.of(texts)
    return [_ranked(one, index.search(one.question, len(texts))) for one in questions]


async def sign_off_passages(dispatcher: Dispatcher) -> None:
    """Make each a past piece. It has no title, which would be a second thing to find it by."""
    store = dispatcher.services.storage.store
    for position, text in enumerate(_labelled()[0]):
        place = _place(str(position))
        piece = SignedOff(
            thread=place.id,
            article=1,
            version=1,
            title="",
            at=0,
            place=place.model_dump(),
            is_direct=False,
            is_restricted=False,
        )
        await list_pieces(store, place.channel_key, [(piece, text)])


async def retrieve_widened(known: Known, dispatcher: Dispatcher) -> Retrieved:
    """Ask it in a new thread, as a person would. It ends before the model sees any passage."""
    place = _place(f"question-{known_questions().index(known)}")
    thread = Thread(dispatcher.services, place, dispatcher.receive, "")
    reply = await admit(terminal_event(place, "Ann", known.question), thread, is_ours=True)
    assert reply is not None
    context = replace(context_of(thread), options=Options(), web=None)
    update = (await intake(thread.state | {"replies": [reply]}, context)).update or {}
    [read] = update.get("questions", [reply])
    archive = await Archive.of(context, article=1, person=reply["by"]["key"])
    found = archive.search(query_for(read)) if wants_search(read) else []
    return _ranked(known, [int(piece.record["place"]["thread"]) for piece in found])


def _place(name: str) -> Place:
    """In a channel apart, so that the run's other parts have no past pieces."""
    return terminal_place(name).model_copy(update={"channel": "retrieval"})


def _ranked(known: Known, found: list[int]) -> Retrieved:
    rank = found.index(known.passage) + 1 if known.passage in found else 0
    return Retrieved(question=known.question, language=known.language, rank=rank)

"""Cards for a new version: what changed and at whose request, and then its scores."""

import asyncio

from agent.document.text import shortened
from agent.gates import Gate
from bots.cards import changes
from bots.cards.common import markdown_file, markdown_of
from bots.cards.images import alt_texts
from bots.cards.scores import scores_text
from bots.cards.sets import is_set, items_text
from bots.delivery.card import Card
from bots.messages import Markdown, Words, joined, lines, paragraphs
from bots.threads.thread import Thread
from memory.articles import Making

LONGEST_REQUEST = 200  # characters


def credit(asked: dict[str, str], words: Words, made_by: Making = "change") -> Markdown:
    """Who asked for what."""
    text = shortened(asked["text"], LONGEST_REQUEST)
    if made_by == "upload":
        return joined(" · ", [words("version.uploaded", name=asked["name"]), text])
    if made_by in ("undo", "restore"):  # the text may be a command that was read into their words
        return words("version.asked_by", name=asked["name"])
    return words("version.asked", name=asked["name"], text=text)


async def version_card(thread: Thread, *, number: int, cleared: bool) -> Card:
    if thread.services.options.unattended:
        return Card()  # the caller prints the article
    words, version = thread.words, await thread.version(number)
    file, shows = markdown_file(version), _gate(number, thread)
    if version["made_by"] == "writer":
        text = items_text(version, thread.state) or Markdown(markdown_of(version))
        return Card(text, files=(file,), shows=shows, overflow=words("version.rest_in_file"))
    if version["made_by"] == "import":
        head = words("version.head", number=number, what=words("version.imported"))
        return Card(head, files=(file,), shows=shows)

    old = await thread.version(number - 1)
    diff, redline = await asyncio.to_thread(changes.details, old, version, words)
    items = items_text(version, thread.state, changed_since=old)
    restored = words("version.restored", number=version["restored"]) if version["restored"] else ""
    what = joined(
        " · ", [restored, changes.summary(old, version, words, is_set=is_set(thread.state))]
    )
    head = lines(
        words("version.head", number=number, what=what),
        *(credit(asked, words, version["made_by"]) for asked in version["asked"]),
        words("version.cleared") if cleared else "",
    )
    return Card(
        paragraphs(head, diff, alt_texts(old, version, words), items),
        files=(*redline, file),
        shows=shows,
    )


async def scores_card(
    thread: Thread, *, number: int, scores: list[float], rounds: int, removed: list[str]
) -> Card:
    words, version, review = thread.words, await thread.version(number), await thread.review(number)
    assert review is not None
    text = scores_text(
        version,
        review,
        thread.state,
        words,
        scores=scores,
        rounds=rounds,
        removed=len(removed),
    )
    if thread.services.options.unattended:
        return Card(text)
    whose = version["asked"][-1]["id"] if version["asked"] else thread.state["brief"]["by"]["id"]
    return Card(text, buttons_for=_gate(number, thread), ping=whose)


def _gate(number: int, thread: Thread) -> str:
    return str(Gate(thread.state["article"], "draft", number))

"""What was read of channels and threads, and what could not be."""

from collections.abc import Sequence
from datetime import datetime

from agent import clock
from agent.document.citations import reference
from bots.conversations import MAX_MESSAGES, MAX_SECONDS, CannotRead
from bots.delivery.card import NOTHING
from bots.messages import Markdown, Words, joined, lines
from memory.articles import Passage
from memory.excerpts import Excerpt


def reading_text(
    read: Sequence[Excerpt], refusals: Sequence[CannotRead], words: Words, *, goes_on: bool
) -> Markdown:
    refused = dict.fromkeys(refusal_text(refusal, words) for refusal in refusals)
    went_on = words("history.went_on") if refused else ""
    ending = went_on if goes_on else words("history.stopped")
    return lines(*(_excerpt(one, words) for one in read), joined(" ", [*refused, ending]))


def refusal_text(refusal: CannotRead, words: Words) -> Markdown:
    """It never names the channel, since others read this too."""
    return words(f"history.{refusal.cause}", detail=refusal.detail)


def cited_messages(messages: Sequence[Passage], words: Words) -> Markdown:
    """Links to those that an answer rests on."""
    links = [Markdown(reference(one)) for one in messages]
    return words("history.cited", links=joined(" · ", links)) if links else NOTHING


def _excerpt(excerpt: Excerpt, words: Words) -> Markdown:
    def when(at: float) -> str:
        return f"{datetime.fromtimestamp(at, clock.zone(excerpt['time_zone'])):%Y-%m-%d %H:%M}"

    name, messages = excerpt["name"], excerpt["messages"]
    if not excerpt["since"]:
        read = words("history.read_thread", name=name, count=len(messages))
        cut = words("history.thread_cut", limit=MAX_MESSAGES)
        return joined(" ", [read, cut if excerpt["is_cut_short"] else ""])
    zone = str(clock.zone(excerpt["time_zone"]))
    period = words(
        "history.period", since=when(excerpt["since"]), until=when(excerpt["until"]), zone=zone
    )
    if not messages:
        return words("history.nothing", name=name, period=period)
    read = words("history.read", name=name, count=len(messages), period=period)
    if not excerpt["is_cut_short"]:
        return read
    oldest = max(min(one["at"] for one in messages), excerpt["since"])
    cut = words("history.cut", oldest=when(oldest), limit=MAX_MESSAGES, minutes=MAX_SECONDS // 60)
    return joined(" ", [read, cut])

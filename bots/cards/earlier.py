"""The team's earlier pieces, on a plan and under an answer, each with a link to its thread."""

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import quote

from agent.state import Earlier
from bots.delivery.card import NOTHING
from bots.events import Place
from bots.messages import Markdown, bullets, joined, lines, paragraphs, titled
from bots.platform import Refused
from bots.threads.thread import Thread

_IN_ADDRESSES = "%/:?#@!$&'*+,;="


async def earlier_on_plan(thread: Thread) -> Markdown:
    words, pieces = thread.words, thread.state["brief"].get("earlier", [])
    used, covered, named = [], [], set()
    for one in pieces:
        is_new = one["key"] not in named  # its links are given once
        entry = await _entry(one, thread) if is_new else words("earlier.title", title=one["title"])
        named.add(one["key"])
        if one["use"] == "overlap":
            covered.append(entry)
        else:
            used.append(words(f"earlier.{one['use']}", piece=entry))
    return paragraphs(lines(*used), titled(words("earlier.overlap"), covered))


async def earlier_list(pieces: Sequence[Earlier], thread: Thread) -> Markdown:
    return bullets([await _entry(one, thread) for one in pieces])


async def _entry(piece: Earlier, thread: Thread) -> Markdown:
    words, place, link = thread.words, Place.model_validate(piece["place"]), NOTHING
    if place.id != thread.place.id:
        with suppress(Refused):  # the thread is gone
            link = Markdown(await thread.platform.link(place))
    address = piece["address"] and Markdown(f"<{quote(piece['address'], safe=_IN_ADDRESSES)}>")
    published = address and words("earlier.published", address=address)
    return joined(
        " · ", [words("earlier.title", title=piece["title"]), piece["day"], link, published]
    )

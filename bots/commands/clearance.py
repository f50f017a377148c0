"""What must hold before anything is sent to a site, and what is said when it does not."""

from dataclasses import replace
from hashlib import sha256

from agent.document.structure import text_of
from agent.document.text import gaps
from agent.gates import Gate
from agent.review.gaps import open_gaps
from bots.cards.approvals import MOST_GAPS
from bots.cards.common import gate_name
from bots.delivery.card import Card
from bots.events import Event
from bots.messages import Markdown, bullets, paragraphs
from bots.publishing.destination import Destination, Post
from bots.publishing.posts import post_of
from bots.publishing.sending import Sender
from bots.threads.thread import Thread
from memory.articles import Review


class Declined(Exception):
    """Nothing was sent, and the card says why."""

    def __init__(self, text: Markdown, buttons_for: str = "") -> None:
        super().__init__()
        self.card = Card(text, buttons_for=buttons_for)


async def cleared(name: str, event: Event, thread: Thread) -> Sender:
    """The only way to a `Sender`. Without a name, it is for this channel's only destination."""
    state = thread.state
    await _require_approver(event, thread)
    await _require_sign_off(event, thread)
    destination = _destination(name, thread)
    post = await post_of(state, thread.records, thread.channel)
    await _require_no_gaps(post, thread)
    # A thread that was deleted counts its articles from 1 again, and must not claim older posts.
    first = text_of((await thread.version(1))["draft"]["sections"])
    post = replace(post, key=f"{post.key}:{sha256(first.encode()).hexdigest()[:16]}")
    return Sender(destination, post, thread.records, state["article"], state["version"])


async def _require_approver(event: Event, thread: Thread) -> None:
    words, named = thread.words, (await thread.channel.approvers())["people"]
    if named and event.sender.id not in named:
        names = words.listed(named.values())
        raise Declined(words("publish.approvers_only", name=event.sender.name, names=names))


async def _require_sign_off(event: Event, thread: Thread) -> None:
    state, words, name = thread.state, thread.words, event.sender.name
    gate = state["gate"]
    if not state["version"]:
        raise Declined(words("publish.no_draft"), gate)
    if state["stage"] != "final":
        raise Declined(words("publish.not_signed_off", name=name, number=state["version"]), gate)
    # A click on a question is bound to that question, which names the version itself.
    clicked = event.gate if Gate.parse(event.gate).stage == "final" else ""
    seen = clicked or await thread.delivery.seen_at(event.sent_at)
    if not Gate.parse(seen).shows_same_text(Gate.parse(gate)):
        raise Declined(words("publish.stale", name=name, what=gate_name(gate, words)), gate)


def _destination(name: str, thread: Thread) -> Destination:
    words, here, everywhere = thread.words, thread.destinations, thread.services.destinations
    if not everywhere:
        raise Declined(words("publish.none_set"))
    if name and name not in everywhere:
        raise Declined(words("publish.not_set", site=name))
    if not here or (name and name not in here):
        raise Declined(words("publish.not_here"))
    if not name and len(here) > 1:
        choices = words.listed(Markdown(f"`publish {one}`") for one in here)
        raise Declined(words("publish.which", choices=choices), thread.state["gate"])
    return here[name or next(iter(here))]


async def _require_no_gaps(post: Post, thread: Thread) -> None:
    draft = (await thread.version(thread.state["version"]))["draft"]
    details = "\n".join([post.description, *post.tags])
    if found := [*open_gaps(draft, await _latest_review(thread)), *gaps(details)]:
        said = thread.words("publish.gaps", count=len(found))
        raise Declined(paragraphs(said, bullets(found[:MOST_GAPS])))


async def _latest_review(thread: Thread) -> Review | None:
    """A version whose scoring was stopped still has the slots that were found before it."""
    for number in range(thread.state["version"], 0, -1):
        if review := await thread.review(number):
            return review
    return None

"""A piece that is made from an article gets a thread of its own."""

import time

from agent.document.text import shortened
from agent.state import Reply, title
from bots.cards.common import markdown_of
from bots.delivery.card import Card
from bots.events import Event, Person, Place
from bots.export.versions import images_in
from bots.messages import Markdown
from bots.threads.thread import Thread
from bots.turns.referrals import event_of
from memory.threads import Upload


async def branch(thread: Thread, key: str, reply: Reply, *, is_unrelated: bool = False) -> None:
    """Hand a request on, with the article, as if it had been made in a new thread."""
    platform, words = thread.platform, thread.words
    place = await platform.branch(thread.place, key, shortened(reply["text"], 90))
    if place is None and thread.state["stage"] != "final":
        await thread.post(key, Card(words("notice.cannot_branch")))
        return
    other = Thread(thread.services, place or thread.place, thread.receive, reply["text"])
    asked = event_of(reply, thread)  # its channels are read anew, for those who can see that thread
    request = _event(f"{key}:request", other.place, reply, reply["text"])
    request = request.model_copy(
        update={"attachments": asked.attachments, "channels": asked.channels}
    )
    if thread.state["version"] and not is_unrelated:
        version = await thread.version(thread.state["version"])
        for name, data in (await images_in(thread.records, version)).items():
            await other.records.keep_image_file(name, data)  # a translation keeps them
        original = markdown_of(version)
        await other.records.uploads.put(key, Upload(name=title(thread.state), text=original))
        request = request.model_copy(update={"original": key})
    if place is None:  # with no threads to open, it becomes the next article here
        await thread.receive(_event(f"{key}:new", thread.place, reply, "new"))
    else:
        back, forth = await platform.link(thread.place), await platform.link(place)
        origin = "notice.asked_in" if is_unrelated else "notice.branched_from"
        await other.post(key, Card(words(origin, title=title(thread.state), link=Markdown(back))))
        await thread.post(key, Card(words("notice.branched", link=Markdown(forth))))
    await thread.receive(request)


def _event(key: str, place: Place, reply: Reply, text: str) -> Event:
    by = reply["by"]
    sender = Person(id=by["id"], name=by["name"], time_zone=reply.get("time_zone", ""))
    return Event(
        key=key,
        kind="referral",
        place=place,
        sender=sender,
        text=text,
        sent_at=time.time(),
        to_bot=True,
    )

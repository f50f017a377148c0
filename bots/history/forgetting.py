"""`forget me`, for the messages of a person that were read as a source."""

from agent.history.passages import without_erased
from bots.events import Event, Place
from bots.threads.thread import Thread
from memory.excerpts import erase_messages_of


async def forget_messages(event: Event, thread: Thread) -> None:
    """Only its own turn may write a thread's state, so each that read them is sent a deletion."""
    storage, person = thread.services.storage, event.place.person_key(event.sender.id)
    for thread_id in await erase_messages_of(storage.store, person):
        if row := await storage.inbox.thread(thread_id):
            there = {
                "key": f"{event.key}:{thread_id}",
                "place": Place.model_validate_json(row.place),
            }
            await thread.receive(event.deleted(at=event.sent_at).model_copy(update=there))


async def drop_erased(thread: Thread) -> None:
    passages = (await without_erased(thread.state, thread.records))["passages"]
    if passages != thread.state["passages"]:
        await thread.pause_with({"passages": passages})
        await thread.services.storage.prune(thread.place.id)

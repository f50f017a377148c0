"""What becomes of one event: it is ignored, refused, answered here, or handed to the graph."""

from contextlib import suppress

from agent.conversation.agenda import is_overheard
from agent.gates import Gate
from agent.research.material import keep_source, unreadable
from agent.sources.documents import Document
from agent.state import Reply, has_work_left
from agent.style.forgetting import note_repetition
from agent.style.guides import proposals
from bots.commands.declaration import Command
from bots.commands.parsing import command_in
from bots.commands.registry import DECLARATIONS
from bots.delivery.card import Card
from bots.events import Event
from bots.history.forgetting import drop_erased
from bots.history.requests import excerpts_for, may_need_chat
from bots.messages import Markdown
from bots.platform import Refused
from bots.routines.runs import is_first_draft_of_run
from bots.threads.thread import Thread
from bots.threads.time_zones import time_zone_of
from bots.turns.reminders import remind
from bots.uploads import LONG_PASTE, MAX_FILES, paste_key, read_attachments, report
from memory.articles import Author
from memory.threads import Upload

_NEEDED_FOR_REFERRALS = {"sender", "sent_at", "message_id", "mentions", "attachments", "channels"}


async def admit(event: Event, thread: Thread, *, is_ours: bool) -> Reply | None:
    """The reply for the graph, or None if the event has been dealt with."""
    if event.kind == "deletion":
        await drop_erased(thread)
        return None
    if event.kind == "reminder":
        await remind(event, thread)
        return None
    if event.kind == "thumbs_up":
        if not await _approves_the_plan(event, thread):
            return None
        click = {"kind": "click", "text": "approve", "gate": thread.state["gate"], "to_bot": True}
        event = event.model_copy(update=click)
    return await _admit_words(event, thread, is_ours=is_ours)


async def _admit_words(event: Event, thread: Thread, *, is_ours: bool) -> Reply | None:
    command = await command_in(event, thread)
    seen = event.gate or await thread.delivery.seen_at(event.sent_at)
    if command and not is_ours:  # rules that were proposed here are confirmed without a mention
        is_ours = bool(await proposals(thread.records).all())
    if not _is_listening(event, command, seen, thread, is_ours=is_ours):
        return None
    if event.kind != "referral" and not thread.services.access.serves(event.sender, event.place):
        await _refuse_access(event, thread)
        return None
    reply = await _reply(event, seen, thread)
    if event.is_aside:
        return reply if event.kind != "edit" else None
    if event.kind == "message" and not command and is_overheard(reply, thread.state):
        # Most of this is not for the bot, so nothing is refused, and no file read, until it is.
        return reply if len(event.text) <= thread.services.limits.request_characters else None
    if refusal := await _refusal(event, command, thread):
        await thread.answer(event, refusal)
        return None
    if command is None:
        return await _with_material(reply, event, thread, is_ours=is_ours)
    return await _obey(command, reply, event, thread)


async def _approves_the_plan(thumbs_up: Event, thread: Thread) -> bool:
    """People react to anything, so one that is not on the waiting plan gets no answer."""
    gate, sender = thread.state["gate"], thumbs_up.sender
    return (
        Gate.parse(gate).stage == "plan"
        and not sender.is_bot
        and thread.services.access.serves(sender, thumbs_up.place)
        and await thread.delivery.shown_by(thumbs_up.message_id) == gate
    )


async def _obey(command: Command, reply: Reply, event: Event, thread: Thread) -> Reply | None:
    declaration = DECLARATIONS[command.name]
    if declaration.handler:
        await declaration.handler(command, event, thread)
    return await declaration.to_graph(command, reply, thread) if declaration.to_graph else None


def _is_listening(
    event: Event, command: Command | None, seen: str, thread: Thread, *, is_ours: bool
) -> bool:
    state = thread.state
    if event.to_bot or has_work_left(state):
        return True
    if state["stage"] == "idle":
        return is_ours
    # A reply that was written before the final was posted is still about the draft.
    is_after_final = Gate.parse(seen) == Gate(state["article"], "final", state["version"])
    return not is_after_final or event.kind != "edit" or bool(command)


async def _refuse_access(event: Event, thread: Thread) -> None:
    if event.to_bot and not event.sender.is_bot:
        with suppress(Refused):
            card = Card(thread.words("general.not_allowed"), only_for=event.sender.id)
            await thread.post(f"{event.key}:answer", card)


async def _refusal(event: Event, command: Command | None, thread: Thread) -> Markdown | None:
    words, limits, name = thread.words, thread.services.limits, event.sender.name
    if event.kind == "edit":
        return words("general.edited", name=name)
    if len(event.text) > limits.request_characters:
        return words(
            "general.request_too_long", size=len(event.text), limit=limits.request_characters
        )
    if len(event.attachments) > MAX_FILES:
        return words("general.too_many_files", limit=MAX_FILES)
    if command and not DECLARATIONS[command.name].permits(command, event, thread):
        return words("general.admins_only")
    starts_work = command is None or DECLARATIONS[command.name].starts_work
    if starts_work and limits.running_articles and not thread.state["version"]:
        running = await thread.services.storage.inbox.threads_ahead_of(event.key)
        # Nobody would send a routine's request again, and a person has few routines.
        if running >= limits.running_articles and not await is_first_draft_of_run(thread):
            return words("general.too_many_running", name=name, limit=limits.running_articles)
    return None


async def _reply(event: Event, seen: str, thread: Thread) -> Reply:
    sender = event.sender
    return Reply(
        key=event.key,
        by=Author(id=sender.id, name=sender.name, key=event.place.person_key(sender.id)),
        text=event.text,
        order="",
        number=0,
        seen=seen,
        to_bot=event.to_bot,
        is_aside=event.is_aside,
        is_rule=False,
        is_in_style=False,
        uploads=[],
        original=event.original,
        read_as=event.read_as,
        recalls=event.recalls,
        search=event.search,
        sent_at=event.sent_at,
        time_zone=await time_zone_of(sender, event.place, thread.records.store),
        event=event.model_dump(mode="json", include=_NEEDED_FOR_REFERRALS),
    )


async def _with_material(
    reply: Reply, event: Event, thread: Thread, *, is_ours: bool
) -> Reply | None:
    if (excerpts := await excerpts_for(reply, event, thread)) is None:
        return None
    if event.uploads is not None:
        reply["uploads"] += event.uploads
    elif not await _take_attachments(reply, event, thread):
        return None
    elif not is_ours and thread.state["stage"] == "idle" and event.place.audience != "direct":
        await _read_discussion(event, thread)
    if excerpts:
        reply["uploads"] += excerpts
        reply["event"]["excerpts"] = list(excerpts)  # a part that must wait reads nothing again
    reply["may_need_chat"] = may_need_chat(event, thread.state)
    await note_repetition(thread.records, reply["text"])
    return reply


async def _take_attachments(reply: Reply, event: Event, thread: Thread) -> bool:
    """Add them to the reply, and say whether there is anything for the graph to do."""
    files = await read_attachments(event, thread, keeps_images=True)
    if not (event.text or files.documents) and files.images:
        return False
    if files.causes and not (files.documents or files.images):
        # A draft is not to be changed on the word of a file that could not be read.
        if thread.state["version"] and set(files.causes) != {"unsupported"}:
            await thread.answer(event, thread.words("unreadable.untouched"))
            return False
        if not event.text:
            return False
    for position, document in enumerate(files.documents):
        if _is_long_paste(document, event, thread):
            reply["text"], key = document.text, paste_key(event.key)
        else:
            reply["uploads"].append(key := f"{event.key}:{position}")
        upload = Upload(name=document.title, text=document.text, comments=list(document.comments))
        await thread.records.uploads.put(key, upload | {"own_title": document.own_title})
    return True


def _is_long_paste(document: Document, event: Event, thread: Thread) -> bool:
    """Whether a file stands for the message itself."""
    fits = len(document.text) <= thread.services.limits.request_characters
    return document.title == LONG_PASTE and not event.text and fits


async def _read_discussion(event: Event, thread: Thread) -> None:
    """A thread that people were already talking in is material for the article."""
    title = thread.words("sources.discussion")
    try:
        history = await thread.platform.history(thread.place)
    except Refused as refusal:
        await report([unreadable(title, "no_history", str(refusal))], event, thread, part="history")
        return
    said = [
        await thread.platform.complete(one)
        for one in history
        if one.sent_at < event.sent_at and one.text and not one.to_bot
    ]
    if said:
        discussion = Document(title, "\n\n".join(f"{one.sender.name}: {one.text}" for one in said))
        await keep_source(thread.records.sources(thread.state["article"]), discussion, "discussion")

"""The command by which a person lets a thread see private messages that they asked for."""

from bots.commands.declaration import ButtonSpec, Command, Declaration, Group
from bots.events import Event
from bots.history.held import held
from bots.history.requests import fulfil
from bots.threads.thread import Thread
from memory.excerpts import held_requests

commands = Group("history")


async def _is_awaited(command: Command, event: Event, thread: Thread) -> bool:
    return bool(await held(thread.records))


@commands.add(
    Declaration(
        "share_messages",
        "share private messages|共享私密消息",
        not_as_question=True,
        applies=_is_awaited,
        is_in_help=False,
        button=ButtonSpec(("private",), "danger"),
        starts_work=True,
    )
)
async def share_messages(command: Command, event: Event, thread: Thread) -> None:
    """A click is for its own card's request, and the typed command for its sender's latest."""
    waiting = [one for one in await held(thread.records) if event.gate in ("", one.gate)]
    own = [one for one in waiting if one.event.sender.id == event.sender.id]
    if not own:
        name = waiting[0].event.sender.name if waiting else ""
        await thread.answer(
            event, thread.words("history.not_yours" if name else "history.none", name=name)
        )
        return
    request = own[0]
    thread.latest_text = request.event.text  # the answer is in the request's language
    if (keys := await fulfil(request, thread, is_confirmed=True)) is not None:
        again = {"key": f"{request.event.key}:confirmed", "kind": "referral", "to_bot": True}
        await thread.receive(request.event.model_copy(update=again | {"excerpts": keys}))
    await held_requests(thread.records).delete(request.gate)
    await thread.retire_buttons()

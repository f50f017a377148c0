"""The graph only recognises talk of a routine. The bot's commands do the rest."""

from agent.context import Context
from agent.state import Notice, Reply, notice
from memory.routines import Proposal, Routine, Routines


async def proposal_in(context: Context) -> Proposal | None:
    return await Routines(context.store).proposals.get(context.thread.thread)


async def routine_in(context: Context) -> Routine | None:
    return await Routines(context.store).in_thread(context.thread.thread)


def set_routine(request: Reply) -> Notice:
    return notice("command", reply=request, typed=f"set routine: {request['text']}", files=False)


def start_routine(approval: Reply) -> Notice:
    return notice("command", reply=approval, typed="start routine", files=False)

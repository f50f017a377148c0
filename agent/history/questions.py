"""The messages that a question or a small job is about, where no article holds them."""

from agent.briefing import EXCHANGES_SHOWN
from agent.context import Context
from agent.history.passages import digest, excerpts_among
from agent.state import State
from memory.articles import Passage


async def messages_in_view(keys: list[str], state: State, context: Context) -> list[Passage]:
    """Those among a message's own keys, or else the last that were asked about."""
    earlier = (one.get("files") for one in reversed(state["talk"][-EXCHANGES_SHOWN:]))
    read = await excerpts_among(keys or next(filter(None, earlier), []), context.thread)
    loose = [one for one in read.values() if one["article"] != state["article"]]
    return await digest(loose, state, context) if loose else []

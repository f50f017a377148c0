"""A message may mean a channel that it does not mention, as in "from this channel".

The call that reads the message says so. The bot then reads the chat, and brings it again.
"""

from collections.abc import Iterable

from pydantic import BaseModel

from agent.llm.forms import Form, extended
from agent.state import Notice, Reply, notice


class ChatNeed(BaseModel):
    """The field that `_needs_chat.md` asks for."""

    needs_chat: bool = False


def may_need_chat(replies: Iterable[Reply]) -> bool:
    return any(reply.get("may_need_chat") for reply in replies)


def with_chat_need(form: type[Form]) -> type[Form]:
    return extended(form, ChatNeed)


def needs_chat(reading: BaseModel) -> bool:
    return isinstance(reading, ChatNeed) and reading.needs_chat


def again_with_chat(replies: Iterable[Reply]) -> list[Notice]:
    return [notice("with_chat", reply=reply) for reply in replies]

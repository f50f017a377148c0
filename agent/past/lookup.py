"""What a message needs looked up. The call that reads the message says so, at no further cost."""

from pydantic import BaseModel

from agent.llm.forms import Form, extended
from agent.state import Reply


class Lookup(BaseModel):
    """The fields that `_lookup.md` asks for."""

    recalls: bool = False
    search: str = ""


def with_lookup(form: type[Form]) -> type[Form]:
    """For a channel that has past pieces. Elsewhere a form stays as it is."""
    return extended(form, Lookup)


def with_reading_of(reply: Reply, reading: BaseModel) -> Reply:
    if not isinstance(reading, Lookup):
        return reply
    return reply | {"recalls": reading.recalls, "search": reading.search.strip()}


def wants_search(reply: Reply) -> bool:
    return bool(reply.get("recalls") or reply.get("search"))


def query_for(reply: Reply) -> str:
    """A message's own words, widened with the model's."""
    return f"{reply['text']} {reply.get('search', '')}"

"""What a message needs looked up. The call that reads the message says so, at no further cost."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import BaseModel, create_model

from agent.state import Reply

Form = TypeVar("Form", bound=BaseModel)


class Lookup(BaseModel):
    """The fields that `_lookup.md` asks for."""

    recalls: bool = False
    search: str = ""


@cache
def with_lookup(form: type[Form]) -> type[Form]:
    """For a channel that has past pieces. Elsewhere a form stays as it is."""
    bases: tuple[Any, ...] = (form, Lookup)
    return cast(type[Form], create_model(form.__name__, __base__=bases))


def with_reading_of(reply: Reply, reading: BaseModel) -> Reply:
    if not isinstance(reading, Lookup):
        return reply
    return reply | {"recalls": reading.recalls, "search": reading.search.strip()}


def wants_search(reply: Reply) -> bool:
    return bool(reply.get("recalls") or reply.get("search"))


def query_for(reply: Reply) -> str:
    """A message's own words, widened with the model's."""
    return f"{reply['text']} {reply.get('search', '')}"

"""State that an earlier release stored, as today's nodes and cards expect it."""

from collections.abc import Mapping
from typing import Any, cast

from agent.state import State, blank
from memory.articles import Limit

# Nodes that a stored thread may be about to run, and those that do their work.
RETIRED_NODES = {"outline": "plan", "realign": "draft"}


def upgraded(stored: Mapping[str, Any]) -> State:
    """Keys are only ever added, so what is missing gets its default."""
    defaults = blank()
    state = {**defaults, **stored}
    brief, draft = state["brief"], state["draft"]
    # Format 1 has a length in words and a limit in characters, in place of `limits`.
    characters = brief.get("character_limit", 0)
    state["brief"] = {**defaults["brief"], "limits": _limits(brief, characters), **brief}
    state["draft"] = {**defaults["draft"], "limits": _limits(draft, characters), **draft}
    # It also started a halted parallel draft again, and found the branches by their prompts.
    if "limits" not in brief and state["unfinished"] == "prepare" and state["bodies"]:
        state["unfinished"] = "stitch"
    return cast(State, state)


def _limits(stored: Mapping[str, Any], characters: int) -> list[Limit]:
    if characters:
        return [Limit(section="", unit="characters", least=0, most=characters, target=0)]
    words = stored.get("length", 0)
    return [Limit(section="", unit="words", least=0, most=0, target=words)] if words else []

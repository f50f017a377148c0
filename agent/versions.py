"""Make the next version. Versions are only ever added."""

from collections.abc import Sequence
from typing import Literal

from langgraph.types import Command

from agent.context import Context
from agent.document.citations import cited
from agent.document.structure import text_of
from agent.gates import Gate
from agent.state import Reply, State, notice
from memory.articles import Draft, Making, Version


def next_version(state: State, draft: Draft, made_by: Making, asked: Sequence[Reply]) -> Version:
    """A version that is ready to be published."""
    return Version(
        number=state["version"] + 1,
        draft=draft,
        passages=cited(text_of(draft["sections"]), state["passages"]),
        made_by=made_by,
        asked=[{"id": r["by"]["id"], "name": r["by"]["name"], "text": r["text"]} for r in asked],
        restored=0,
        undo_to=state["version"],
    )


async def publish(state: State, context: Context) -> Command[Literal["score", "scope", "listen"]]:
    """Add a version, and show it."""
    version, article = state["proof"], state["article"]
    assert version is not None
    old, new = state["draft"]["sections"], version["draft"]["sections"]
    if state["version"] and text_of(new) == text_of(old):
        same = notice("unchanged", why="identical", words="")
        return Command(goto="listen", update={"proof": None, "notices": [same]})
    number = version["number"]
    await context.thread.versions(article).put(str(number), version)
    await context.thread.unpublished.clear()
    update = {
        "draft": version["draft"],
        "proof": None,
        "version": number,
        "stage": "draft",
        "gate": str(Gate(article, "draft", number)),
        "approvals": [],
        "notices": [notice("version", number=number, cleared=bool(state["approvals"]))],
    }
    # A text that is sent in with a request is scored once that has been made.
    has_request = state["changes"] and version["made_by"] in ("import", "upload")
    return Command(goto="scope" if has_request else "score", update=update)


async def after_no_change(state: State, context: Context) -> Literal["score", "listen"]:
    """A version may still lack its scores. Open suggestions come first: both are numbered."""
    review = await context.thread.reviews(state["article"]).get(str(state["version"]))
    return "listen" if review or state["suggestions"] else "score"

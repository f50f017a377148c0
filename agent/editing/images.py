"""The images that people have attached for an article, as the editor and router see them."""

from agent.document.images import placed_in
from agent.document.structure import text_of
from agent.state import State
from memory.images import AttachedImage
from memory.threads import ThreadRecords


async def attached(state: State, records: ThreadRecords) -> dict[str, AttachedImage]:
    """By name, oldest first."""
    images = (await records.images(state["article"]).all()).items()
    return dict(sorted(images, key=lambda one: (one[1]["at"], one[1]["position"])))


def placed(state: State) -> set[str]:
    return {one.name for one in placed_in(text_of(state["draft"]["sections"]))}

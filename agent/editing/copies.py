"""Noticing that a reply brings back the article, attached or pasted, with somebody's edits."""

from typing import NamedTuple

from agent.context import Context
from agent.document.returned import beyond_cover_note, is_copy_of, likeness, take_back
from agent.document.structure import text_of
from agent.document.text import length
from agent.editing.typed import is_typed_edit
from agent.state import Reply, State
from memory.articles import Article, Draft

SHORTEST_PASTE = 100  # words; less may be a quotation from a short piece


class Copy(NamedTuple):
    text: str
    credit: Reply  # who sent it, and under what name or with what note
    rest: Reply  # whatever else the reply says or brings


async def copy_in(reply: Reply, state: State, context: Context) -> Copy | None:
    if not state["version"]:
        return None
    article = state["draft"]["sections"]
    for key in reply["uploads"]:
        upload = await context.thread.uploads.get(key)
        if upload and is_copy_of(upload["text"], article):
            others = [other for other in reply["uploads"] if other != key]
            rest = reply | {"text": beyond_cover_note(reply["text"]), "uploads": others}
            return Copy(upload["text"], reply | {"text": reply["text"] or upload["name"]}, rest)
    if not _is_pasted_copy(reply["text"], article):
        return None
    note, text = _split_off_note(reply["text"], article)
    return Copy(f"{text}\n", reply | {"text": note}, reply | {"text": beyond_cover_note(note)})


def _is_pasted_copy(text: str, article: Article) -> bool:
    is_long = length(text) >= SHORTEST_PASTE
    return is_long and is_copy_of(text, article) and not is_typed_edit(text, article)


def _split_off_note(paste: str, article: Article) -> tuple[str, str]:
    """A first line such as "here is my version:" is not part of the article."""
    first, _, rest = paste.partition("\n")
    is_note = first.rstrip().endswith((":", "：")) or not beyond_cover_note(first)
    if is_note and not first.startswith("#") and first not in text_of(article):
        return first.strip(), rest.lstrip("\n")
    return "", paste


async def merged(copy: Copy, draft: Draft, state: State, context: Context) -> Draft:
    """The draft with the copy's edits. They were made to the version that it is most like."""
    versions = (await context.thread.versions(state["article"]).all()).values()
    base = max(versions, key=lambda v: (likeness(copy.text, v["draft"]["sections"]), v["number"]))
    return take_back(copy.text, base["draft"]["sections"], draft, state["passages"])

"""A stored version as a file, and what that file reads as when it comes back untouched."""

import asyncio
from typing import cast

from agent.document.citations import render
from agent.document.languages import tag_of
from agent.document.structure import title_of
from agent.editing.copies import BASIC_DOCX
from agent.sources import isolation
from agent.sources.documents import Unreadable
from bots.export.errors import NoFont
from bots.export.formats import Format, basic_docx, export, tracked_changes
from memory.articles import Version


async def exported(version: Version, kind: Format) -> bytes:
    return await asyncio.to_thread(export, _markdown(version), kind, **_properties(version))


async def compared(old: Version, new: Version) -> bytes:
    """A Word file with tracked changes."""
    texts = _markdown(old), _markdown(new)
    return await asyncio.to_thread(tracked_changes, *texts, **_properties(new))


async def read_back(version: Version, kind: str) -> str:
    """Empty if no such file can be made or read."""
    try:
        if kind == BASIC_DOCX:
            data = await asyncio.to_thread(basic_docx, _markdown(version))
        else:
            data = await exported(version, cast(Format, kind))
        return (await isolation.read(f"copy.{kind}", data)).text
    except (NoFont, Unreadable):
        return ""


def _markdown(version: Version) -> str:
    return render(version["draft"], version["passages"])


def _properties(version: Version) -> dict[str, str]:
    draft = version["draft"]
    return {"title": title_of(draft["sections"]), "language": tag_of(draft["language"])}

"""A stored version as a file, and what that file reads as when it comes back untouched."""

import asyncio
from typing import Any, cast

from agent.document.citations import render
from agent.document.images import placed_in
from agent.document.languages import tag_of
from agent.document.structure import title_of
from agent.editing.copies import BASIC_DOCX
from agent.sources import isolation
from agent.sources.documents import Unreadable
from bots.export.errors import NoFont
from bots.export.formats import Format, Images, basic_docx, export, tracked_changes
from bots.platform import File
from memory.articles import Version
from memory.threads import ThreadRecords


async def images_in(records: ThreadRecords, *versions: Version) -> Images:
    placed = (one for version in versions for one in placed_in(_markdown(version)))
    return await records.image_files(dict.fromkeys(one.name for one in placed))


async def exported(records: ThreadRecords, version: Version, kind: Format) -> bytes:
    options = _options(version, await images_in(records, version))
    return await asyncio.to_thread(export, _markdown(version), kind, **options)


async def beside(records: ThreadRecords, version: Version, kind: Format) -> tuple[File, ...]:
    """Plain text cannot hold its images, so they go with it as files."""
    images = await images_in(records, version) if kind == "txt" else {}
    return tuple(File(name, data) for name, data in images.items())


async def compared(records: ThreadRecords, old: Version, new: Version) -> bytes:
    """A Word file with tracked changes."""
    options = _options(new, await images_in(records, old, new))
    return await asyncio.to_thread(tracked_changes, _markdown(old), _markdown(new), **options)


async def read_back(records: ThreadRecords, version: Version, kind: str) -> str:
    """Empty if no such file can be made or read."""
    try:
        if kind == BASIC_DOCX:
            data = await asyncio.to_thread(basic_docx, _markdown(version))
        else:
            data = await exported(records, version, cast(Format, kind))
        return (await isolation.read(f"copy.{kind}", data)).text
    except (NoFont, Unreadable):
        return ""


def _markdown(version: Version) -> str:
    return render(version["draft"], version["passages"])


def _options(version: Version, images: Images) -> dict[str, Any]:
    draft = version["draft"]
    title, language = title_of(draft["sections"]), tag_of(draft["language"])
    return {"title": title, "language": language, "images": images}

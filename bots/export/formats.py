"""The formats that an article can be exported to."""

from collections.abc import Mapping
from io import BytesIO
from types import MappingProxyType
from typing import Literal
from zipfile import ZipFile

from agent.document.images import embedded

Format = Literal["md", "html", "docx", "pdf", "txt", "zip"]
Images = Mapping[str, bytes]  # those that were attached, by their names in the text

NO_IMAGES: Images = MappingProxyType({})


def export(
    markdown: str,
    format: Format,  # noqa: A002
    *,
    title: str,
    language: str,
    images: Images = NO_IMAGES,
) -> bytes:
    """The file's bytes. The title and the language tag go into its properties."""
    # Each writer is imported when first wanted: most runs need none, and two are large.
    match format:
        case "md":
            return embedded(markdown, images).encode()
        case "zip":
            return _zipped({"index.md": markdown.encode(), **images})
        case "txt":
            from bots.export.text import as_text

            return f"{as_text(markdown)}\n".encode()
        case "html":
            from bots.export.html import write
        case "docx":
            from bots.export.docx import write
        case "pdf":
            from bots.export.pdf import write
    return write(markdown, title, language, images)


def _zipped(files: Mapping[str, bytes]) -> bytes:
    archive = BytesIO()
    with ZipFile(archive, "w") as folder:
        for name, data in files.items():
            folder.writestr(name, data)
    return archive.getvalue()


def basic_docx(markdown: str) -> bytes:
    """A Word file as the first release made it, to compare with one that comes back."""
    from bots.export.docx import write

    return write(markdown, "", "en", NO_IMAGES, is_basic=True)


def tracked_changes(
    before: str, after: str, *, title: str, language: str, images: Images = NO_IMAGES
) -> bytes:
    """A Word file of one text, with the changes that make it the other."""
    from bots.export.redline import write

    return write(before, after, title, language, images)

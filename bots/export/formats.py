"""The formats that an article can be exported to."""

from typing import Literal

Format = Literal["md", "html", "docx", "pdf"]


def export(markdown: str, format: Format, *, title: str, language: str) -> bytes:  # noqa: A002
    """The file's bytes. The title and the language tag go into its properties."""
    # Each writer is imported when first wanted: most runs need none, and two are large.
    match format:
        case "md":
            return markdown.encode()
        case "html":
            from bots.export.html import write
        case "docx":
            from bots.export.docx import write
        case "pdf":
            from bots.export.pdf import write
    return write(markdown, title, language)


def basic_docx(markdown: str) -> bytes:
    """A Word file as the first release made it, to compare with one that comes back."""
    from bots.export.docx import write

    return write(markdown, "", "en", is_basic=True)


def tracked_changes(before: str, after: str, *, title: str, language: str) -> bytes:
    """A Word file of one text, with the changes that make it the other."""
    from bots.export.redline import write

    return write(before, after, title, language)

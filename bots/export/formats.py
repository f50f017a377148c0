"""The formats that an article can be exported to."""

from typing import Literal

Format = Literal["md", "html", "docx", "pdf"]


class NoFont(Exception):
    """No installed font covers a script in the text, such as "CJK" or "Thai"."""

    def __init__(self, script: str) -> None:
        super().__init__(f"No installed font covers {script} text.")
        self.script = script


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

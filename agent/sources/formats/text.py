"""Plain text and Markdown."""

from agent.sources.documents import Contents
from agent.sources.formats.file import WEB_PAGE, File


def read_markdown(file: File) -> Contents:
    return Contents(file.text())


def read_text(file: File) -> Contents:
    if WEB_PAGE.match(file.data):
        from agent.sources.formats.web.html import read_html

        read_html(file)  # raises for a sign-in page; any other HTML was pasted on purpose
    return Contents(file.text())

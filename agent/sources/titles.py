"""The title that a file gives itself, which tells a reader more than its name does."""

from urllib.parse import unquote

from agent.document.front_matter import title_in
from agent.document.markdown import block_tokens, plain
from agent.document.text import shortened
from agent.sources.documents import Document

OPENING, LONGEST_TITLE = 20_000, 200  # characters


def own_title(document: Document) -> str:
    """In its properties or front matter, or the one main heading that it opens with; else ""."""
    if document.url and document.title not in unquote(document.url):
        return ""  # a web page goes by its title already
    opening = document.text[:OPENING]
    title = document.own_title or title_in(opening) or _opening_heading(opening)
    return shortened(title, LONGEST_TITLE)


def _opening_heading(text: str) -> str:
    """The first of several, such as "Introduction", only heads a section."""
    tokens = [token for token in block_tokens(text) if token.type != "front_matter"]
    main = [position for position, token in enumerate(tokens) if token.tag == "h1"]
    return plain(tokens[1].content) if main == [0] else ""

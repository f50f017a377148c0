"""What a message carries beside its text: files, forwarded messages and pasted tables."""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from bots.events import Attachment
from bots.slack.mrkdwn import to_markdown
from bots.slack.web import Json


def attachments(message: Json, bot_user_id: str) -> tuple[Attachment, ...]:
    """None of it joins the text, so a forwarded "approve" or mention is only something to read."""
    found = _files(message)
    tables = list(_tables(message.get("blocks")))
    for part in message.get("attachments", ()):
        if part.get("is_share") or part.get("is_msg_unfurl"):
            texts = (to_markdown(text, bot_user_id) for text in _forwarded(part) if text)
            if said := "\n\n".join(dict.fromkeys(filter(None, [*texts, *_tables(part)]))):
                found.append(Attachment.quoting(part.get("author_name", ""), said))
            found += _files(part)
        else:
            tables += _tables(part)
    if tables:
        found.append(Attachment.holding("table.md", "\n\n".join(dict.fromkeys(tables))))
    return tuple(found)


def all_words(message: Json) -> str:
    """All that a reader of a message sees. Integrations put theirs into blocks and attachments."""
    parts = [message.get("text", ""), *_block_texts(message.get("blocks", ()))]
    for part in message.get("attachments", ()):
        if part.get("from_url") and not (part.get("is_share") or part.get("is_msg_unfurl")):
            continue  # the preview of a web page, which nobody here wrote
        own = [part.get(name) for name in ("pretext", "author_name", "title", "text")]
        own += [*_fields(part), *_block_texts(part.get("blocks", ()))]
        parts += own if any(own) else [part.get("fallback")]
    texts = [to_markdown(part, "nobody") for part in parts if part]
    files = (f"(file: {file.name})" for file in _files(message) if file.name)
    return "\n".join(dict.fromkeys([*texts, *_tables(message), *files]))


def _forwarded(part: Json) -> list[str]:
    """An integration's message has its words in blocks, fields or attachments of its own."""
    blocks = list(part.get("blocks") or ())
    for original in part.get("message_blocks") or ():
        blocks += original.get("message", {}).get("blocks", ())
    texts = [part.get(name) or "" for name in ("pretext", "title", "text")]
    if not part.get("text"):
        texts += [escape(_words(block)) for block in blocks if block.get("type") == "rich_text"]
    texts += [*_fields(part), *_block_texts(blocks)]
    texts += [text for inner in part.get("attachments") or () for text in _forwarded(inner)]
    is_read = any(texts) or _files(part) or any(_tables(part))
    return texts if is_read else [part.get("fallback") or ""]


def _fields(part: Json) -> list[str]:
    return [f"{one.get('title', '')}: {one.get('value', '')}" for one in part.get("fields") or ()]


def _block_texts(blocks: Iterable[Json]) -> Iterator[str]:
    """Rich text is left out, since a message's `text` repeats it."""
    for block in blocks:
        if block.get("type") in ("header", "section", "context", "markdown"):
            for one in (block.get("text"), *block.get("fields", ()), *block.get("elements", ())):
                yield one.get("text", "") if isinstance(one, dict) else one or ""


def from_file(file: Json) -> Attachment:
    """In a shared channel a file may come as an id alone, to be looked up later."""
    return Attachment(name=file.get("name", ""), size=file.get("size", 0), location=file["id"])


def _files(message: Json) -> list[Attachment]:
    files = message.get("files") or ()
    return [from_file(file) for file in files if file.get("mode") != "tombstone"]


def _tables(node: object) -> Iterator[str]:
    """As Markdown, from wherever Slack has nested them."""
    if isinstance(node, dict) and node.get("type") == "table":
        rows = [[_cell(cell) for cell in row] for row in node.get("rows", ())]
        if width := max(map(len, rows), default=0):
            rows.insert(1, ["---"] * width)
            yield "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _tables(child)


def _cell(cell: object) -> str:
    return " ".join(_words(cell).split()).replace("|", r"\|")


def _words(node: object) -> str:
    if not isinstance(node, dict):
        return "" if node is None else str(node)
    if "elements" in node:
        gap = "" if node.get("type") == "rich_text_section" else " "
        return gap.join(map(_words, node["elements"]))
    if node.get("text") and node.get("url") not in (None, node["text"]):
        return f"{node['text']} ({node['url']})"
    fields = ("text", "value", "url", "name", "user_id", "channel_id", "fallback")
    return next((str(node[name]) for name in fields if node.get(name) not in (None, "")), "")

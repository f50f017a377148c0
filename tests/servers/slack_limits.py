"""What Slack refuses and whom it notifies. Where Slack's rules are unpublished, the worst case."""

import re

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
CALLS_PER_MINUTE = {
    "chat.delete": 50,
    "chat.postEphemeral": 100,
    "chat.postMessage": 300,
    "chat.update": 50,
    "conversations.history": 50,
    "conversations.replies": 50,
    "files.completeUploadExternal": 100,
    "files.getUploadURLExternal": 100,
    "files.info": 100,
    "reactions.add": 50,
    "users.info": 100,
    "views.open": 100,
}

_TOKEN = re.compile(r"<(?:@([UW][A-Z0-9]+)|!(here|channel|everyone|group|subteam\^\w+))[|>]")
_BARE = re.compile(r"(?<![A-Za-z0-9])@([A-Za-z0-9][A-Za-z0-9-]*)")
_URL = re.compile(r"https?://[\w./@:-]+")


class SlackError(Exception):
    """Answered as `{"ok": false, "error": ...}`."""


def require(condition, error):
    if not condition:
        raise SlackError(error)


def length(text):
    return len(text.encode("utf-16-le")) // 2


def markdown_of(blocks):
    return [block["text"] for block in blocks if block["type"] == "markdown"]


def characters_in(blocks):
    sections = [block["text"]["text"] for block in blocks if block["type"] == "section"]
    return sum(map(length, [*markdown_of(blocks), *sections]))


def buttons_of(blocks):
    return [each for block in blocks if block["type"] == "actions" for each in block["elements"]]


def check_message(text, blocks, *, max_text):
    require(text or blocks, "no_text")
    require(len(text.encode()) <= max_text, "msg_too_long")
    texts = markdown_of(blocks)
    require(all(texts), "invalid_blocks")
    require(sum(map(length, texts)) <= 12_000, "msg_blocks_too_long")
    require(len(blocks) - len(texts) + sum(map(_expansion, texts)) <= 50, "invalid_blocks")
    for block in blocks:
        require(block["type"] in ("markdown", "section", "actions"), "invalid_blocks")
        if block["type"] == "section":
            require(0 < length(block["text"]["text"]) <= 3000, "invalid_blocks")
        if block["type"] == "actions":
            ids = [button["action_id"] for button in block["elements"]]
            require(0 < len(ids) == len(set(ids)) <= 25, "invalid_blocks")
    for button in buttons_of(blocks):
        require(0 < length(button["text"]["text"]) <= 75, "invalid_blocks")
        require(0 < len(button.get("value", "none")) <= 2000, "invalid_blocks")


def check_view(view):
    require(0 < len(view["title"]["text"]) <= 24, "invalid_arguments")
    require(0 < len(view["submit"]["text"]) <= 24, "invalid_arguments")
    require(len(view.get("private_metadata", "")) <= 3000, "invalid_arguments")


def _expansion(markdown):
    """Each heading, table, rule and fence is a block, and so is each run of text between them."""
    kinds = ""
    rows = 0
    for token in MARKDOWN.parse(markdown):
        rows = 0 if token.type == "table_open" else rows + (token.type == "tr_open")
        require(rows <= 100, "invalid_blocks")
        if token.type in ("heading_open", "table_open", "hr", "fence"):
            kinds += "B"
        elif token.type in ("paragraph_open", "code_block"):
            kinds += "t"
    return len(re.findall("B|t+", kinds))


def mentions(text, blocks):
    """Every user id, broadcast and handle that any reading of the message could notify."""
    sections = [block["text"]["text"] for block in blocks if block["type"] == "section"]
    found = [name for each in (text, *sections) for name in _tokens(each) + _bare(each)]
    for markdown in markdown_of(blocks):
        found += _tokens(markdown)
        found += [name for name in _bare(markdown) if name in ("here", "channel", "everyone")]
        for prose in _prose(markdown):
            found += _tokens(prose) + _bare(prose)
    return list(dict.fromkeys(found))


def _prose(markdown):
    """The runs of text outside code, with escapes and entities read."""
    inline = [child for token in MARKDOWN.parse(markdown) for child in token.children or ()]
    return [token.content for token in inline if token.type == "text"]


def _tokens(text):
    return [user or broadcast for user, broadcast in _TOKEN.findall(text)]


def _bare(text):
    return _BARE.findall(_URL.sub("url", text))

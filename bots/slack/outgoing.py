"""Messages as Slack's blocks, within Slack's limits."""

import re
from collections.abc import Iterator
from xml.sax.saxutils import escape

from agent.document.markdown import chat_parser
from bots.delivery import splitting
from bots.platform import Button, Message
from bots.slack.emphasis import mend_emphasis
from bots.slack.pings import MARKDOWN, disarm, disarm_plain
from bots.slack.web import Json

MAX_CHARACTERS = 12_000
MAX_BLOCKS = 45  # of 50, which leaves room for a ping and buttons
MAX_TABLE_ROWS = 100
MAX_FALLBACK = 150
MAX_SECTION = 1400  # characters: within the limit of 3,000 however Slack counts them
# The errors by which Slack refuses a message's form, and not the message.
BAD_FORM = re.compile(r"invalid_(blocks|attachments)|msg_(blocks_)?too_long|too_many_attachments")

_BLOCKS = chat_parser().disable("inline")
_SET_APART = {"heading_open", "table_open", "hr", "fence"}
_STYLES = {"success": {"style": "primary"}, "danger": {"style": "danger"}}


def split(markdown: str) -> list[str]:
    # Each part is disarmed on its own, because a cut can turn code into prose.
    return [disarm(part) for part in splitting.split(mend_emphasis(markdown), _fits)]


def render(message: Message) -> Json:
    """The arguments that posting, whispering and editing have in common."""
    blocks: list[Json] = []
    fallback = _fallback(message.text)
    if message.ping:
        mention = f"<@{message.ping}>"
        text = {"type": "mrkdwn", "text": mention, "verbatim": True}
        blocks.append({"type": "section", "text": text})
        fallback = f"{mention} {fallback}"
    if message.text:
        blocks.append({"type": "markdown", "text": disarm(message.text)})
    if message.buttons:
        blocks.append({"type": "actions", "elements": [_button(each) for each in message.buttons]})
    return {"blocks": blocks, "text": fallback, "parse": "none"}


def forms(message: Message) -> Iterator[Json]:
    """The message at its best, and then plainer and plainer, for when Slack refuses a form."""
    rich = render(message)
    yield rich
    text = disarm_plain(re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", message.text))
    mention = f"<@{message.ping}>\n" if message.ping else ""
    bare = {"blocks": [], "text": mention + escape(text), "parse": "none"}
    actions = rich["blocks"][-1:] if message.buttons else []
    sections = [
        {"type": "section", "text": {"type": "plain_text", "text": part, "emoji": False}}
        for part in splitting.split(text, lambda part: len(part) <= MAX_SECTION)
    ]
    # Beside blocks Slack hides `text`, so buttons need sections, or else an attachment.
    if actions:
        yield rich | {"blocks": [*rich["blocks"][: bool(mention)], *sections, *actions]}
        yield bare | {"attachments": [{"blocks": actions}]}
    yield bare | {"attachments": []}
    yield rich | {"blocks": sections}  # an edit takes only 4,000 characters of `text`


def _fits(markdown: str) -> bool:
    # Slack does not say how it counts characters. UTF-16 units are the safe guess.
    # Disarming code too overstates the length a little, and saves parsing each attempt in full.
    if len(disarm_plain(markdown).encode("utf-16-le")) > 2 * MAX_CHARACTERS:
        return False
    # Slack expands the text into several blocks, by rules that it does not publish. At worst,
    # each top-level element is one, and a nested heading, say, cuts its parent in two.
    tokens = _BLOCKS.parse(markdown)
    top_level = sum(token.level == 0 and token.nesting >= 0 for token in tokens)
    nested = sum(token.level > 0 and token.type in _SET_APART for token in tokens)
    rows = sum(token.type == "tr_open" for token in tokens)
    return top_level + 2 * nested <= MAX_BLOCKS and rows <= MAX_TABLE_ROWS


def _fallback(markdown: str) -> str:
    """The opening words without markup, for notifications."""
    opening = next((token.children for token in MARKDOWN.parse(markdown) if token.children), [])
    text = "".join(" " if "break" in token.type else token.content for token in opening)
    words = " ".join(word for word in text.split() if "://" not in word)
    return escape(disarm_plain(words[:MAX_FALLBACK])) or "…"


def _button(button: Button) -> Json:
    return {
        "type": "button",
        "action_id": button.action,
        "text": {"type": "plain_text", "text": button.label},
        **({"value": button.gate} if button.gate else {}),  # Slack refuses an empty value
        **_STYLES.get(button.style, {}),
    }

"""Keep text from notifying anyone.

Slack has no switch for this, and does not say what a `markdown` block takes for a mention. So
whatever could be one gets a space of no width after its `@` or `<!`.
"""

import regex

from agent.document.markdown import chat_parser

MARKDOWN = chat_parser()

_GAP = "\u200b"
_PROBE = "\ue000"
_AT_SIGN = r"@(?<![a-z0-9]@)(?<!https?://[\w./-]+/@)"  # but not in an address
# Broken even in code, where Slack is known to honour its own tokens.
_CERTAIN = regex.compile(
    rf"<@(?=[UW][A-Z0-9])|(?i:(?:<!|{_AT_SIGN})(?=(?:here|channel|everyone|group|subteam)(?![a-z])))"
)
# In prose, any word may name a user group, and escapes and entities may spell a token.
_POSSIBLE = regex.compile(
    rf"(?:{_AT_SIGN}|&(?:commat|#0*64|#x0*40);"
    r"|(?:<|&(?:lt|#0*60|#x0*3c);)\\?(?:!|&(?:excl|#0*33|#x0*21);))"
    rf"(?=[^\s{_GAP}])",
    regex.IGNORECASE,
)


def disarm(markdown: str) -> str:
    """The same Markdown to the eye, with no mention in it. Disarming twice changes nothing."""
    markdown = _CERTAIN.sub(rf"\g<0>{_GAP}", markdown)
    if not _POSSIBLE.search(markdown):
        return markdown
    in_code = _places_in_code(markdown)
    return _POSSIBLE.sub(lambda hit: hit[0] + ("" if hit.end() in in_code else _GAP), markdown)


def disarm_plain(text: str) -> str:
    """The same for text that is not Markdown, and so has no code to spare."""
    return _POSSIBLE.sub(rf"\g<0>{_GAP}", _CERTAIN.sub(rf"\g<0>{_GAP}", text))


def _places_in_code(markdown: str) -> set[int]:
    """Label each possible mention with its position, and see which labels end up in code."""
    probed = _POSSIBLE.sub(
        lambda hit: f"{hit[0]}{_PROBE}{hit.end()}{_GAP}", markdown.replace(_PROBE, _GAP)
    )
    blocks = MARKDOWN.parse(probed)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    code = "".join(token.content for token in tokens if token.type in ("fence", "code_inline"))
    return {int(label) for label in regex.findall(rf"{_PROBE}(\d+){_GAP}", code)}

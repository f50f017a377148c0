"""Turn the text of a Slack message back into what its sender typed, as Markdown."""

import re
from xml.sax.saxutils import unescape  # the same three entities as Slack's, and no others

USER = re.compile(r"<@([UW][A-Z0-9]+)(?:\|[^<>]*)?>")
CHANNEL = re.compile(r"<#([CG][A-Z0-9]+)(?:\|([^<>]*))?>")
_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_CODE = re.compile(r"(```.+?```|`[^`\n]+`)", re.DOTALL)
_MARKDOWN_FENCE = re.compile(r"```[\w+#-]*\n.*\n *```", re.DOTALL)


def to_markdown(text: str, bot_user_id: str) -> str:
    """People appear as `@ID`, until their names have been looked up."""
    own = rf"<@{bot_user_id}(?:\|[^<>]*)?>"
    text = re.sub(rf"^\s*{own}[,:，：]?|{own} ?", "", text)
    pieces = _CODE.split(text)  # prose and code by turns
    pieces[::2] = [_TOKEN.sub(_in_prose, prose) for prose in pieces[::2]]
    pieces[1::2] = [_TOKEN.sub(_as_typed, code) for code in pieces[1::2]]
    for index in range(1, len(pieces), 2):
        _free_fences(pieces, index)
    return unescape("".join(pieces)).strip()


def _free_fences(pieces: list[str], index: int) -> None:
    """Slack's fences may share a line with other text. Markdown's may not."""
    before, code, after = pieces[index - 1 : index + 2]
    if not code.startswith("```"):
        return
    if not _MARKDOWN_FENCE.fullmatch(code):
        pieces[index] = "\n".join(["```", code[3:-3].strip("\n"), "```"])
    if before.rpartition("\n")[2].strip():
        pieces[index - 1] = before.rstrip(" ") + "\n"
    if not after.startswith("\n"):
        pieces[index + 1] = "\n" + after.lstrip(" ")


def _in_prose(token: re.Match[str]) -> str:
    target, label = token.groups()
    is_bare_name = label in (target, target.partition(":")[2].lstrip("/")) and "/" not in label
    if not label or label == target or target[0] in "@#!" or is_bare_name:
        return _as_typed(token)  # Slack makes links of addresses, and of names like setup.py
    text = re.sub(r"[\[\]]", r"\\\g<0>", label)
    return f"[{text}]({target.replace('(', '%28').replace(')', '%29')})"


def _as_typed(token: re.Match[str]) -> str:
    target, label = token.groups()
    match target[0]:
        case "@":
            return target
        case "#":
            return f"#{label}" if label else target
        case "!" if target[1:] in ("here", "channel", "everyone") or not label:
            return "@" + target[1:].removeprefix("subteam^")
        case _:
            return label or target

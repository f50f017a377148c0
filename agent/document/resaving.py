"""What a word processor changes in a file by merely saving it, which is nobody's edit."""

import re
from urllib.parse import unquote

from agent.document.markdown import Markup, markup

# A relative link is made relative to wherever the file was saved, and a bare host gains a slash.
_PATH_MARKS = re.compile(r"^(?:\.{1,2}/)+|/$")
_SPELLING = re.compile(r"\\left\b|\\right\b|[\s$~\u200b]")


def as_exported(edited: str, exported: str) -> str:
    """The copy, with each address and formula that means the same spelled as in the export."""
    known: dict[tuple[Markup, str], list[str]] = {}
    for kind, start, end in markup(exported):
        text = exported[start:end]
        if kind == "address" and text.startswith("<"):
            edited = edited.replace(f"[{text[1:-1]}]({text[1:-1]}/)", text)
        elif kind in ("address", "maths"):
            known.setdefault((kind, _meaning(kind, text)), []).append(text)
    for kind, start, end in reversed(markup(edited)):
        text = edited[start:end]
        spellings = known.get((kind, _meaning(kind, text)), [text])
        if text not in spellings:
            edited = edited[:start] + spellings[0] + edited[end:]
    return edited


def _meaning(kind: Markup, text: str) -> str:
    if kind == "maths":
        return "\n" * ("\n" in text) + _SPELLING.sub("", text)  # a block is not one within a line
    return _PATH_MARKS.sub("", unquote(text.strip("()"))) if text.startswith("(") else text

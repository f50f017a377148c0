"""Bold and italics beside Chinese punctuation.

CommonMark does not close `**注意：**先备份`, with punctuation inside the marker and a letter
outside it. A space of no width between the punctuation and the marker mends that.
"""

import regex

from agent.document.markdown import markup

_GAP = "\u200b"
_SPAN = regex.compile(
    r"(?<![*\\])(?P<marker>\*{1,3}|~~)"
    r"(?P<words>[^\s*~](?:(?:(?!(?P=marker)|\*\*).){0,2000}[^\s*~\\])?)(?P=marker)(?!\*)"
)
_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]")
_WIDE = regex.compile(r"[\p{East_Asian_Width=Wide}\p{East_Asian_Width=Fullwidth}]")


def mend_emphasis(markdown: str) -> str:
    if not _WIDE.search(markdown):
        return markdown
    code = [span for span in markup(markdown) if span.kind in ("code", "address")]

    def mended(span: regex.Match[str]) -> str:
        start, end = span.span()
        marker, words = span["marker"], span["words"]
        before, after = markdown[start - 1 : start], markdown[end : end + 1]
        is_code = any(one.start <= at < one.end for one in code for at in (start, end - 1))
        if is_code or not _WIDE.search(before + words + after):
            return span[0]
        return f"{marker}{_gap(words[0], before)}{words}{_gap(words[-1], after)}{marker}"

    return _SPAN.sub(mended, markdown)


def _gap(inside: str, outside: str) -> str:
    return _GAP if _PUNCTUATION.match(inside) and outside.isalnum() else ""

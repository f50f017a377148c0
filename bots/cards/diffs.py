"""Show what changed between two versions of a text: in a message, or as a redline file."""

import html
from collections.abc import Iterable, Iterator

import regex

from agent.document.citations import without_marks
from agent.document.diffs import Run, compare, spaced_words
from agent.document.images import placed_in
from agent.document.structure import blocks, parse
from agent.document.text import shortened
from bots.messages.escaping import escape

_CONTEXT = 8  # words kept on each side of a change
# Emphasis cannot cross a line, and a long stretch may have to be split between messages.
_STRETCH = regex.compile(r"(\s*)(\S(?:.{0,600}\S)?(?!\S)|\S{1,600})")
_MARKS = {"same": "", "del": "~~", "ins": "**"}
_SIGNS = [
    (regex.compile(marks, regex.MULTILINE), sign)
    for marks, sign in [
        (r"^ *\|[-:| ]+\n", ""),  # the rule under a table's head
        (r"^ *\| *| *+\| *$", ""),
        (r" \| ", " │ "),
        (r"^(?:#{1,6}|>) ", ""),
        (r"^( *)[-*+] ", r"\1• "),
        (r"^( *)(\d{1,9})[.)] ", r"\1(\2) "),
        (r"(\*{1,3})([^\s*](?:[^*\n]*[^\s*])?)\1", r"\2"),
    ]
]
_HAIR_SPACE = "\u200a"
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 42rem; margin: 2rem auto; padding: 0 1rem; font: 17px/1.7 sans-serif }}
header {{ color: #555; border-bottom: 1px solid #ccc }}
p {{ white-space: pre-wrap; overflow-wrap: anywhere }}
.heading {{ font-size: 1.25em; font-weight: bold }}
del {{ color: #a40e26; background: #ffebe9 }}
ins {{ color: #055d20; background: #dafbe1 }}
</style>
<header>{title}</header>
{body}
"""


def word_diff(before: str, after: str) -> str:
    """The changed paragraphs as Markdown; empty if no more than spacing changed."""
    # Where the words are the same, it is their marks that have changed.
    changed = _changed(as_read(before), as_read(after)) or _changed(before, after)
    return "\n\n".join(_markdown(_elide(runs)) for runs in changed)


def reformatted(before: str, after: str) -> list[str]:
    """The paragraphs that differ only in their marks, which a diff of other changes leaves out."""
    if not _changed(as_read(before), as_read(after)):
        return []
    old, new = ([block.text for block in blocks(parse(text))] for text in (before, after))
    gone = {as_read(text) for text in old if text not in new}
    return [read for text in new if text not in old and (read := as_read(text)) in gone]


def _changed(before: str, after: str) -> list[list[Run]]:
    return [runs for runs in compare(before, after) if any(run.kind != "same" for run in runs)]


def as_read(markdown: str) -> str:
    """Lists, tables, headings, images and emphasis in signs that a message need not escape."""

    def plain(prose: str) -> str:
        for marks, sign in _SIGNS:
            prose = marks.sub(sign, prose)
        return prose

    for _, alt, start, end in reversed(placed_in(markdown)):
        markdown = f"{markdown[:start]}🖼 {alt}{markdown[end:]}"
    every = blocks(parse(markdown))
    return "".join((one.text if one.kind == "code" else plain(one.text)) + one.gap for one in every)


def excerpt(markdown: str, characters: int) -> str:
    """A piece of the article, to be quoted inside a line of a message."""
    return shortened(as_read(without_marks(markdown)), characters)


def redline(before: str, after: str, title: str) -> bytes:
    """The whole text as a web page, with the changes marked."""
    body = "\n".join(map(_html, compare(before, after)))
    return _PAGE.format(title=html.escape(title), body=body).encode()


def _elide(runs: list[Run]) -> Iterator[Run]:
    for index, run in enumerate(runs):
        words = spaced_words(run.text) if run.kind == "same" else []
        context = _CONTEXT if len(run.text) > 2 * len(words) else 2 * _CONTEXT  # or characters
        head = words[:context] if index > 0 else []
        tail = words[-context:] if index < len(runs) - 1 else []
        if len(words) > len(head) + len(tail) + context / 2:
            yield Run("same", f"{''.join(head)}{' …' if head else '…'}{''.join(tail)}")
        else:
            yield run


def _markdown(runs: Iterable[Run]) -> str:
    pieces = []
    last_mark = last_character = ""
    for run in runs:
        mark = _MARKS[run.kind]
        for space, text in _STRETCH.findall(run.text):
            # CommonMark ignores a mark that has punctuation inside it and a letter outside.
            crowded = (mark and not text[0].isalnum()) or (
                last_mark and (mark or not last_character.isalnum())
            )
            if space:
                pieces.append("\n" if "\n" in space else " ")
            elif crowded and pieces:
                pieces.append(_HAIR_SPACE)
            pieces.append(f"{mark}{escape(text)}{mark}")
            last_mark, last_character = mark, text[-1]
    return "".join(pieces)


def _html(runs: list[Run]) -> str:
    marked = "".join(
        html.escape(text) if kind == "same" else f"<{kind}>{html.escape(text)}</{kind}>"
        for kind, text in runs
    )
    style = ' class="heading"' if regex.fullmatch(r"#+ .*", "".join(t for _, t in runs)) else ""
    return f'<p dir="auto"{style}>{marked}</p>'

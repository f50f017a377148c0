"""Small parts that several cards share."""

import regex

from agent.document.citations import render
from agent.document.structure import heading_of, title_of
from agent.gates import Gate
from bots.messages import Markdown, Words
from bots.platform import File
from memory.articles import Version

LONGEST_NAME, LONGEST_UNTITLED = 60, 24  # characters


def gate_name(gate: str, words: Words) -> Markdown:
    """Such as "plan v2" or "draft v1"."""
    parsed = Gate.parse(gate)
    key = "approval.plan" if parsed.stage == "plan" else "approval.draft"
    return words(key, number=parsed.version)


def bar(value: float, out_of: float) -> str:
    filled = round(5 * value / out_of)
    return "▰" * filled + "▱" * (5 - filled)


def markdown_of(version: Version) -> str:
    return render(version["draft"], version["passages"])


def file_name(version: Version, ending: str) -> str:
    """Only letters and digits come from the title, so it cannot name a path."""
    article = version["draft"]["sections"]
    title = regex.sub("['’]", "", title_of(article).casefold())
    name = "-".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", title))
    longest = LONGEST_NAME if heading_of(article[0]) else LONGEST_UNTITLED
    if len(name) > longest:
        name = name[: longest + 1].rpartition("-")[0] or name[:longest]  # whole words, if any fit
    return f"{name or 'article'}{ending}"


def markdown_file(version: Version, *, final: bool = False) -> File:
    ending = ".md" if final else f"-v{version['number']}.md"
    return File(file_name(version, ending), markdown_of(version).encode())

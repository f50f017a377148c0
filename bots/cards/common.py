"""Small parts that several cards share."""

import regex

from agent.document.citations import render
from agent.document.structure import title_of
from agent.gates import Gate
from bots.messages import Markdown, Words
from bots.platform import File
from memory.articles import Version

LONGEST_NAME = 60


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
    title = title_of(version["draft"]["sections"]).casefold()
    name = "-".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", regex.sub("['’]", "", title)))
    return f"{name[:LONGEST_NAME].strip('-') or 'article'}{ending}"


def markdown_file(version: Version, *, final: bool = False) -> File:
    ending = ".md" if final else f"-v{version['number']}.md"
    return File(file_name(version, ending), markdown_of(version).encode())

"""Everything that the bot says in its own words, in English and Chinese.

Each entry of the TOML files is Markdown, with {placeholders}.
"""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from agent.document.languages import is_chinese
from bots.messages.escaping import escape

Language = Literal["en", "zh"]


class Markdown(str):
    """Text whose markup is meant. Any other text is escaped on its way into a message."""

    __slots__ = ()


def as_markdown(text: str) -> Markdown:
    return text if isinstance(text, Markdown) else Markdown(escape(" ".join(text.split())))


def joined(separator: str, parts: Iterable[str]) -> Markdown:
    return Markdown(separator.join(as_markdown(part) for part in parts if part))


def lines(*parts: str) -> Markdown:
    return joined("  \n", parts)


def paragraphs(*parts: str) -> Markdown:
    return joined("\n\n", parts)


def bullets(items: Iterable[str]) -> Markdown:
    return Markdown("\n".join(f"- {as_markdown(item)}" for item in items))


def titled(title: Markdown, items: Sequence[str]) -> Markdown:
    """A list under its title, or nothing if the list is empty."""
    return joined("\n", [title, bullets(items)] if items else [])


def quoted(text: str) -> Markdown:
    return Markdown(f"> {as_markdown(text)}")


@cache
def catalogue(language: Language) -> dict[str, Any]:
    pages = files(__name__).joinpath(language).iterdir()
    return tomllib.loads("\n".join(page.read_text(encoding="utf-8") for page in pages))


@dataclass(frozen=True)
class Words:
    language: Language

    @classmethod
    def answering(cls, text: str) -> "Words":
        return cls("zh" if is_chinese(text) else "en")

    def __call__(self, key: str, /, **values: object) -> Markdown:
        """Fill in `table.name`, or its singular `name_one` if there is one and `count` is 1."""
        table, name = key.split(".")
        entries = catalogue(self.language)[table]
        template = entries.get(f"{name}_one" if values.get("count") == 1 else name, entries[name])
        safe = {k: as_markdown(v) if isinstance(v, str) else v for k, v in values.items()}
        return Markdown(template.strip().format(**safe))

    def language_name(self, language: str) -> str:
        """Languages go by their English names, which serve where there is no other."""
        return str(catalogue(self.language)["language"].get(language, language))

    def listed(self, items: Iterable[str]) -> Markdown:
        return joined("、" if self.language == "zh" else ", ", items)

"""The YAML or TOML that opens a post for a site generator, and the title in it."""

import json
import re
import tomllib
from typing import NamedTuple

import yaml

# Its first line, comments aside, sets a key. So text between two rules is not front matter.
FRONT_MATTER = re.compile(
    r"\ufeff?(?:---[ \t]*\r?\n(?:[ \t]*(?:#[^\n]*)?\r?\n)*+[\w\"'-]+ *:.*?\n(?:---|\.\.\.)"
    r"|(?P<toml>\+\+\+)[ \t]*\r?\n.*?\n\+\+\+)[ \t]*(?=\r?\n|\Z)",
    re.DOTALL,
)
_TOML_TITLE = re.compile(r"""^title *= *("(?:\\.|[^"\\\n])+"|'[^'\n]+')|^\[""", re.MULTILINE)


class _Title(NamedTuple):
    words: str
    start: int  # of the value as it is written, with any quotation marks
    end: int


def title_in(text: str) -> str:
    title = _find_title(text)
    return title.words if title else ""


def retitled(text: str, words: str) -> str:
    """The text with another title in its front matter, quoted as the old one was if it can be."""
    old = _find_title(text)
    if not old or old.words == words:
        return text
    before, value, after = text[: old.start], text[old.start : old.end], text[old.end :]
    alike = before + value.replace(old.words, words) + after
    quoted = json.dumps(words, ensure_ascii=False)  # which is a string in YAML and in TOML too
    return alike if title_in(alike) == words else before + quoted + after


def _find_title(text: str) -> _Title | None:
    if not (found := FRONT_MATTER.match(text)):
        return None
    try:
        return (_toml_title if found["toml"] else _yaml_title)(found[0].rpartition("\n")[0])
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        return None


def _yaml_title(source: str) -> _Title | None:
    root = yaml.compose(source, yaml.BaseLoader)
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        if key.value == "title" and isinstance(value, yaml.ScalarNode) and value.value.strip():
            end = len(source[: value.end_mark.index].rstrip())
            return _Title(" ".join(value.value.split()), value.start_mark.index, end)
    return None


def _toml_title(source: str) -> _Title | None:
    found = _TOML_TITLE.search(source)  # a title below a [table] is that table's
    return _Title(tomllib.loads(found[0])["title"], *found.span(1)) if found and found[1] else None

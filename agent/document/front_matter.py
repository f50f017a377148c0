"""The YAML or TOML that opens a post for a site generator, and the fields in it."""

import json
import re
import tomllib
from typing import Any, NamedTuple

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


def fields_in(text: str, *, as_written: bool = False) -> dict[str, Any]:
    """None if they cannot be read. With `as_written`, YAML's `no` and `007` stay strings."""
    if not (found := FRONT_MATTER.match(text)):
        return {}
    source = found[0].partition("\n")[2].rpartition("\n")[0] + "\n"
    try:
        loader = yaml.BaseLoader if as_written else yaml.SafeLoader
        fields = tomllib.loads(source) if found["toml"] else yaml.load(source, loader)
    except (yaml.YAMLError, RecursionError):
        return {}
    except ValueError:  # faulty TOML, or a date that no calendar has
        return {} if as_written else fields_in(text, as_written=True)
    return fields if isinstance(fields, dict) else {}


def with_field(text: str, name: str, value: str | list[str]) -> str:
    """The text with another value for a field of its front matter. Other lines stay as they are."""
    if not (found := FRONT_MATTER.match(text)):
        return text
    lines, wanted = found[0].split("\n"), fields_in(text, as_written=True) | {name: value}
    line = name + (" = " if found["toml"] else ": ") + json.dumps(value, ensure_ascii=False)
    starts = (at for at, one in enumerate(lines) if re.match(rf"""["']?{name}["']? *[:=]""", one))
    start = next(starts, len(lines))
    for end in range(start + 1, len(lines)):  # only a parser can tell where the old value ends
        own = line + "\r" * lines[start].endswith("\r")
        changed = "\n".join([*lines[:start], own, *lines[end:]]) + text[found.end() :]
        if fields_in(changed, as_written=True) == wanted:
            return changed
    return text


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

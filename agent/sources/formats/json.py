"""JSON or JSON Lines as one paragraph a record, each under the keys that lead to it."""

import json
import re
from collections.abc import Iterator

from agent.sources.documents import Contents, Unreadable
from agent.sources.formats.file import File

SPACE = re.compile(r"\s*")
NAMING_KEYS = ("name", "title", "id")


class _Object(list[tuple[str, object]]):
    """Its pairs in order, so that a key that comes twice loses neither value."""


def read_json(file: File) -> Contents:
    text, values = file.text(), []
    # Numbers stay as typed: a float would round an id, and turn 1.10 into 1.1.
    decoder = json.JSONDecoder(
        object_pairs_hook=_Object, parse_float=str, parse_int=str, parse_constant=str, strict=False
    )
    at = 0
    while (space := SPACE.match(text, at)) and space.end() < len(text):
        try:
            value, at = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            raise Unreadable("corrupt", f"line {error.lineno}") from error
        values.append(value)
    return Contents("\n\n".join(one for value in values for one in _paragraphs(value, "") if one))


def _paragraphs(value: object, path: str) -> Iterator[str]:
    """A record's own fields together, then each record inside it."""
    prefix = f"{path}: " if path else ""
    if _is_flat(value):
        yield prefix + _flat(value)
    elif isinstance(value, _Object):
        if own := "; ".join(f"{key}: {_flat(one)}" for key, one in value if _is_flat(one)):
            yield f"{path} — {own}" if path else own
        fields = {key.lower(): one for key, one in value if isinstance(one, str)}
        if name := next((fields[key] for key in NAMING_KEYS if key in fields), ""):
            path = f"{path} ({name[:80]})" if path else name[:80]
        for key, one in value:
            if not _is_flat(one):
                yield from _paragraphs(one, f"{path} > {key}" if path else key)
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            is_nested = isinstance(item, _Object) and not all(_is_flat(one) for _, one in item)
            yield from _paragraphs(item, f"{path} #{number}".strip() if is_nested else path)


def _is_flat(value: object) -> bool:
    if not isinstance(value, list):
        return True
    return not any(isinstance(item, list | tuple) for item in value)


def _flat(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_flat, value))}]" if value else ""
    return value if isinstance(value, str) else json.dumps(value)

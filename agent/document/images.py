"""Attached images in a text. Each is `![alt](NAME)`, under a name that code gave it."""

import re
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import PurePath
from typing import NamedTuple

from agent.document.markdown import markup, plain
from agent.document.slugs import slug_of
from agent.document.text import outside_code

NAME = re.compile(r"[a-z0-9-]{1,40}-img[0-9a-f]{8}\.(?:png|jpg|gif)")
LONGEST_STEM = 30

_IMAGE = re.compile(rf"!\[(?P<alt>.*)\]\((?P<name>{NAME.pattern})(?: +\"[^\"]*\")?\)", re.DOTALL)
_DEFINITION = re.compile(rf"(?:\r?\n){{1,2}}\[{NAME.pattern}\]: <?data:image/\S+")
_BY_REFERENCE = re.compile(rf"\]\[({NAME.pattern})\]")
_MARKUP = re.compile(r"[\\`*_\[\]<>~&$|{]")


class Placed(NamedTuple):
    name: str
    alt: str
    start: int
    end: int


def name_for(file_name: str, data: bytes, extension: str) -> str:
    """Safe as a path and in an address. The same file gets the same name, and no other does."""
    stem = slug_of(PurePath(file_name).stem, LONGEST_STEM).encode("ascii", "ignore").decode()
    return f"{slug_of(stem) or 'image'}-img{sha256(data).hexdigest()[:8]}.{extension}"


def as_markdown(name: str, alt: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(alt.split()))
    return f"![{escaped}]({name})"


def placed_in(text: str) -> list[Placed]:
    """In order. One that stands in code is only text."""
    spans = markup(text) if NAME.search(text) else ()
    found = (_IMAGE.fullmatch(text, start, end) for kind, start, end in spans if kind == "image")
    return [Placed(one["name"], plain(one["alt"]), *one.span()) for one in found if one]


def data_address(name: str, data: bytes) -> str:
    kind = PurePath(name).suffix[1:].replace("jpg", "jpeg")
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


def embedded(text: str, files: Mapping[str, bytes]) -> str:
    """Markdown that needs no other file. The bytes stand at the end, out of a reader's way."""
    placed = [one for one in placed_in(text) if one.name in files]
    for name, _, start, end in reversed(placed):
        text = f"{text[: text.rindex(f']({name}', start, end)]}][{name}]{text[end:]}"
    names = dict.fromkeys(one.name for one in placed)
    definitions = "".join(f"\n[{name}]: {data_address(name, files[name])}\n" for name in names)
    return f"{text.rstrip()}\n{definitions}" if placed else text


def without_bytes(text: str) -> str:
    """What `embedded` was given."""
    text, count = _DEFINITION.subn("", text)
    return outside_code(text, lambda prose: _BY_REFERENCE.sub(r"](\1)", prose)) if count else text

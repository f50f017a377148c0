"""The file of writing requests: one JSON object to a line."""

import json
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, Field, PositiveInt, ValidationError


class CannotEvaluate(Exception):
    """The text is one line that says why."""


class Request(BaseModel, frozen=True, str_strip_whitespace=True):
    prompt: str = Field(min_length=1)
    length: PositiveInt  # that the prompt asks for
    type: str = ""
    sources: tuple[Path, ...] = ()

    @property
    def key(self) -> str:
        """The same wherever the request stands in the file, and wherever its sources lie."""
        sources = [(path.name, sha256(path.read_bytes()).digest()) for path in self.sources]
        return sha256(repr((self.prompt, self.length, sources)).encode()).hexdigest()[:12]


def read_requests(path: Path) -> list[Request]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise CannotEvaluate(f"Save {path} as UTF-8 text.") from None
    requests = [_request(line, path, n) for n, line in enumerate(lines, 1) if line.strip()]
    if not requests:
        raise CannotEvaluate(f"{path} holds no requests.")
    return requests


def _request(line: str, path: Path, number: int) -> Request:
    try:
        request = Request.model_validate(_fields(line))
    except ValidationError as error:
        fault = error.errors()[0]
        raise CannotEvaluate(f"{path}, line {number}: {fault['loc'][0]}: {fault['msg']}.") from None
    except ValueError as error:
        raise CannotEvaluate(f"{path}, line {number}: {error}.") from None
    sources = tuple(path.parent / source for source in request.sources)
    for source in sources:
        if not source.is_file():
            raise CannotEvaluate(f"{path}, line {number}: there is no file {source}.")
    return request.model_copy(update={"sources": sources})


def _fields(line: str) -> dict[str, object]:
    """Other tools' columns are passed over, as are their nulls, but a misspelt name is not."""
    try:
        fields = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}, column {error.colno})") from None
    if not isinstance(fields, dict):
        raise ValueError("not a JSON object")
    absent = Request.model_fields.keys() - fields.keys()
    for name in fields:
        if meant := get_close_matches(name.casefold(), absent, cutoff=0.8):
            raise ValueError(f'"{name}" should be "{meant[0]}"')
    return {name: value for name, value in fields.items() if value is not None}

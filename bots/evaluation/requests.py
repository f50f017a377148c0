"""The file of writing requests: one JSON object to a line."""

import json
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from agent.briefing import clipped
from agent.llm.tokens import estimate_tokens
from agent.prompts import data
from agent.sources.reading import read_file

TOLERANCE_PERCENT = 10  # around a length that is given without bounds


class CannotEvaluate(Exception):
    """The text is one line that says why."""


class Request(BaseModel, frozen=True, str_strip_whitespace=True):
    prompt: str = Field(min_length=1)
    length: PositiveInt | None = None  # that the prompt asks for
    least: PositiveInt | None = None
    most: PositiveInt | None = None
    criteria: tuple[str, ...] = ()  # for the judge alone
    type: str = ""
    sources: tuple[Path, ...] = ()

    @property
    def key(self) -> str:
        """The same wherever the request stands in the file, and wherever its sources lie."""
        sources = [(path.name, sha256(path.read_bytes()).digest()) for path in self.sources]
        return sha256(repr((self.prompt, self.length, sources)).encode()).hexdigest()[:12]

    @property
    def size(self) -> int | None:
        """One figure for the length asked for."""
        return self.length or self.most or self.least

    def allows(self, written: int) -> bool | None:
        """Whether a length is within the bounds, or None if there are none."""
        if self.least or self.most:
            return (self.least or 0) <= written <= (self.most or written)
        if self.length:
            return 100 * abs(written - self.length) <= TOLERANCE_PERCENT * self.length
        return None

    def material(self, tokens: int) -> str:
        """The sources, to stand before the prompt. Short ones leave their room to the longer."""
        texts = [read_file(path.name, path.read_bytes()).text for path in self.sources]
        for done, (at, text) in enumerate(sorted(enumerate(texts), key=lambda one: len(one[1]))):
            texts[at] = clipped(text, tokens // (len(texts) - done))
            tokens -= estimate_tokens(texts[at])
        return "".join(f"{data(text, 'source')}\n\n" for text in texts)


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
    if request.least and request.most and request.least > request.most:
        raise CannotEvaluate(f'{path}, line {number}: "least" is more than "most".')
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

"""The file of writing requests: one JSON object to a line."""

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
        """The same wherever in the file the request stands."""
        names = [path.name for path in self.sources]
        return sha256(repr((self.prompt, self.length, names)).encode()).hexdigest()[:12]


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
        request = Request.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        problem = f"{fault['loc'][0]}: {fault['msg']}" if fault["loc"] else "not a JSON object"
        raise CannotEvaluate(f"{path}, line {number}: {problem}.") from None
    sources = tuple(path.parent / source for source in request.sources)
    for source in sources:
        if not source.is_file():
            raise CannotEvaluate(f"{path}, line {number}: there is no file {source}.")
    return request.model_copy(update={"sources": sources})

"""What one model on an OpenAI-compatible server accepts, as learnt from its refusals."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from agent.llm.schemas import without_bounds, without_long_bounds
from agent.llm.types import JsonSchema, Request

_OPTIONAL = ("temperature", "frequency_penalty", "stream_options")
_FORMATS = ("schema", "schema without bounds", "any JSON", "none")
_ABOUT_FORMAT = re.compile(
    r"response.format|schema|grammar|structured|json.(mode|object)|max(length|items)"
)
_ABOUT_CAP = re.compile(r"max_(completion_)?tokens")


@dataclass(frozen=True)
class Dialect:
    # The old name comes first: a server that wants the new one says so, but one that knows
    # only the old one may silently ignore the new.
    cap_name: str = "max_tokens"
    largest_cap: int | None = None
    format: str = _FORMATS[0]
    refused: frozenset[str] = frozenset()

    def parameters(self, request: Request) -> dict[str, Any]:
        """The request's body, but for its model and messages."""
        wanted = {
            self.cap_name: min(request.max_tokens, self.largest_cap or request.max_tokens),
            "temperature": request.temperature,
            "frequency_penalty": request.frequency_penalty,
            "stream_options": {"include_usage": True},
            "response_format": request.schema and self._response_format(request.schema),
        }
        return {
            name: value
            for name, value in wanted.items()
            if value is not None and name not in self.refused
        }

    def adapted(self, request: Request, complaint: str) -> Self | None:
        """A dialect that gives up what the server complained of, if there is one."""
        sent, complaint = self.parameters(request), complaint.lower()
        if named := {name for name in _OPTIONAL if name in sent and name in complaint}:
            return replace(self, refused=self.refused | named)
        if "max_tokens" in sent and "max_completion_tokens" in complaint:
            return replace(self, cap_name="max_completion_tokens")
        if _ABOUT_CAP.search(complaint):
            numbers = map(int, re.findall(r"\b\d{4,}\b", complaint))
            limits = [number for number in numbers if number < sent[self.cap_name]]
            return replace(self, largest_cap=max(limits)) if limits else None
        if "response_format" in sent and _ABOUT_FORMAT.search(complaint):
            return replace(self, format=_FORMATS[_FORMATS.index(self.format) + 1])
        return None

    def _response_format(self, schema: JsonSchema) -> dict[str, Any] | None:
        if self.format == "none":
            return None
        if self.format == "any JSON":
            return {"type": "json_object"}
        schema = without_long_bounds(schema) if self.format == "schema" else without_bounds(schema)
        return {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": schema},
        }

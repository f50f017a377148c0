"""What one model on an OpenAI-compatible server accepts, as learnt from its refusals."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from agent.llm.failures import Complaint
from agent.llm.schemas import without_bounds, without_long_bounds
from agent.llm.types import JsonSchema, Message, Request

_OPTIONAL = ("temperature", "frequency_penalty", "stream_options")
_FORMATS = ("schema", "schema without bounds", "any JSON", "none")
_ABOUT_FORMAT = re.compile(
    r"response.format|schema|grammar|structured|json.(mode|object)|max(length|items)"
    r"|\$defs|\$ref|anyof|additionalproperties"
)
_VAGUE = re.compile(r"invalid (argument|param)|provider returned error|^bad request\W*$")
_ABOUT_CAP_NAME = re.compile(r"max.?completion.?tokens|(unsupported|unknown) param\w*\W+max_tokens")
_ABOUT_EFFORT = re.compile(r"reasoning|effort|thinking")
_ABOUT_STREAMING = re.compile(r"\bstream(ing)?\b|流式")
_NO_STREAMING = re.compile(r"stream(ing)? (is )?not (supported|implemented)|not support stream")
_ABOUT_SYSTEM = re.compile(
    r"(system|developer)\W+(role|message|prompt|instruction)|role.{0,40}system"
)


@dataclass(frozen=True)
class Dialect:
    effort: str = "default"
    fast_effort: str = "default"
    nests_effort: bool = False  # as OpenRouter wants it
    # The old name comes first: a server that wants the new one says so, but one that knows
    # only the old one may silently ignore the new.
    cap_name: str = "max_tokens"
    format: str = _FORMATS[0]
    streams: bool = True
    has_system_role: bool = True
    refused: frozenset[str] = frozenset()

    def body(self, request: Request) -> dict[str, Any]:
        effort = self._effort(request)
        wanted = {
            "model": request.model,
            "messages": request.messages if self.has_system_role else _folded(request.messages),
            self.cap_name: request.max_tokens,
            "temperature": request.temperature,
            "frequency_penalty": request.frequency_penalty,
            "stream": self.streams,
            "stream_options": {"include_usage": True} if self.streams else None,
            "response_format": request.schema and self._response_format(request.schema),
            "reasoning_effort": None if self.nests_effort else effort,
            "reasoning": {"effort": effort} if self.nests_effort and effort else None,
        }
        return {
            name: value
            for name, value in wanted.items()
            if value is not None and name not in self.refused
        }

    def adapted(self, request: Request, complaint: Complaint) -> Self | None:
        """A dialect that gives up what the server complained of, if there is one."""
        sent, words = self.body(request), complaint.words
        if named := {name for name in _OPTIONAL if name in sent and name in words}:
            return replace(self, refused=self.refused | named)
        if "max_tokens" in sent and _ABOUT_CAP_NAME.search(words):
            return replace(self, cap_name="max_completion_tokens")
        if self._effort(request) and _ABOUT_EFFORT.search(words):
            return self._without_effort(request)
        if "response_format" in sent and _ABOUT_FORMAT.search(words):
            return self._with_plainer_format()
        # A failing server speaks of streams and systems too.
        if complaint.status >= 500 and not _NO_STREAMING.search(words):
            return None
        if self.streams and _ABOUT_STREAMING.search(words):
            return replace(self, streams=False)
        if self.has_system_role and _ABOUT_SYSTEM.search(words):
            return replace(self, has_system_role=False)
        return self._guessed(request, complaint)

    def departures_from(self, usual: Self) -> list[str]:
        efforts = (self.effort, self.fast_effort) != (usual.effort, usual.fast_effort)
        departures = {
            "refuses the reasoning effort": efforts,
            f"wants {self.cap_name}": self.cap_name != usual.cap_name,
            f"takes as its response format: {self.format}": self.format != usual.format,
            "does not stream": not self.streams,
            "takes no system message": not self.has_system_role,
            f"refuses {' and '.join(sorted(self.refused))}": bool(self.refused),
        }
        return [words for words, holds in departures.items() if holds]

    def _guessed(self, request: Request, complaint: Complaint) -> Self | None:
        """Not every server names what it refuses. The least common parameter goes first."""
        if self._effort(request):
            return self._without_effort(request)
        if not _VAGUE.search(complaint.message.lower()):
            return None
        sent = self.body(request)
        if "response_format" in sent:
            return self._with_plainer_format()
        name = next((name for name in reversed(_OPTIONAL) if name in sent), None)
        return replace(self, refused=self.refused | {name}) if name else None

    def _with_plainer_format(self) -> Self:
        return replace(self, format=_FORMATS[_FORMATS.index(self.format) + 1])

    def _effort(self, request: Request) -> str | None:
        effort = self.fast_effort if request.fast else self.effort
        return None if effort == "default" else effort

    def _without_effort(self, request: Request) -> Self:
        if request.fast:
            return replace(self, fast_effort="default")
        return replace(self, effort="default")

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


def _folded(messages: list[Message]) -> list[Message]:
    system, first, *rest = messages
    return [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]

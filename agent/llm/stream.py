"""The body of a chat completion as pieces, however a server frames it.

The SDK's reader hides keep-alives and `[DONE]`, and builds several objects for each token.
"""

import json
import re
from codecs import BOM_UTF8
from typing import Any

from agent.llm.types import FINISHES, Finish, Piece, Usage

Json = dict[str, Any]

LONGEST_EVENT_BYTES = 4_000_000
_OF_AN_ERROR = ("message", "msg", "detail", "base_resp", "promptFeedback")
_OPENS_JSON = re.compile(rb"\{|\[\s*(\{|$)")
_DECODER = json.JSONDecoder(strict=False)


class Reported(Exception):
    """The server answered 200, and then sent an error."""

    def __init__(self, body: Json) -> None:
        self.body = body


class Reader:
    """Takes server-sent events, lines of JSON or one whole completion.

    Raises ValueError, TypeError, LookupError or AttributeError on anything else.
    """

    def __init__(self, model: str) -> None:
        self.is_done = False
        self.was_streamed = False
        self.has_finish = False
        self._model = model
        self._line = b""  # not ended yet
        self._json = b""  # an event or a body that is spread over lines
        self._has_text = False

    def feed(self, data: bytes) -> list[Piece]:
        lines = (self._line + data).splitlines(keepends=True)
        self._line = lines.pop() if lines and lines[-1][-1] not in b"\r\n" else b""
        if len(self._line) + len(self._json) > LONGEST_EVENT_BYTES:
            raise ValueError("an event without end")
        return [piece for line in lines for piece in self._read(line)]

    def end(self) -> list[Piece]:
        pieces = self.feed(b"\n")
        if self._json and not self.has_finish:
            raise ValueError("not JSON")
        return pieces

    def _read(self, line: bytes) -> list[Piece]:
        line = line.removeprefix(BOM_UTF8).strip()
        if not line or self.is_done or line.startswith((b":", b"event:", b"id:", b"retry:")):
            return []
        if line.startswith(b"error:"):
            line = b'{"error": %s}' % line[6:]
        if line.startswith(b"data:"):
            self.was_streamed, line = True, line[5:].lstrip()
        if line == b"[DONE]":
            self.is_done = True
            return [] if self.has_finish else [Piece(finish="unstated")]
        if not self._json and self.was_streamed and not _OPENS_JSON.match(line):
            return []  # a keep-alive in words, such as "data: ping"
        self._json += line
        try:
            event = _DECODER.decode(self._json.decode(errors="replace"))
        except ValueError:
            return []
        self._json = b""
        return [self._piece(one) for one in (event if isinstance(event, list) else [event])]

    def _piece(self, event: Json) -> Piece:
        choice = (event.get("choices") or [{}])[0]
        if not self.has_finish and (choice.get("error") or _is_error(event)):
            raise Reported(choice if choice.get("error") else event)
        # Some servers repeat the whole reply in their last event.
        said = choice.get("delta") or (not self._has_text and choice.get("message")) or {}
        self.was_streamed |= "delta" in choice
        text, thoughts = _parts(said.get("content") or choice.get("text") or "")
        self._has_text |= bool(text)
        thoughts += str(said.get("reasoning_content") or said.get("reasoning") or "")
        finish: Finish | None = None
        if said.get("refusal"):  # OpenAI's refusals finish with "stop"
            finish = "refused"
        elif reason := choice.get("finish_reason"):
            finish = FINISHES.get(reason.lower().partition(":")[0], "unstated")
        elif "message" in choice and not self.was_streamed:
            finish = "unstated"
        self.has_finish |= finish is not None
        return Piece(text, finish, self._usage(event.get("usage")), thoughts)

    def _usage(self, counts: Json | None) -> Usage | None:
        if not counts or not counts.get("prompt_tokens"):
            return None
        read, written = int(counts["prompt_tokens"]), int(counts.get("completion_tokens") or 0)
        # Some servers count reasoning only in the total.
        uncounted = max(int(counts.get("total_tokens") or 0) - read - written, 0)
        reasoning = (counts.get("completion_tokens_details") or {}).get("reasoning_tokens")
        return Usage(self._model, read, written + uncounted, int(reasoning or uncounted))


def _is_error(event: Json) -> bool:
    if event.get("error") or event.get("object") == "error":
        return True
    is_empty = not (event.get("choices") or event.get("usage") or event.get("object"))
    return is_empty and any(event.get(name) for name in _OF_AN_ERROR)


def _parts(content: str | list[Json]) -> tuple[str, str]:
    """The text and the thoughts."""
    if isinstance(content, str):
        return content, ""
    text = "".join(part["text"] for part in content if part.get("type") == "text")
    return text, "".join(str(part.get("thinking") or "") for part in content)

"""What is sent to a model, and what can come back."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, Literal, Protocol

JsonSchema = dict[str, Any]
Message = dict[str, str]  # role and content

Cause = Literal[
    "bad_key",
    "no_such_model",
    "quota",
    "rate_limit",
    "server_down",
    "silence",
    "too_long",
    "refusal",
    "bad_request",
    "bad_reply",
]


@dataclass(frozen=True)
class Prompt:
    step: str
    system: str
    user: str
    temperature: float
    max_tokens: int
    fast: bool = False  # a cheaper model will do
    may_be_quoted: bool = False  # it is all a person's text, so a line given back is no echo


@dataclass(frozen=True)
class Usage:
    model: str
    input_tokens: int
    output_tokens: int


class ModelError(Exception):
    """The model gave no usable reply, and trying again at once will not help."""

    def __init__(self, cause: Cause, detail: str = "", *, said: str = "") -> None:
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause = cause
        self.detail = detail  # fit for a thread: short, with no key and nobody's text
        self.said = said  # the server's own words, which may quote the prompt


class Meter(Protocol):
    """Whom a call is for. It sees every request, repeats and continuations included."""

    @property
    def owner(self) -> str:
        """Owners take turns when calls have to queue."""

    @property
    def background(self) -> bool:
        """Whether nobody is waiting for the reply."""

    async def allow(self, prompt: Prompt) -> None:
        """Raise to keep the request from being sent."""

    async def record(self, prompt: Prompt, usage: Usage) -> None: ...


@dataclass(frozen=True)
class Request:
    """One try at a prompt, as a back end sends it."""

    step: str
    model: str
    messages: list[Message]
    temperature: float
    max_tokens: int
    schema: JsonSchema | None = None
    frequency_penalty: float | None = None


Finish = Literal["done", "cut_off", "refused"]

# By finish reason. Any other, such as "error" or "abort", leaves the reply unfinished.
FINISHES: dict[str, Finish] = {
    "stop": "done",
    "eos": "done",
    "eos_token": "done",
    "end_turn": "done",
    "stop_sequence": "done",
    "length": "cut_off",
    "max_tokens": "cut_off",
    "model_length": "cut_off",
    "content_filter": "refused",
    "refusal": "refused",
}


@dataclass(frozen=True)
class Piece:
    """Part of a streamed reply."""

    text: str = ""
    finish: Finish | None = None
    usage: Usage | None = None


class Setback(ModelError):
    """A failure that another try may get past."""

    def __init__(self, cause: Cause, detail: str, *, said: str = "", wait: float = 0) -> None:
        super().__init__(cause, detail, said=said)
        self.wait = wait  # the seconds that the server asked for


class Backend(Protocol):
    def model_for(self, prompt: Prompt) -> str: ...

    def stream(self, request: Request) -> AsyncGenerator[Piece, None]:
        """Send the request. Every failure is a ModelError, and retrying is left to the caller."""

    async def close(self) -> None: ...

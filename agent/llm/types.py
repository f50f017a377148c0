"""What is sent to a model, and what can come back."""

from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from agent.llm.tokens import size_of

JsonSchema = dict[str, Any]
Message = dict[str, str]  # role and content

Cause = Literal[
    "bad_key",
    "no_such_model",
    "quota",
    "daily_limit",
    "account_limit",
    "rate_limit",
    "server_down",
    "silence",
    "too_long",
    "refusal",
    "bad_request",
    "bad_reply",
    "reasoning",
]


@dataclass(frozen=True)
class Prompt:
    step: str
    system: str
    user: str
    temperature: float
    max_tokens: int
    fast: bool = False  # a cheaper model will do
    values: Mapping[str, Any] = field(default_factory=dict)  # that filled its template


@dataclass(frozen=True)
class Usage:
    model: str
    input_tokens: int
    output_tokens: int
    reasoning_tokens: int = 0  # those of the output that were thoughts, where a server says


class ModelError(Exception):
    """The model gave no usable reply, and trying again at once will not help."""

    def __init__(self, cause: Cause, detail: str = "", *, said: str = "") -> None:
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause = cause
        self.detail = detail  # fit for a thread: short, with no key and nobody's text
        self.said = said  # the server's own words, which may quote the prompt

    def quote(self, message: str) -> None:
        """Add the server's words to the detail. The text for the log stays without them."""
        if message:
            self.detail = f"{self.detail}: “{message}”" if self.detail else f"“{message}”"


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
    fast: bool = False
    thinks: bool = False  # the model is known to reason first, perhaps in silence

    @property
    def size(self) -> int:
        return size_of(self.messages)


# "unstated": the reply came to an orderly end, for no reason that we know.
Finish = Literal["done", "cut_off", "refused", "failed", "unstated"]

_REASONS: dict[Finish, str] = {
    "done": "stop eos eos_token end_turn stop_sequence complete",
    "cut_off": "length max_tokens model_length model_context_window_exceeded",
    "refused": "content_filter content_filtered refusal safety recitation blocklist"
    " prohibited_content spii sensitive guardrail_intervened error_toxic",
    "failed": "error abort cancelled network_error insufficient_system_resource",
}
FINISHES = {reason: finish for finish, reasons in _REASONS.items() for reason in reasons.split()}


@dataclass(frozen=True)
class Piece:
    """Part of a streamed reply."""

    text: str = ""
    finish: Finish | None = None
    usage: Usage | None = None
    thoughts: str = ""


class Setback(ModelError):
    """A failure that another try may get past."""

    def __init__(self, cause: Cause, detail: str, *, said: str = "", wait: float = 0) -> None:
        super().__init__(cause, detail, said=said)
        self.wait = wait  # the seconds that the server asked for


class TooLarge(ModelError):
    """The server refused the request's size. With `cap`, if that leaves any room, it may pass."""

    def __init__(
        self, cause: Cause, detail: str, *, cap: int, limits: Literal["reply", "total", "this call"]
    ) -> None:
        super().__init__(cause, detail)
        self.summary = detail  # without the server's words
        self.cap = cap
        self.limits = limits


class Backend(Protocol):
    def model_for(self, prompt: Prompt) -> str: ...

    def stream(self, request: Request) -> AsyncGenerator[Piece, None]:
        """Send the request. Every failure is a ModelError, and retrying is left to the caller."""

    async def close(self) -> None: ...

"""What goes through the door to a model, and what can come back."""

from dataclasses import dataclass
from typing import Literal, Protocol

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


@dataclass(frozen=True)
class Usage:
    model: str
    input_tokens: int
    output_tokens: int


class ModelError(Exception):
    """The model gave no usable reply, and trying again at once will not help."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.cause = cause
        self.detail = detail  # fit for a thread: short, with no key and nobody's text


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

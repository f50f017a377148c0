"""From an OpenAI-compatible server's error to its cause."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

import openai

from agent.llm.types import Cause, ModelError, Setback

# Servers agree on neither statuses nor codes, so the wording counts too.
_QUOTA = re.compile(r"insufficient.(quota|balance|credit)|credit balance|billing.hard.limit")
_TOO_LONG = re.compile(r"context.(length|window|size)|(prompt|input) is too long")
_BAD_KEY = re.compile(r"api.key.(not valid|invalid|expired)|(invalid|incorrect).api.key")
_NO_MODEL = re.compile(r"model.{0,80}(not.found|not exist)|(invalid|unknown|not a valid) model")
_FILTERED = re.compile(r"content.(filter|policy)")
# A shorter one is a local server's dummy, such as "x", and masking it would garble "max_tokens".
_SHORTEST_KEY = 8


def diagnose(error: openai.APIError, *, model: str, key: str) -> ModelError:
    """The detail never quotes the server's message, which may hold the key or the prompt."""
    if isinstance(error, openai.APIConnectionError):
        return Setback("server_down", "the connection to the server failed")
    said = str(error.body or error.message)
    if len(key) >= _SHORTEST_KEY:
        said = said.replace(key, "[key]")
    if not isinstance(error, openai.APIStatusError):
        return _lasting(0, said, model) or Setback(
            "server_down", "the server reported an error in mid-reply", said=said
        )
    status = error.status_code
    if lasting := _lasting(status, said, model):
        return lasting
    if status in (408, 409, 429) or status >= 500:
        cause: Cause = "rate_limit" if status == 429 else "server_down"
        wait = _retry_after(error.response.headers)
        return Setback(cause, f"HTTP {status}", said=said, wait=wait)
    about = f" about {error.param}" if re.fullmatch(r"[a-z_]{1,30}", str(error.param or "")) else ""
    return ModelError("bad_request", f"HTTP {status}{about}", said=said)


def _lasting(status: int, said: str, model: str) -> ModelError | None:
    words = said.lower()
    if status == 402 or _QUOTA.search(words):
        return ModelError("quota", "the account is out of credit", said=said)
    if status == 413 or _TOO_LONG.search(words):
        return ModelError("too_long", "the server's context is too small", said=said)
    if _FILTERED.search(words):
        return ModelError("refusal", "the server's content filter declined", said=said)
    if status < 500 and _NO_MODEL.search(words):
        return ModelError("no_such_model", f"the server does not offer {model}", said=said)
    if status == 404:
        detail = f"HTTP 404: no {model} here, or a wrong base URL (most end in /v1)"
        return ModelError("no_such_model", detail, said=said)
    if status in (401, 403) or _BAD_KEY.search(words):
        return ModelError("bad_key", "the server did not accept the key", said=said)
    return None


def _retry_after(headers: Mapping[str, str]) -> float:
    if (milliseconds := headers.get("retry-after-ms", "")).isdecimal():
        return int(milliseconds) / 1000
    value = headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    date = parsedate_tz(value)
    return max(0, mktime_tz(date) - time.time()) if date else 0

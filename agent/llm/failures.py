"""From an OpenAI-compatible server's error to its cause.

Servers agree on neither statuses nor codes, so the wording counts too. What no wording here
explains is passed on in the server's own words.
"""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from agent.llm.types import Cause, ModelError, Piece, Request, Setback, TooLarge

_QUOTA = re.compile(
    r"insufficient.(quota|balance|credit|funds)|credit balance|billing.hard.limit|arrearage"
    r"|(spend(ing)?|budget|monthly).(cap|limit)|key limit exceeded|budget.{0,15}exceeded"
    r"|(out of|all available|have any|more) credits|specified (api|workspace api) usage limit"
    r"|余额不足"
)
_DAILY = re.compile(r"per.?day|daily|\b[tr]pd\b")
_PER_MINUTE = re.compile(r"per.?min|\b[tr]pm\b")
_PASSING = re.compile(r"error-code#(token|rate)-limit|in.flight")
_TOO_LONG = re.compile(
    r"context.(length|window|size|limit)|(prompt|input) is too long|max_new_tokens. must be"
    r"|maximum (number of tokens allowed|prompt length)|tokens exceed the configured limit"
)
_BAD_KEY = re.compile(r"api.key.(not valid|invalid|expired)|(invalid|incorrect).api.key")
_ABOUT_KEY = re.compile(r"\bkey\b|authenticat|unauthori[sz]ed|credential")
_NO_MODEL = re.compile(r"model.{0,80}(not.found|not exist)|(invalid|unknown|not a valid) model")
_FILTERED = re.compile(
    r"content.?(filter|policy|management policy)|moderation|flagged|safety system|usage policy"
    r"|data.?inspection.?failed|inappropriate content|content exists risk|prohibited.content|敏感"
)
_ABOUT_CAP = re.compile(r"max.?(completion|output|new)?.?tokens")
_SPENT_CAP = re.compile(r"output limit was reached|max.completion.tokens reached")
_LIMIT = re.compile(r"(?:limit:?|length is|length of|must be <=|\+ \d+ >) (\d+)\b(?! \+)")
_REQUESTED = re.compile(r"(?:requested|total of):? (?:about |~)?(\d+)")
_COUNT = re.compile(r"(?<![\w.-])\d{4,6}(?![\w-])")
_DELAY = re.compile(
    r"(?:retrydelay\W+|(?:try again|retry) (?:in|after) )((?:\d+(?:\.\d+)? ?(?:ms|h|m|s))+)"
)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
# A shorter one is a local server's dummy, such as "x", and masking it would garble "max_tokens".
_SHORTEST_KEY = 8
_LONGEST_QUOTE = 300
_ECHO_CHARACTERS = 24


class Complaint(Exception):
    """A server's error as it came. The status is 0 if it followed a 200."""

    def __init__(self, status: int, text: str, headers: Mapping[str, str]) -> None:
        super().__init__(status)
        self.text, self.headers = text, headers
        self.error = _error_in(text)
        code = str(self.error.get("code") or self.error.get("status"))
        self.status = status or (int(code) if re.fullmatch(r"[45]\d\d", code) else 0)
        # The model's text and an echo of the request could pass for any cause.
        own = json.dumps(_without_echoes(self.error), ensure_ascii=False).lower()
        self.words = re.sub(r"(?<=\d),(?=\d{3}\b)", "", own)


def partial_reply(complaint: Complaint) -> Piece | None:
    """Some servers answer with an error where the reply is at fault, and not the request."""
    text = complaint.error.get("failed_generation")
    if _SPENT_CAP.search(f"{complaint.words} {text}"):
        return Piece(finish="cut_off")
    if "failed to parse input at pos" in complaint.words:  # llama.cpp, of its model's output
        return Piece(finish="unstated")
    if "json_validate_failed" not in complaint.words:
        return None
    text = str(text or "")
    is_open = text.count("{") > text.count("}") or not text
    return Piece(text, "cut_off" if is_open else "done")


def diagnose(complaint: Complaint, request: Request, *, key: str) -> ModelError:
    failure: ModelError | None = _too_large(complaint, request)
    if not failure and not _is_throttled(complaint):
        failure = _used_up(complaint) or _lasting(complaint, request.model)
    failure = failure or _passing(complaint)
    secret = key if len(key) >= _SHORTEST_KEY else "\0"
    failure.said = complaint.text.replace(secret, "[key]")
    if failure.cause != "bad_key":  # that message quotes part of the key
        failure.quote(_quotable(_message(complaint.error).replace(secret, "[key]"), request))
    return failure


def _too_large(complaint: Complaint, request: Request) -> TooLarge | None:
    """A refusal that a lower cap may get past, and waiting will not."""
    words, cap = complaint.words, request.max_tokens
    if affordable := re.search(r"can only afford (\d+)", words):
        detail = f"the balance pays for {int(affordable[1]):,} more tokens"
        return TooLarge("quota", detail, cap=min(int(affordable[1]), cap - 1), limits="this call")
    limit, requested = (
        int(found[1]) if (found := pattern.search(words)) else 0 for pattern in (_LIMIT, _REQUESTED)
    )
    excess = requested - limit if limit else 0
    if excess > 0 and _PER_MINUTE.search(words):
        detail = f"the account allows {limit:,} tokens a minute, and this needs {requested:,}"
        return TooLarge("account_limit", detail, cap=cap - excess, limits="total")
    if complaint.status == 429:
        return None
    if _TOO_LONG.search(words) and limit:
        detail = f"the server's context is {limit:,} tokens"
        if excess > 0:
            return TooLarge("too_long", detail, cap=cap - excess, limits="total")
        if (room := limit - request.size) < cap:
            return TooLarge("too_long", detail, cap=room, limits="total")
    if not _ABOUT_CAP.search(words) or complaint.status in (401, 402, 403, 404):
        return None
    if not limit and (lower := [n for n in map(int, _COUNT.findall(words)) if 1024 <= n < cap]):
        most = max(lower) - ("exclusive" in words)
        return TooLarge("too_long", f"replies end at {most:,} tokens", cap=most, limits="reply")
    if re.search(r"too (large|big|high)|exceed|must be (less|<)", words) and cap > 4096:
        return TooLarge("too_long", "the cap is too high", cap=cap // 2, limits="this call")
    return None


def _used_up(complaint: Complaint) -> ModelError | None:
    status, words = complaint.status, complaint.words
    is_daily = "perday" in words or (_DAILY.search(words) and not _PER_MINUTE.search(words))
    if status in (0, 429) and is_daily:
        wait = _delay(complaint)  # Gemini names seconds here, which are not true
        when = f"it has room again in {wait / 60:,.0f} min" if wait > 120 else ""
        return ModelError("daily_limit", when)
    return ModelError("quota") if status == 402 or _QUOTA.search(words) else None


def _lasting(complaint: Complaint, model: str) -> ModelError | None:
    status, words = complaint.status, complaint.words
    if _FILTERED.search(words) or "flagged_input" in complaint.text:
        return ModelError("refusal", "the server's content filter declined")
    if status == 429:
        return None
    if status == 413 or _TOO_LONG.search(words):
        return ModelError("too_long", "the server's context is too small")
    if status < 500 and _NO_MODEL.search(words):
        return ModelError("no_such_model", f"the server does not offer {model}")
    if status == 404:
        detail = f"HTTP 404: no {model} here, or a wrong base URL (most end in /v1)"
        return ModelError("no_such_model", detail)
    if status == 401 or _BAD_KEY.search(words) or (status == 403 and _ABOUT_KEY.search(words)):
        return ModelError("bad_key", "the server did not accept the key")
    if 0 < status < 500 and status not in (408, 409):
        return ModelError("bad_request", f"HTTP {status}")
    return None


def _passing(complaint: Complaint) -> Setback:
    status, wait = complaint.status, _delay(complaint)
    is_limited = status in (402, 429) or re.search(r"rate.?limit", complaint.words)
    cause: Cause = "rate_limit" if is_limited else "server_down"
    detail = f"HTTP {status}" if status else "an error in mid-reply"
    asked = f"; the server asks for a wait of {wait:,.0f} s" if wait >= 1 else ""
    return Setback(cause, detail + asked, wait=wait)


def _is_throttled(complaint: Complaint) -> bool:
    """Limits that pass within minutes, though their status or wording is that of a lasting one."""
    if complaint.status == 402:
        return _delay(complaint) > 0
    return complaint.status == 429 and bool(_PASSING.search(complaint.words))


def _delay(complaint: Complaint) -> float:
    """The seconds that the server asks for, in a header or in the body, or 0."""
    if (milliseconds := complaint.headers.get("retry-after-ms", "")).isdecimal():
        return int(milliseconds) / 1000
    relayed = re.search(r'"retry-after": "?([\d.]+)', complaint.words)
    value = complaint.headers.get("retry-after") or (relayed[1] if relayed else "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    if date := parsedate_tz(value):
        return max(0, mktime_tz(date) - time.time())
    spelt = _DELAY.search(complaint.words)
    parts = re.findall(r"([\d.]+) ?(ms|h|m|s)", spelt[1] if spelt else "")
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)


def _error_in(text: str) -> dict[str, Any]:
    body: Any = text
    with suppress(ValueError):
        body = json.loads(text)
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict) and body.get("error"):
        body = body["error"]
    return body if isinstance(body, dict) else {"message": str(body)}


def _without_echoes(value: object) -> object:
    if isinstance(value, list):
        return [_without_echoes(item) for item in value]
    if not isinstance(value, dict):
        return value
    echoes = ("failed_generation", "flagged_input", "input")
    return {name: _without_echoes(item) for name, item in value.items() if name not in echoes}


def _message(error: dict[str, Any]) -> str:
    """A router's own message says little. Its provider's is nested within."""
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and isinstance(metadata.get("raw"), str):
        return _message(_error_in(metadata["raw"]))
    message = str(_without_echoes(error.get("message") or error.get("detail") or ""))
    if message.lstrip().startswith("<"):  # a gateway's page
        title = re.search(r"<title>([^<]*)", message)
        return title[1] if title else ""
    return message


def _quotable(message: str, request: Request) -> str:
    """Short, and without what it repeats of the prompt, which not everybody may read."""
    message = " ".join(message.split())[: 2 * _LONGEST_QUOTE]
    for turn in request.messages:
        prompt = " ".join(turn["content"].split())
        size = min(_ECHO_CHARACTERS, len(prompt))
        starts = [i for i in range(len(message) - size + 1) if message[i : i + size] in prompt]
        if starts and size:
            message = f"{message[: starts[0]]}…{message[starts[-1] + size :]}"
    return message if len(message) <= _LONGEST_QUOTE else message[:_LONGEST_QUOTE] + "…"

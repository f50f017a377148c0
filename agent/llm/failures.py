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

from agent.llm.retries import MOST_SECONDS_WAITED
from agent.llm.types import Cause, ModelError, Piece, Request, Setback, TooLarge

_QUOTA = re.compile(
    r"insufficient.(quota|balance|credit|funds)|credit balance|billing.hard.limit|arrearage"
    r"|(spend(ing)?|budget|monthly).(cap|limit)|key limit exceeded|budget.{0,15}exceeded"
    r"|(out of|all available|have any|more) credits|specified (api|workspace api) usage limit"
    r"|(balance|credits?|free tier).{0,30}(insufficient|not enough|depleted|exhausted)|overdue"
    r"|not.enough.(balance|credit)|insufficient.user.quota|account balance|billing.not.active"
    r"|requires billing|(weekly|monthly) usage limit|(/ ?|per )month"
    r"|余额不足|额度.{0,3}(用尽|不足)|欠费"
)
_BILLING = re.compile(r"exceeded your current quota")  # Gemini says it of a minute's limit too
_NO_ALLOWANCE = re.compile(r"quota exceeded for metric: \S+ limit: 0\b")
_DAILY = re.compile(r"(per|by).?day|daily|\b[tr]pd\b|today's|tomorrow|今日|当日|每日")
_PER_MINUTE = re.compile(r"per.?min|\b[tr]pm\b")
_RATE = re.compile(r"rate.?limit|too many requests|throttl|\b[tr]pm\b")
_PASSING = re.compile(r"error-code#(token|rate)-limit|in.flight")
_OUTPUT_RATE = re.compile(r"(\d+) output tokens per min|\(otpm\): limit (\d+)")
_TOO_LONG = re.compile(
    r"context.(length|window|size|limit)|(prompt|input) is too long|max_new_tokens. must be"
    r"|maximum (number of tokens allowed|prompt length)|tokens exceed the configured limit"
    r"|model token limit|range of input length|prompt exceeds|tokens in the prompt|max_model_len"
)
_BAD_KEY = re.compile(r"api.key.(not valid|invalid|expired)|(invalid|incorrect).api.key")
_ABOUT_KEY = re.compile(r"\bkey\b|authenticat|unauthori[sz]ed|credential")
_NO_MODEL = re.compile(
    r"model.{0,80}(not.found|not exist|decommissioned)|(invalid|unknown|not a valid) model"
)
_FILTERED = re.compile(
    r"content.?(filter|policy|management policy)|moderation|flagged|safety system|usage policy"
    r"|data.?inspection.?failed|inappropriate content|content exists risk|prohibited.content|敏感"
    r"|sensitive.?content|new_sensitive|usage guidelines|censorship|safety reasons|blockreason"
    r"|violated guardrail"
)
_ABOUT_CAP = re.compile(r"max(imum)?.?(completion|output|new)?.?tokens")
_SPENT_CAP = re.compile(r"output limit was reached|max.completion.tokens reached")
_LIMIT = re.compile(r"(?:limit:?|length is|length of|must be <=|\+ \d+ >) (\d+)\b(?! \+)")
_MODEL_LENGTH = re.compile(r"max_model_len[=a-z_]*=(\d+)")
_REQUESTED = re.compile(r"(?:requested|total of):? (?:about |~)?(\d+)")
_COUNT = re.compile(r"(?<![\w.-])\d{4,6}(?![\w-])")
_DELAY = re.compile(
    r"(?:retrydelay\W+|(?:try again|retry) (?:in|after) |please wait )"
    r"((?:\d+(?:\.\d+)? ?(?:ms|h|m|s))+)"
)
_TRY_AGAIN = (408, 409, 424, 498)  # the last two: a gateway's upstream failed, or has no capacity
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
        self.message = _message(self.error)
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
    shows_key = any(part in complaint.message for part in (key[:3], key[-4:], "**"))
    if not (failure.cause == "bad_key" and shows_key):
        failure.quote(_quotable(complaint.message.replace(secret, "[key]"), request))
    return failure


def _too_large(complaint: Complaint, request: Request) -> TooLarge | None:
    """A refusal that a lower cap may get past, and waiting will not."""
    words, cap = complaint.words, request.max_tokens
    if affordable := re.search(r"can only afford (\d+)", words):
        detail = f"the balance pays for {int(affordable[1]):,} more tokens"
        return TooLarge("quota", detail, cap=min(int(affordable[1]), cap - 1), limits="this call")
    if rate := _OUTPUT_RATE.search(words):
        most = int(rate[1] or rate[2])
        detail = f"the account allows {most:,} tokens of output a minute"
        return TooLarge("account_limit", detail, cap=most, limits="reply") if most < cap else None
    limit = _number(_MODEL_LENGTH, words) or _number(_LIMIT, words)
    requested = _number(_REQUESTED, words)
    excess = requested - limit if limit else 0
    if excess > 0 and _PER_MINUTE.search(words):
        detail = f"the account allows {limit:,} tokens a minute, and this needs {requested:,}"
        return TooLarge("account_limit", detail, cap=cap - excess, limits="total")
    if complaint.status == 429:
        detail = "the account's limit is below this request"
        is_over = "request too large" in words
        return (
            TooLarge("account_limit", detail, cap=cap // 2, limits="this call") if is_over else None
        )
    if _TOO_LONG.search(words) and limit:
        detail = f"the server's context is {limit:,} tokens"
        if excess > 0:
            return TooLarge("too_long", detail, cap=cap - excess, limits="total")
        if (room := limit - request.size) < cap:
            return TooLarge("too_long", detail, cap=room, limits="total")
    return _cap_too_high(complaint, cap, names_context=bool(limit and _TOO_LONG.search(words)))


def _cap_too_high(complaint: Complaint, cap: int, *, names_context: bool) -> TooLarge | None:
    words = complaint.words
    if not _ABOUT_CAP.search(words) or complaint.status in (401, 402, 403, 404):
        return None
    lower = [n for n in map(int, _COUNT.findall(words)) if 1000 <= n < cap]
    if lower and not names_context:
        most = max(lower) - bool(re.search(r"exclusive|(less|lower) than \W?\d", words))
        return TooLarge("too_long", f"replies end at {most:,} tokens", cap=most, limits="reply")
    if re.search(r"too (large|big|high)|exceed|must be (less|<)", words) and cap > 4096:
        return TooLarge("too_long", "the cap is too high", cap=cap // 2, limits="this call")
    return None


def _number(pattern: re.Pattern[str], words: str) -> int:
    return int(found[1]) if (found := pattern.search(words)) else 0


def _used_up(complaint: Complaint) -> ModelError | None:
    status, words, wait = complaint.status, complaint.words, _delay(complaint)
    if _NO_ALLOWANCE.search(words):
        return ModelError("quota", "the account's plan has no allowance for this model")
    if (status in (0, 403, 429) and _is_daily(words)) or (status == 429 and wait > 3600):
        # Gemini names seconds here, which are not true.
        when = f"it has room again in {wait / 60:,.0f} min" if wait > 120 else ""
        return ModelError("daily_limit", when)
    is_unpaid = _BILLING.search(words) and not wait and "resource_exhausted" not in words
    return ModelError("quota") if status == 402 or is_unpaid or _QUOTA.search(words) else None


def _is_daily(words: str) -> bool:
    return "perday" in words or bool(_DAILY.search(words) and not _PER_MINUTE.search(words))


def _lasting(complaint: Complaint, model: str) -> ModelError | None:
    status, words = complaint.status, complaint.words
    is_filtered = _FILTERED.search(words) or "flagged_input" in complaint.text
    if is_filtered and status not in (502, 503, 504):  # or it is the filter that is down
        return ModelError("refusal", "the server's content filter declined")
    if status == 429 or (status in (400, 403) and _RATE.search(words)):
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
    if status == 407:
        return ModelError("server_down", "HTTP 407: the proxy wants a user name and password")
    if 0 < status < 500 and status not in _TRY_AGAIN:
        return ModelError("bad_request", f"HTTP {status}")
    return None


def _passing(complaint: Complaint) -> Setback:
    status, wait = complaint.status, _delay(complaint)
    is_limited = status in (402, 429) or _RATE.search(complaint.words)
    cause: Cause = "rate_limit" if is_limited else "server_down"
    detail = f"HTTP {status}" if status else "an error in mid-reply"
    asked = f"; the server asks for a wait of {wait:,.0f} s" if wait >= 1 else ""
    return Setback(cause, detail + asked, wait=wait)


def _is_throttled(complaint: Complaint) -> bool:
    """Limits that pass within minutes, though their status or wording is that of a lasting one."""
    status, words, wait = complaint.status, complaint.words, _delay(complaint)
    if status == 402:
        return 0 < wait <= MOST_SECONDS_WAITED
    if _is_daily(words) or _NO_ALLOWANCE.search(words):
        return False
    if status == 429:
        return bool(_PASSING.search(words) or _PER_MINUTE.search(words))
    return bool(wait and _PER_MINUTE.search(words))


def _delay(complaint: Complaint) -> float:
    """The seconds that the server asks for, in a header or in the body, or 0."""
    if (milliseconds := complaint.headers.get("retry-after-ms", "")).isdecimal():
        return int(milliseconds) / 1000
    relayed = re.search(r'"retry-after": "?([\d.]+)', complaint.words)
    value = complaint.headers.get("retry-after") or (relayed[1] if relayed else "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    with suppress(ValueError, OverflowError):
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
    if isinstance(body, dict):
        body = body.get("error") or body.get("base_resp") or body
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
    names = ("message", "detail", "msg", "status_msg")
    message = str(_without_echoes(next(filter(None, map(error.get, names)), "")))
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

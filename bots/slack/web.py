"""Slack's Web API, with Copydesk's errors and only those retries that cannot double a post."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from agent.http import session_for
from bots.platform import PlatformError, Refused, Unavailable

Json = dict[str, Any]

TIMEOUT = 15
PAUSE = 0.25  # before a read is tried again
LONGEST_WAIT = 60  # a longer Retry-After goes back to the caller

# Below this level the SDK logs whole payloads, which hold people's text.
sdk_log = logging.getLogger("bots.slack_sdk")
sdk_log.setLevel(logging.ERROR)

_READS = ("conversations.", "users.", "usergroups.", "files.info", "chat.getPermalink", "auth.")
_PASSING = {
    "fatal_error",
    "internal_error",
    "org_login_required",
    "ratelimited",
    "request_timeout",
    "service_unavailable",
    "team_added_to_org",
}


class Rejected(Refused):
    """Slack understood the call and said no."""

    def __init__(self, method: str, answer: Json) -> None:
        self.code: str = answer["error"]
        self.needed: str = answer.get("needed", "")  # the scope that is missing
        fix = f" (add {self.needed} and reinstall the app)" if self.needed else ""
        super().__init__(f"Slack refused {method}: {self.code}{fix}")


class Throttled(Unavailable):
    """Slack did nothing, and said when to come back."""

    def __init__(self, method: str, seconds: int) -> None:
        self.seconds = seconds
        super().__init__(f"Slack is limiting {method}; it asks for a pause of {seconds} s")


class Web(AsyncWebClient):
    """The SDK's client, raising `Refused` or `Unavailable`."""

    def __init__(self, token: str, api_url: str | None, attempts: int = 3) -> None:
        # The SDK's default handler resends after a dropped connection, which can post twice.
        super().__init__(
            token, api_url or self.BASE_URL, TIMEOUT, logger=sdk_log, retry_handlers=[]
        )
        self._attempts = attempts
        # The SDK's own reading of the environment knows neither NO_PROXY nor SOCKS.
        self.proxy = None

    async def close(self) -> None:
        session, self.session = self.session, None
        if session:
            await session.close()

    async def api_call(self, api_method: str, **request: Any) -> AsyncSlackResponse:
        def is_safe_to_repeat(error: BaseException) -> bool:
            if isinstance(error, Throttled):
                return error.seconds <= LONGEST_WAIT
            return isinstance(error, Unavailable) and api_method.startswith(_READS)

        retrying = AsyncRetrying(
            retry=retry_if_exception(is_safe_to_repeat),
            stop=stop_after_attempt(self._attempts),
            wait=_pause,
            reraise=True,
        )
        return await retrying(self._call_once, api_method, request)

    async def _call_once(self, method: str, request: Json) -> AsyncSlackResponse:
        # One session for all calls, or each would pay for a TLS handshake.
        self.session = self.session or session_for(self.base_url, seconds=TIMEOUT)
        with translated(method):
            return await super().api_call(method, **deepcopy(request))  # the SDK alters them


async def pages(
    method: Callable[..., Awaitable[AsyncSlackResponse]], field: str, **arguments: Any
) -> AsyncIterator[Any]:
    """Every item of a paged list. The SDK's own paging would go round `Web.api_call`."""
    cursor = None
    while True:
        page = await method(**arguments, cursor=cursor, limit=200)
        for item in page[field]:
            yield item
        if not (cursor := page.get("response_metadata", Json()).get("next_cursor")):
            return


@contextmanager
def translated(action: str) -> Iterator[None]:
    """Raise Copydesk's errors. The originals are dropped, because they quote whole requests."""
    try:
        yield
    except SlackApiError as error:
        raise _from_answer(action, error.response) from None
    except TimeoutError:
        raise Unavailable(f"Slack did not answer {action} in time") from None
    except (aiohttp.ClientError, SlackClientError) as error:
        raise Unavailable(
            f"Slack could not be reached for {action}: {type(error).__name__}"
        ) from None
    except AttributeError:  # how the SDK fails on a body that is not a JSON object
        raise Unavailable(f"Slack's answer to {action} was unreadable") from None


@contextmanager
def ignoring(*codes: str) -> Iterator[None]:
    """Carry on if Slack refuses with one of these error codes."""
    try:
        yield
    except Rejected as refusal:
        if refusal.code not in codes:
            raise


def _from_answer(method: str, response: object) -> PlatformError:
    if not isinstance(response, AsyncSlackResponse):
        return Unavailable(f"Slack's answer to {method} was unreadable")
    if response.status_code == 429:
        return Throttled(method, int(response.headers.get("Retry-After", 1)))
    answer = response.data if isinstance(response.data, dict) else {}
    code = answer.get("error")
    if code and code not in _PASSING and response.status_code < 500:
        return Rejected(method, answer)
    return Unavailable(f"Slack failed at {method}: {code or f'HTTP {response.status_code}'}")


def _pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return error.seconds if isinstance(error, Throttled) else PAUSE * state.attempt_number

"""Try the two tokens and the scopes, and say how to fix what is wrong."""

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bots.platform import Finding, PlatformError, Refused
from bots.slack.setup import OPTIONAL_SCOPES, SCOPES
from bots.slack.web import Rejected, Web

_BOT_TOKEN_FIX = "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page."
_APP_TOKEN_FIX = (
    "Generate an app-level token (xapp-…) with connections:write on the app's Basic Information "
    "page, and keep Socket Mode on."
)


async def try_bot_token(web: Web) -> AsyncSlackResponse:
    """Slack's account of whose token it is."""
    _check_form("SLACK_BOT_TOKEN", web.token or "", _BOT_TOKEN_FIX)
    try:
        answer = await web.auth_test()
    except Rejected as error:
        raise Refused(f"Slack refused SLACK_BOT_TOKEN ({error.code}). {_BOT_TOKEN_FIX}") from None
    if not answer.get("bot_id"):
        raise Refused(f"SLACK_BOT_TOKEN is not a bot's token. {_BOT_TOKEN_FIX}")
    return answer


async def try_app_token(web: Web, app_token: str) -> None:
    """The SDK never reports a wrong app token: it just keeps reconnecting."""
    _check_form("SLACK_APP_TOKEN", app_token, _APP_TOKEN_FIX)
    try:
        await web.apps_connections_open(app_token=app_token)
    except Rejected as error:
        raise Refused(f"Slack refused SLACK_APP_TOKEN ({error.code}). {_APP_TOKEN_FIX}") from None


async def findings(web: Web, app_token: str) -> list[Finding]:
    try:
        granted = (await try_bot_token(web)).headers.get("x-oauth-scopes", "")
        found = [Finding("Slack bot token"), Finding("Slack scopes", _scope_problem(granted))]
    except PlatformError as error:
        found = [Finding("Slack bot token", _with_fix(error))]
    try:
        await try_app_token(web, app_token)
    except PlatformError as error:
        return [*found, Finding("Slack app token", _with_fix(error))]
    return [*found, Finding("Slack app token")]


def _check_form(setting: str, token: str, fix: str) -> None:
    if not (token and token.isascii() and token.isprintable()):
        raise Refused(f"{setting} is empty or holds characters that no token has. {fix}")


def _scope_problem(granted: str) -> str:
    needed = set(SCOPES) - set(OPTIONAL_SCOPES)
    missing = sorted(needed - {scope.strip() for scope in granted.split(",")})
    if not missing:
        return ""
    return f"Add {', '.join(missing)} under OAuth & Permissions, then reinstall the app."


def _with_fix(error: PlatformError) -> str:
    if isinstance(error, Refused):
        return str(error)
    return f"{error}. Check the network, HTTPS_PROXY and SLACK_API_URL."

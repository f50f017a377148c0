"""The Socket Mode connection: Bolt takes each envelope and the listener stores it."""

import asyncio
import logging
import re
from contextlib import suppress

from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from agent.http import session_for
from bots.platform import FORM_ACTION, Listener, PlatformError, Refused, Unavailable
from bots.slack import incoming
from bots.slack.web import TIMEOUT, Json, Web, sdk_log

log = logging.getLogger(__name__)

PING_SECONDS = 5  # also how soon the SDK notices a socket that died without a word
GOODBYE_SECONDS = 2  # aiohttp would wait ten for a silent server to close the socket
_ANYTHING = re.compile("")


class Connection:
    def __init__(self, web: Web, app_token: str, me: incoming.Identity, listener: Listener) -> None:
        self._listener = listener
        self._api_url = web.base_url
        # Not the app's client: Bolt copies that for lazy listeners, and cannot copy a session.
        opener = AsyncWebClient(base_url=web.base_url, timeout=TIMEOUT, logger=sdk_log)
        self._handler = AsyncSocketModeHandler(
            _bolt_app(web, me, listener), app_token, web_client=opener, ping_interval=PING_SECONDS
        )
        self._handler.client.message_listeners.append(self._on_frame)

    @property
    def is_up(self) -> bool:
        client = self._handler.client
        return not (client.stale or client.current_session is None or client.current_session.closed)

    async def open(self) -> None:
        # The SDK's own reading of the environment knows neither NO_PROXY nor SOCKS.
        client = self._handler.client
        await client.aiohttp_client_session.close()
        session = session_for(self._api_url, seconds=TIMEOUT)
        client.aiohttp_client_session = client.web_client.session = session
        client.proxy = client.web_client.proxy = None
        try:
            async with asyncio.timeout(2 * TIMEOUT):  # the SDK would keep trying for ever
                await client.connect()  # type: ignore[no-untyped-call]
        except TimeoutError:
            await self.close()
            raise Unavailable("Slack's Socket Mode connection could not be opened") from None

    async def close(self) -> None:
        client = self._handler.client
        try:
            async with asyncio.timeout(GOODBYE_SECONDS):
                await client.close()  # type: ignore[no-untyped-call]
        except TimeoutError:
            await client.close()  # type: ignore[no-untyped-call]  # the socket is closed by now

    async def _on_frame(self, _client: object, frame: Json, _raw: str | None) -> None:
        if frame.get("type") != "hello":
            return
        if (sockets := frame.get("num_connections", 1)) > 1:
            log.warning(
                "Slack shares this app's events among %d connections. "
                "Stop any other process that uses this SLACK_APP_TOKEN and not the same database.",
                sockets,
            )
        self._listener.connected("slack")


def _bolt_app(web: Web, me: incoming.Identity, listener: Listener) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        # Bolt's default would call auth.test ahead of the first acknowledgement.
        return AuthorizeResult(
            enterprise_id=me.enterprise_id,
            team_id=me.team_id,
            bot_user_id=me.user_id,
            bot_id=me.bot_id,
        )

    async def on_message(event: Json) -> None:
        if said := incoming.from_event(me, event):
            await listener.receive(said)

    async def on_reaction(event: Json) -> None:
        await _take_reaction(event, web, me, listener)

    async def on_click(ack: AsyncAck, body: Json) -> None:
        await listener.receive(incoming.from_click(me, body))
        await ack()

    async def on_form(ack: AsyncAck, view: Json) -> None:
        await listener.receive(incoming.from_form(me, view))
        await ack()

    async def open_form(body: Json) -> None:
        try:
            await web.views_open(trigger_id=body["trigger_id"], view=incoming.form_for(body))
        except PlatformError as error:
            log.warning("The form for changes did not open. %s", error)

    async def acknowledge(ack: AsyncAck) -> None:
        await ack()

    app = AsyncApp(
        name=sdk_log.name,  # Bolt resets the level of the logger that has this name
        client=AsyncWebClient(base_url=web.base_url, timeout=TIMEOUT, logger=sdk_log),
        authorize=authorize,
        logger=sdk_log,
        process_before_response=True,  # acknowledge once a listener has returned, and only then
    )
    # Only the first listener that matches runs. Without one, Slack gets no acknowledgement.
    app.event(re.compile("^(message|app_mention)$"))(on_message)
    app.event("reaction_added")(on_reaction)
    app.action(FORM_ACTION)(ack=acknowledge, lazy=[open_form])
    app.action(_ANYTHING)(on_click)
    app.view("changes")(on_form)
    app.event(_ANYTHING)(acknowledge)
    return app


async def _take_reaction(event: Json, web: Web, me: incoming.Identity, listener: Listener) -> None:
    """The event does not name its thread. If Slack cannot be asked now, it sends it again."""
    if incoming.is_thumbs_up_for(me, event):
        item = event["item"]
        with suppress(Refused):
            found = await web.conversations_replies(channel=item["channel"], ts=item["ts"], limit=1)
            await listener.receive(incoming.from_thumbs_up(me, event, found["messages"][0]))

"""Files, in both directions."""

import asyncio
import time
from contextlib import suppress

from yarl import URL

from agent.http import session_for
from bots.events import Attachment, Place
from bots.platform import File, PlatformError, Receipt, Refused, Unavailable
from bots.slack.web import Web, translated

MAX_MEGABYTES = 20
SHARE_SECONDS = 5
DOWNLOAD_SECONDS = 120


async def upload(web: Web, place: Place, file: File) -> Receipt:
    """Slack shares a file some time after taking it. Wait, or the next message may overtake it."""
    with translated("the upload"):
        answer = await web.files_upload_v2(
            file=file.data, filename=file.name, channel=place.channel, thread_ts=place.thread
        )
    file_id = answer["file"]["id"]
    with suppress(TimeoutError, PlatformError):  # the file is on its way whatever happens here
        async with asyncio.timeout(SHARE_SECONDS):
            ts = await _share(web, file_id, place.channel)
        return Receipt(ts, float(ts))
    return Receipt(file_id, time.time())


async def download(web: Web, attachment: Attachment) -> bytes:
    file = (await web.files_info(file=attachment.location))["file"]
    _check_size(attachment, file.get("size", 0))
    url = URL(file.get("url_private_download") or file.get("url_private", ""))
    if not is_file_host(url, URL(web.base_url)):
        raise Refused(f"{attachment.name} is kept outside Slack; attach the file itself")
    with translated("the download"):
        data, content_type = await _get(web, url, attachment)
    # An HTML file that somebody attached has the size that Slack gave for it.
    if content_type == "text/html" and len(data) != file.get("size"):
        raise Refused(
            f"Slack sent its sign-in page in place of {attachment.name}; "
            "the app needs the files:read scope and access to the file"
        )
    return data


def is_file_host(url: URL, api_url: URL) -> bool:
    """Whether the token may go there: slack.com keeps its files on files.slack.com."""
    hosts = (api_url.host, f"files.{api_url.host}")
    return url.host in hosts and (url.scheme, url.port) == (api_url.scheme, api_url.port)


async def _share(web: Web, file_id: str, channel: str) -> str:
    pause = 0.05
    while True:
        shares = (await web.files_info(file=file_id))["file"].get("shares", {})
        for channels in shares.values():  # public and private
            if channel in channels:
                return str(channels[channel][0]["ts"])
        await asyncio.sleep(pause)
        pause *= 2


async def _get(web: Web, url: URL, attachment: Attachment) -> tuple[bytes, str]:
    # aiohttp drops the token when a redirect leaves the host.
    headers = {"Authorization": f"Bearer {web.token}"}
    async with (
        session_for(str(url), seconds=DOWNLOAD_SECONDS) as session,
        session.get(url, headers=headers) as response,
    ):
        if not response.ok:
            failure = Unavailable if response.status == 429 or response.status >= 500 else Refused
            raise failure(f"Slack did not hand over {attachment.name}: HTTP {response.status}")
        data = bytearray()
        async for chunk in response.content.iter_any():
            data += chunk
            _check_size(attachment, len(data))
        return bytes(data), response.content_type


def _check_size(attachment: Attachment, size: int) -> None:
    if size > MAX_MEGABYTES * 1024 * 1024:
        raise Refused(f"{attachment.name} is larger than {MAX_MEGABYTES} MB")

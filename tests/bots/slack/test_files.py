import time

import pytest
from yarl import URL

from bots.platform import File, Message, Refused, Unavailable
from bots.slack import files
from tests.servers.chat import until
from tests.servers.slack import SlackChat

DRAFT = Message(file=File("茶.md", "# 茶".encode()))


@pytest.fixture
def attach(chat, slack, listener):
    async def attach(name, data):
        await chat.dm("Ann", "", files={name: data})
        return listener.events[-1].attachments[0]

    return attach


async def test_the_next_message_lands_below_a_file(chat, slack, thread, place):
    chat.api.share_delay = 0.1
    receipt = await slack.send(place, "file", DRAFT)
    await slack.send(place, "card", Message("Draft v1"))

    file, card = chat.posts(thread)
    assert (file.id, file.files) == (receipt.message_id, {"茶.md": "# 茶".encode()})
    assert card.text == "Draft v1"


async def test_a_slow_share_is_not_a_failure(chat, slack, thread, place, monkeypatch):
    monkeypatch.setattr(files, "SHARE_SECONDS", 0.01)
    chat.api.share_delay = 0.1
    await slack.send(place, "file", DRAFT)

    assert len(await until(lambda: chat.posts(thread))) == 1


async def test_an_upload_whose_answer_was_lost_is_found(chat, slack, thread, place):
    began = time.time()
    chat.fail("drop_after_store", on="upload")
    with pytest.raises(Unavailable):
        await slack.send(place, "file", DRAFT)

    receipt = await slack.find(place, "file", DRAFT, began)
    assert [post.id for post in chat.posts(thread)] == [receipt.message_id]
    assert await slack.find(place, "file", DRAFT, began + 60) == receipt  # a fast clock


async def test_an_earlier_copy_of_a_file_is_not_taken_for_a_new_one(slack, place):
    await slack.send(place, "draft", DRAFT)
    await slack.send(place, "card", Message("Draft v1"))

    assert await slack.find(place, "final", DRAFT, time.time()) is None


async def test_a_refused_upload_names_the_cause(chat, slack, place):
    chat.refuse_uploads = True

    with pytest.raises(Refused, match="file_uploads_disabled"):
        await slack.send(place, "file", DRAFT)


@pytest.mark.parametrize("name", ["notes.md", "page.html"])
async def test_download(slack, attach, name):
    assert await slack.download(await attach(name, b"<html>tea")) == b"<html>tea"


@pytest.mark.parametrize("name", ["notes.md", "page.html"])
async def test_a_sign_in_page_is_not_the_file(chat, slack, attach, name):
    chat.api.sign_in_page = True

    with pytest.raises(Refused, match=f"sign-in page in place of {name}"):
        await slack.download(await attach(name, b"tea"))


@pytest.mark.parametrize("stated_size", [1, 20 * 1024 * 1024 + 1])
async def test_a_download_stops_at_the_limit(chat, slack, attach, stated_size):
    attachment = await attach("big.pdf", bytes(20 * 1024 * 1024 + 1))
    chat.workspace.files[attachment.location].size = stated_size

    with pytest.raises(Refused, match=r"big\.pdf is larger than 20 MB"):
        await slack.download(attachment)


async def test_the_token_does_not_follow_a_file_elsewhere(chat, slack, attach):
    attachment = await attach("plan.gdoc", b"tea")
    async with SlackChat() as elsewhere:
        chat.workspace.files[attachment.location].url = f"{elsewhere.workspace.url}/api/auth.test"
        with pytest.raises(Refused, match="kept outside Slack"):
            await slack.download(attachment)

        assert elsewhere.api.calls == []


@pytest.mark.parametrize(
    ("url", "api_url", "expected"),
    [
        ("https://files.slack.com/a", "https://slack.com/api/", True),
        ("https://files.slack-gov.com/a", "https://slack-gov.com/api/", True),
        ("https://files.slack.com/a", "https://slack-gov.com/api/", False),
        ("http://files.slack.com/a", "https://slack.com/api/", False),
        ("https://files.slack.com.example.com/a", "https://slack.com/api/", False),
        ("https://files.slack.com@example.com/a", "https://slack.com/api/", False),
        ("", "https://slack.com/api/", False),
    ],
)
def test_which_hosts_get_the_token(url, api_url, expected):
    assert files.is_file_host(URL(url), URL(api_url)) is expected

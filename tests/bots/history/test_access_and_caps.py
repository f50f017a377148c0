"""Who may read what, and how much of it, through the real adapters."""

import time
from types import SimpleNamespace

import pytest
from langgraph.store.memory import InMemoryStore

from agent.sources.chat_links import ChatLink, chat_link
from bots.conversations import Wanted
from bots.discord.adapter import Discord
from bots.events import Person, Place
from bots.history import reading
from bots.inbox.access import Access
from bots.slack.adapter import Slack
from bots.slack.material import all_words
from tests.e2e.conftest import chat, pytest_generate_tests  # noqa: F401
from tests.servers.discord_world import FORUM, PRIVATE_THREAD, PUBLIC_THREAD, Channel
from tests.servers.slack_workspace import TEAM

DAY = 86_400
both, slack, discord = (pytest.mark.on(*p) for p in (["slack", "discord"], ["slack"], ["discord"]))


@pytest.fixture
async def read(chat, platform):  # noqa: F811
    """Read a channel by its name, or a link, for somebody who asks in a channel."""
    adapter = Slack(*chat.env.values()) if platform == "slack" else Discord(chat.token)
    await adapter.open()

    async def read(where="releases", person="Ann", *, into="content", access=None, **changed):
        if platform == "slack":
            ids = {"workspace": TEAM, "channel": chat.workspace.channel(into).id}
        else:
            ids = {"workspace": chat.world.id, "channel": chat.channel_id(into)}
        place = Place(platform=platform, thread="", **ids | changed)
        address = link._asdict() if (link := chat_link(where)) else {"name": where}
        wanted = Wanted(**address, since=time.time() - 7 * DAY, until=time.time() + 1)
        storage = SimpleNamespace(store=InMemoryStore())
        services = SimpleNamespace(
            platforms={platform: adapter}, access=access or Access(), storage=storage
        )
        asker = Person(id=chat.person_id(person))
        return await reading.read([wanted], asker, place, services, purpose="")

    yield read
    await adapter.close()


def outcome(read):
    """The texts, the cause of a refusal, or "confirm"."""
    if read.to_confirm:
        return "confirm"
    if read.refusals:
        return read.refusals[0].cause
    return [one["text"] for one in read.excerpts[0]["messages"]]


@both
async def test_a_period_has_its_threads_and_older_ones_that_came_back_to_life(chat, read):  # noqa: F811
    dead = chat.earlier("Bob", "dead", ago=12 * DAY)
    chat.earlier("Bob", "dead reply", under=dead, ago=11 * DAY)
    old = chat.earlier("Bob", "old", ago=10 * DAY)
    chat.earlier("Bob", "old reply", under=old, ago=9 * DAY)
    chat.earlier("Cy", "revived", under=old, ago=DAY)
    new = chat.earlier("Bob", "new, says @Cy", ago=3 * DAY)
    chat.earlier("Cy", "new reply", under=new, ago=2 * DAY)
    many = [f"n{n}" for n in range(120)]
    for n, text in enumerate(many):
        chat.earlier("Bob", text, ago=200 - n)
    assert outcome(await read("Releases")) == [
        "old",
        "revived",
        "new, says @Cy",
        "new reply",
        *many,
    ]
    assert outcome(await read(dead.url)) == ["dead", "dead reply"]


@both
async def test_the_cap_keeps_the_newest_threads_whole(chat, read, monkeypatch):  # noqa: F811
    monkeypatch.setattr(reading, "MAX_MESSAGES", 3)
    long = chat.earlier("Bob", "first", ago=100)
    for n in range(4):
        chat.earlier("Bob", f"reply {n}", under=long, ago=90 - n)
    chat.earlier("Bob", "latest", ago=10)
    channel, thread = await read(), await read(long.url)
    assert outcome(channel) == ["latest"]
    assert outcome(thread) == ["first", "reply 2", "reply 3"]
    assert channel.excerpts[0]["is_cut_short"]
    assert thread.excerpts[0]["is_cut_short"]


@both
async def test_a_private_channel_needs_access_and_its_own_audience(chat, read):  # noqa: F811
    chat.earlier("Ann", "secret", channel="private-a")
    chat.earlier("Ann", "other", channel="private-b")
    assert outcome(await read("private-a", into="private-a")) == ["secret"]
    assert outcome(await read("private-a")) == "confirm"
    assert outcome(await read("private-a", into="private-b")) == "confirm"
    assert outcome(await read("private-a", "Bob")) == "no_access"
    assert outcome(await read("nowhere")) == "no_access"


@both
async def test_outsiders_other_workspaces_and_the_operator_s_list(chat, read):  # noqa: F811
    chat.earlier("Bob", "news")
    chat.add_person("Olga", outsider=True)
    assert outcome(await read(person="Olga")) == "no_access"
    assert outcome(await read("https://discord.com/channels/1/2/3")) == "other_workspace"
    assert outcome(await read(access=Access(channels=frozenset("x")))) == "not_served"


@slack
async def test_slack_s_guests_dms_and_shared_channels(chat, read):  # noqa: F811
    chat.earlier("Bob", "news")
    chat.workspace.user("Gus")["is_restricted"] = True
    assert outcome(await read(person="Gus")) == "no_access"
    chat.workspace.channel("releases").members.add(chat.person_id("Gus"))
    assert outcome(await read(person="Gus")) == ["news"]
    for flag in ("is_ext_shared", "is_pending_ext_shared", "is_org_shared"):
        chat.workspace.channel("partners").shared = flag
        assert outcome(await read(into="partners")) == "confirm"
    dm = await chat.dm("Ann", "between us")
    link = f"https://team.slack.com/archives/{dm.channel}/p{dm.ts.replace('.', '')}"
    assert (outcome(await read(link)), outcome(await read(link, "Bob"))) == ("confirm", "no_access")
    chat.workspace.channel("releases").has_bot = False
    link = f"https://team.slack.com/archives/{chat.workspace.channel('releases').id}"
    assert outcome(await read(link)) == "not_invited"


@slack
async def test_a_short_pause_is_waited_out_and_a_long_one_cuts_short(chat, read):  # noqa: F811
    chat.earlier("Bob", "reply", under=chat.earlier("Bob", "first", ago=20), ago=15)
    chat.earlier("Bob", "latest", ago=10)
    chat.fail("429", on="conversations.replies")
    assert outcome(await read()) == ["first", "reply", "latest"]
    chat.api.retry_after = 600
    chat.fail("429", on="conversations.replies")
    cut = await read()
    assert (outcome(cut), cut.excerpts[0]["is_cut_short"]) == (["latest"], True)
    chat.fail("429", on="conversations.history")
    assert outcome(await read()) == "failed"


@discord
async def test_discord_s_overwrites_and_dms(chat, read):  # noqa: F811
    link, channel = chat.earlier("Bob", "news").url, chat.world.channel("releases")
    assert outcome(await read(link, workspace="dm")) == "other_workspace"
    channel.no_history = {chat.person_id("Ann")}
    assert outcome(await read()) == "no_access"
    channel.no_history = {chat.world.bot.id}
    assert outcome(await read()) == "missing_permission"
    channel.no_history = {chat.world.id}
    assert outcome(await read(person="Owner")) == "missing_permission"


@discord
async def test_discord_s_private_archived_and_forum_threads(chat, read):  # noqa: F811
    world, ann = chat.world, chat.world.account("Ann")
    first = chat.earlier("Bob", "first", ago=20)
    chat.earlier("Bob", "archived", under=first, ago=10)
    chat.archive(first.thread)
    aside = world.add_channel(
        Channel(PRIVATE_THREAD, "x", world.channel("releases"), ann, {ann.id})
    )
    link = chat.earlier("Ann", "secret", under=SimpleNamespace(thread=aside.id)).url
    assert outcome(await read()) == ["first", "archived"]
    assert outcome(await read(link, into="releases")) == "confirm"
    assert outcome(await read(link, "Bob", into="releases")) == "no_access"

    post = await chat.forum_post("Bob", "Dark mode", "Shipped", mention=False)
    assert (world.channels[post].type, world.channels[post].parent.type) == (PUBLIC_THREAD, FORUM)
    assert outcome(await read("ideas")) == ["Dark mode\nShipped"]


@pytest.mark.parametrize(
    ("link", "meant"),
    [
        ("https://a.slack.com/archives/C012/p1700000000000100", ("", "C012", "1700000000.000100")),
        (
            "https://a.slack.com/archives/C012/p1700000009000100?thread_ts=1700000000.000100&cid=C012",
            ("", "C012", "1700000000.000100"),
        ),
        ("https://a.enterprise.slack.com/archives/G012/", ("", "G012", "")),
        ("https://app.slack.com/client/T01/C012/thread/C012-1.000100", ("", "C012", "1.000100")),
        ("https://ptb.discord.com/channels/1/2/3", ("1", "2", "3")),
        ("https://discordapp.com/channels/@me/2", ("@me", "2", "")),
        ("https://blog.example/archives/C012", None),
        ("https://notdiscord.com/channels/1/2", None),
        ("https://slack.com/blog/news", None),
        ("http://[", None),
    ],
)
def test_links_into_a_chat(link, meant):
    platform = "slack" if "slack" in link else "discord"
    assert chat_link(link) == (meant and ChatLink(platform, *meant))


def test_an_integration_s_blocks_and_attachments_are_read():
    section = {"type": "section", "text": {"text": "v2 is out"}, "fields": [{"text": "EU only"}]}
    card = {"title": "Build 7", "fields": [{"title": "Tests", "value": "green"}], "fallback": "x"}
    preview = {"from_url": "http://127.0.0.1/", "text": "A web page"}
    message = {"text": "v2 is out", "blocks": [section], "attachments": [card, preview]}
    assert all_words(message) == "v2 is out\nEU only\nBuild 7\nTests: green"

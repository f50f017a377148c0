import asyncio
import time

import discord
import pytest

from bots.discord import client, outgoing
from bots.platform import Button, File, Message, Refused, Unavailable

CARD = Message("Plan v1", (Button("approve", "Approve", "plan.1"),))
UPLOAD = Message(file=File("草稿 v1.md", "# 标题".encode()))
SUPPRESS_EMBEDS = 4


def texts(chat, place):
    return [post.text for post in chat.posts(place.thread)]


@pytest.mark.parametrize("listening", [True, False])
async def test_the_first_send_opens_the_thread(chat, start, place, listening):
    bot = await start(listening=listening)
    assert place.thread not in chat.world.channels
    await asyncio.gather(bot.send(place, "a", CARD), bot.send(place, "b", UPLOAD))
    assert chat.threads() == [place.thread]
    assert chat.world.channels[place.thread].name == "Write about trunk-based development"
    card, upload = sorted(chat.posts(place.thread), key=lambda post: bool(post.files))
    assert (card.text, card.buttons) == ("Plan v1", ["Approve"])
    assert upload.files == {"草稿 v1.md": "# 标题".encode()}


@pytest.mark.parametrize(
    ("request_text", "name"),
    [
        ("🎉" * 120, "🎉" * 49 + "…"),
        ("one\n\ntwo", "one two"),
        ("", "Copydesk"),
        ("x" * 3000, "message.txt"),
    ],
    ids=["long", "lines", "empty", "paste"],
)
async def test_any_request_gives_a_thread_name(chat, listener, bot, request_text, name):
    thread = await chat.ask("Ann", request_text)
    await bot.send((await listener.next()).place, "k", CARD)
    assert chat.world.channels[thread].name == name


async def test_receipts_and_events_share_a_clock(chat, listener, bot, place):
    receipt = await bot.send(place, "k", CARD)
    await chat.reply(place.thread, "Ann", "approve")
    assert listener.events[0].sent_at < receipt.sent_at < (await listener.next()).sent_at


def test_the_bound_at_a_message_time_is_just_past_that_message():
    for millisecond in range(378 * 10**9, 378 * 10**9 + 1000):
        sent_at = discord.utils.snowflake_time(millisecond << 22).timestamp()
        assert outgoing.after(sent_at).id + 1 == (millisecond + 1) << 22


@pytest.mark.parametrize("pinged", [[], ["Ann"]])
async def test_only_the_ping_notifies_and_nothing_unfurls(chat, bot, place, pinged):
    chat.add_person("Bob", roles=["Editors"])
    text = f"@everyone @here <@{chat.person_id('Bob')}> <@&{chat.role_id('Editors')}>"
    message = Message(text, ping="".join(map(chat.person_id, pinged)))
    receipt = await bot.send(place, "k", message)
    await bot.edit(place, receipt.message_id, message)
    assert chat.posts(place.thread)[0].pings == pinged
    assert chat.world.records[receipt.message_id].flags & SUPPRESS_EMBEDS
    assert "Bob" in chat.world.pings(text, None)


async def test_the_longest_part_has_room_for_a_ping(chat, bot, place):
    parts = bot.split("🎉" * 2500)
    for number, part in enumerate(parts):
        await bot.send(place, str(number), Message(part, ping=chat.person_id("Ann")))
    assert "".join(texts(chat, place)).count("🎉") == 2500
    await bot.send(place, "long", Message("🎉" * 1001))
    assert chat.posts(place.thread)[-1].files == {"message.md": ("🎉" * 1001).encode()}


async def test_a_key_is_posted_once_in_each_thread(chat, listener, start, bot, place):
    first = await bot.send(place, "k", CARD)
    assert await (await start(listening=False)).send(place, "k", CARD) == first
    await chat.ask("Bob", "another")
    other = (await listener.next()).place
    await bot.send(other, "k", CARD)
    assert texts(chat, place) == texts(chat, other) == ["Plan v1"]


@pytest.mark.parametrize("kind", ["card", "upload", "ping", "whisper"])
async def test_a_send_whose_answer_was_lost_is_found(chat, bot, place, kind):
    ann = chat.person_id("Ann")
    message = {
        "card": CARD,
        "upload": UPLOAD,
        "ping": Message("Your turn\n", ping=ann),
        "whisper": Message("Psst", only_for=ann),
    }[kind]
    since = time.time()
    assert await bot.find(place, "k", message, since) is None
    chat.fail("drop_after_store", on="upload" if message.file else "send")
    with pytest.raises(Unavailable):
        await bot.send(place, "k", message)
    assert await bot.find(place, "k", message, since) == await bot.send(place, "k", message)
    assert len(texts(chat, place) + chat.whispers("Ann")) == 1


async def test_a_lookalike_is_not_found(chat, bot, place):
    await bot.send(place, "earlier", Message("Plan v1"))
    since = time.time()
    await chat.reply(place.thread, "Ann", "Plan v1")
    await bot.send(place, "with buttons", CARD)
    assert await bot.find(place, "k", Message("Plan v1"), since) is None


async def test_an_old_send_is_found_although_our_clock_runs_ahead(bot, place, monkeypatch):
    receipt = await bot.send(place, "k", CARD)
    monkeypatch.setattr(time, "time", lambda: receipt.sent_at + 3600)
    assert await bot.find(place, "k", CARD, receipt.sent_at + 5) == receipt


@pytest.mark.parametrize("fault", ["429", "global_429", "500"])
async def test_passing_faults_are_waited_out(chat, bot, place, fault):
    chat.fail(fault, on="send")
    await bot.send(place, "k", CARD)
    assert texts(chat, place) == ["Plan v1"]
    assert not chat.faults.pending


@pytest.mark.parametrize("fault", ["garbage", "hang", "global_429"])
@pytest.mark.parametrize("call", ["send", "edit", "history"])
async def test_a_failed_call_can_be_made_again(chat, bot, place, monkeypatch, fault, call):
    receipt = await bot.send(place, "first", CARD)
    attempt = {
        "send": lambda: bot.send(place, "k", CARD),
        "edit": lambda: bot.edit(place, receipt.message_id, CARD),
        "history": lambda: bot.history(place),
    }[call]
    chat.faults.retry_after = 20
    chat.fail(fault, on=call)
    with monkeypatch.context() as patch:
        patch.setattr(client, "CALL_SECONDS", 0.05)
        with pytest.raises(Unavailable):
            await attempt()
    chat.faults.pending.clear()
    await attempt()


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda chat, thread: chat.delete_thread(thread), "Unknown Channel"),
        (lambda chat, thread: chat.forbid(thread), "Missing Access"),
        (lambda chat, thread: chat.archive(thread, locked=True), "locked"),
        (lambda chat, _: setattr(chat, "refuse_uploads", True), "Missing Permissions"),
    ],
)
async def test_lasting_failures_are_refusals(chat, bot, place, mishap, cause):
    await bot.send(place, "first", CARD)
    mishap(chat, place.thread)
    with pytest.raises(Refused, match=cause):
        await bot.send(place, "k", UPLOAD)


async def test_a_deleted_request_gets_no_thread(chat, bot, place):
    chat.delete_thread(place.thread)
    with pytest.raises(Refused, match="deleted"):
        await bot.send(place, "k", CARD)


async def test_an_archived_thread_takes_edits_reactions_and_deletions(chat, listener, bot, place):
    receipt = await bot.send(place, "k", CARD)
    message_id = await chat.reply(place.thread, "Ann", "shorter")
    chat.archive(place.thread)
    await bot.edit(place, receipt.message_id, Message("Approved"))
    [post] = chat.posts(place.thread)
    assert (post.text, post.buttons) == ("Approved", [])
    chat.archive(place.thread)
    await bot.react(await listener.next())
    assert chat.reactions(place.thread, message_id) == ["👀"]
    chat.archive(place.thread)
    for _ in range(2):
        await bot.delete(place, receipt.message_id)
    assert post.deleted


async def test_a_request_gets_its_reaction_in_the_channel(chat, listener, bot, place):
    await bot.react(listener.events[0])
    assert chat.reactions(place.thread, place.thread) == ["👀"]


async def test_a_whisper_is_a_dm(chat, bot, place):
    await bot.send(place, "a", Message("Psst", only_for=chat.person_id("Ann")))
    assert chat.whispers("Ann") == ["Psst"]
    assert place.thread not in chat.world.channels
    chat.add_person("Bob").accepts_dms = False
    with pytest.raises(Refused, match="Cannot send messages to this user"):
        await bot.send(place, "b", Message("Psst", only_for=chat.person_id("Bob")))


@pytest.mark.parametrize("where", ["channel", "forum"])
async def test_a_branch_is_opened_once_for_each_key(chat, listener, start, bot, where):
    await (chat.ask("Ann", "Write") if where == "channel" else chat.forum_post("Ann", "A", "B"))
    place = (await listener.next()).place
    branch = await bot.branch(place, "k", "For @everyone on LinkedIn")
    chat.api.nonces.clear()
    restarted = await start(listening=False)
    assert await restarted.branch(place, "k", "Another title") == branch
    assert await restarted.branch(place, "other", "German") not in (branch, place)
    assert branch.channel == place.channel
    opening = chat.world.records[branch.thread].post
    assert await bot.link(place) in opening.text
    assert opening.pings == []
    await bot.send(branch, "k", CARD)
    assert texts(chat, branch)[-1] == "Plan v1"
    assert await bot.history(branch) == []


async def test_nothing_branches_from_a_dm_or_a_private_thread(chat, listener, bot):
    await chat.dm("Ann", "Write")
    await chat.private_thread("Ann", "Write")
    for _ in range(2):
        assert await bot.branch((await listener.next()).place, "k", "Secret") is None

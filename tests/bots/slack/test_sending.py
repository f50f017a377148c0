import time

import pytest

from bots.platform import Button, Message, Refused, Unavailable
from bots.slack import web
from tests.servers import slack_limits
from tests.servers.slack_workspace import Thread


async def test_a_card_pings_only_the_person_named(chat, slack, thread, place):
    text = f"**Plan** @here <!channel> <@{chat.person_id('Bob')}> https://example.com/a"
    buttons = (Button("approve", "Approve", "plan.1"), Button("retry", "Retry", ""))
    receipt = await slack.send(place, "key", Message(text, buttons, ping=chat.person_id("Ann")))

    [post] = chat.posts(thread)
    assert post.text.replace("\u200b", "") == text
    assert (post.id, post.buttons, post.pings) == (
        receipt.message_id,
        ["Approve", "Retry"],
        ["Ann"],
    )
    assert chat.api.unfurled == []


async def test_a_long_edit_replaces_text_and_buttons(chat, slack, thread, place):
    card = await slack.send(place, "key", Message("Plan", (Button("stop", "Stop", "a"),)))
    await slack.edit(place, card.message_id, Message("@everyone " + "长" * 11_000))

    [post] = chat.posts(thread)
    assert (post.earlier_texts, post.buttons, post.pings) == (["Plan"], [], [])
    assert post.text.count("长") == 11_000
    assert await slack.find(place, "key", Message("Plan"), time.time()) == card


@pytest.mark.parametrize("piece", ["## Heading\n\nText.", "| a |\n|---|\n| b |", "- ## Nested"])
async def test_a_short_text_of_many_blocks_is_split(chat, slack, thread, place, piece):
    text = "\n\n".join([piece] * 60)
    with pytest.raises(slack_limits.SlackError, match="invalid_blocks"):
        slack_limits.check_message("", [{"type": "markdown", "text": text}], max_text=4000)

    for part in slack.split(text):
        card = Message(part, (Button("stop", "Stop", "a"),), ping=chat.person_id("Ann"))
        await slack.send(place, "part", card)
    assert "\n\n".join(post.text for post in chat.posts(thread)) == text


async def test_progress_is_a_plain_message_and_never_a_stream(chat, slack, thread, place):
    chat.api.calls.clear()
    receipt = await slack.send(place, "key", Message("1 of 2", is_progress=True))
    await slack.edit(place, receipt.message_id, Message("2 of 2", is_progress=True))
    await slack.delete(place, receipt.message_id)
    await slack.delete(place, receipt.message_id)

    assert {call[0] for call in chat.api.calls} == {
        "chat.postMessage",
        "chat.update",
        "chat.delete",
    }
    assert chat.posts(thread) == []


async def test_a_post_whose_answer_was_lost_is_found_not_repeated(chat, slack, thread, place):
    began = time.time()
    chat.fail("drop_after_store", on="send")
    with pytest.raises(Unavailable):
        await slack.send(place, "key", Message("Plan"))

    [post] = chat.posts(thread)
    assert (await slack.find(place, "key", Message("Plan"), began)).message_id == post.id
    assert (await slack.find(place, "key", Message("Plan"), began + 60)).message_id == post.id
    assert await slack.find(place, "other", Message("Plan"), began) is None


@pytest.mark.parametrize("fault", ["500", "garbage", "hang"])
async def test_an_uncertain_send_is_left_to_the_caller(chat, start, listener, monkeypatch, fault):
    monkeypatch.setattr("bots.slack.web.TIMEOUT", 1)
    slack = await start()
    thread = await chat.ask("Ann", "hello")
    chat.fail(fault)
    with pytest.raises(Unavailable, match=r"chat\.postMessage"):
        await slack.send(listener.events[0].place, "key", Message("Plan"))

    assert chat.posts(thread) == []


async def test_a_short_rate_limit_is_waited_out(chat, slack, thread, place):
    chat.fail("429", times=2)
    await slack.send(place, "key", Message("Plan"))

    assert len(chat.posts(thread)) == 1


async def test_a_long_rate_limit_is_left_to_the_caller(chat, slack, place):
    chat.api.retry_after = web.LONGEST_WAIT + 1
    chat.fail("429")
    with pytest.raises(Unavailable, match="pause of 61 s"):
        await slack.send(place, "key", Message("Plan"))


async def test_progress_does_not_wait_for_a_rate_limit(chat, slack, place):
    chat.api.limit_rates = True
    progress = Message("Writing", is_progress=True)
    receipt = await slack.send(place, "key", progress)
    for _ in range(50):
        await slack.edit(place, receipt.message_id, progress)

    with pytest.raises(Unavailable, match=r"limiting chat\.update"):
        await slack.edit(place, receipt.message_id, progress)


@pytest.mark.parametrize("loss", ["delete_thread", "forbid"])
async def test_a_lost_thread_is_a_refusal(chat, slack, thread, place, loss):
    getattr(chat, loss)(thread)

    with pytest.raises(Refused):
        await slack.send(place, "key", Message("Plan"))
    with pytest.raises(Refused):
        await slack.history(place)


async def test_a_missing_scope_is_named(chat, slack, place):
    chat.api.scopes.remove("chat:write")

    with pytest.raises(Refused, match="add chat:write and reinstall"):
        await slack.send(place, "key", Message("Plan"))


async def test_a_whisper_is_shown_with_or_without_replies(chat, slack, thread, place):
    await slack.send(place, "a", Message("before", only_for=chat.person_id("Ann")))
    await chat.reply(thread, "Bob", "hello")
    await slack.send(place, "b", Message("after", only_for=chat.person_id("Ann")))

    assert (chat.whispers("Ann"), chat.posts(thread)) == (["before", "after"], [])
    assert chat.api.calls[-1][1]["thread_ts"] == thread.ts


async def test_a_whisper_in_a_dm_is_a_normal_message(chat, slack, listener):
    thread = await chat.dm("Ann", "style")
    await slack.send(
        listener.events[0].place, "a", Message("Rules", only_for=chat.person_id("Ann"))
    )

    assert [post.text for post in chat.posts(thread)] == ["Rules"]


async def test_reacting_twice_is_harmless(chat, slack, listener, thread):
    for twin in listener.events:
        await slack.react(twin)

    assert chat.reactions(thread, thread.ts) == ["👀"]


async def test_a_branch_is_opened_once_for_each_key(chat, start, slack, place):
    chat.fail("drop_after_store", on="send")
    with pytest.raises(Unavailable):
        await slack.branch(place, "one", "Tea, for <!channel>")
    chat.api.page_size = 2
    for _ in range(3):
        await chat.ask("Bob", "chatter", mention=False)
    one = await (await start()).branch(place, "one", "Tea, for <!channel>")
    two = await slack.branch(place, "two", "Tee")

    assert chat.threads() == [Thread(place.channel, one.thread), Thread(place.channel, two.thread)]
    assert chat.posts(chat.threads()[0])[0].pings == []


async def test_a_link_names_the_channel(slack, thread, place):
    link = await slack.link(place)

    assert "#content](https://" in link
    assert link.endswith(f"/{thread.channel}/p{thread.ts.replace('.', '')})")


async def test_who_can_see_a_thread(chat, slack, listener):
    chat.add_person("Eve", outsider=True)
    chat.workspace.user("Guest")["is_restricted"] = True
    places = {}
    for channel in ("content", "private-plans"):
        await chat.ask("Ann", "hello", channel=channel)
        places[channel] = listener.events[-1].place
    await chat.dm("Bob", "hello")
    places["dm"] = listener.events[-1].place

    people = ["Ann", "Bob", "Eve", "Guest"]
    assert {
        name: [person for person in people if await slack.can_see(place, chat.person_id(person))]
        for name, place in places.items()
    } == {"content": ["Ann", "Bob"], "private-plans": ["Ann"], "dm": ["Bob"]}

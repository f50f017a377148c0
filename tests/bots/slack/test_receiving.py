import asyncio
import logging

import pytest

from bots.events import Person
from bots.platform import Button, File, Message
from bots.slack import directory
from tests.servers.chat import until
from tests.servers.slack_workspace import TEAM

CARD = Message(
    "Plan v1",
    buttons=(
        Button("approve", "Approve", "plan.1"),
        Button("changes", "Request changes", "plan.1"),
    ),
)


def methods(chat):
    return [method for method, _, _ in chat.api.calls]


async def push(chat, **event):
    await chat.sockets.deliver("events_api", {"type": "event_callback", "event": event})


async def test_twins_and_history_give_the_same_event(chat, slack, listener):
    thread = await chat.ask("Ann", "tea & @Bob", files={"notes.md": b"oolong"})

    first, second = listener.events
    assert [first] == [second] == await slack.history(first.place)
    assert first.key == first.place.id == f"slack:{TEAM}:{thread.channel}:{thread.ts}"
    assert (first.to_bot, first.starts_thread, first.sent_at) == (True, True, float(thread.ts))


async def test_an_event_is_stored_before_the_acknowledgement_and_any_call(chat, slack, listener):
    seen = []

    async def receive(event):
        await asyncio.sleep(0.05)
        seen.append((len(chat.ack_latencies), methods(chat)))

    listener.receive = receive
    chat.api.calls.clear()
    await chat.dm("Ann", "hello @Bob")

    assert seen == [(0, [])]
    assert len(chat.ack_latencies) == 1


async def test_an_event_that_could_not_be_stored_comes_again(chat, slack, listener):
    failures = [OSError("disk full")]

    async def receive(event):
        if failures:
            raise failures.pop()
        listener.events.append(event)

    listener.receive = receive
    chat.sockets.ack_seconds = 0.2
    await chat.dm("Ann", "hello")

    assert (await until(lambda: listener.events))[0].text == "hello"


async def test_a_retry_may_be_the_only_copy(chat, start, listener):
    await chat.dm("Ann", "sent during a restart")
    await start()

    assert (await until(lambda: listener.events))[0].text == "sent during a restart"


async def test_a_redelivery_after_a_restart_has_the_same_key(chat, start, slack, listener):
    await chat.dm("Ann", "hello")
    await slack.close()
    await start()
    await chat.redeliver()

    first, again = listener.events
    assert first == again


async def test_the_bots_own_posts_and_their_effect_on_the_root_are_not_events(
    chat, slack, listener, place
):
    await slack.send(place, "text", Message("Plan"))
    await slack.send(place, "file", Message(file=File("a.md", b"a")))
    await until(lambda: len(chat.ack_latencies) == 6)  # two twins, two posts, two root changes

    assert listener.events == []
    assert [event.text for event in await slack.history(place)] == ["write about tea"]


@pytest.mark.parametrize(
    ("text", "options"), [("ok", {}), ("ok", {"broadcast": True}), ("", {"files": {"a.md": b"a"}})]
)
async def test_every_kind_of_reply_is_passed_on(chat, listener, thread, place, text, options):
    message_id = await chat.reply(thread, "Bob", text, **options)

    [event] = listener.events
    assert (event.place, event.message_id, event.text) == (place, message_id, text)
    assert not event.to_bot


async def test_only_a_change_of_text_is_an_edit(chat, listener, thread):
    original = listener.events[0]
    listener.events.clear()
    await chat.edit(thread, thread.ts, "write about tea")
    await chat.edit(thread, thread.ts, "write about coffee")

    [edit] = listener.events
    assert (edit.key, edit.kind, edit.text) == (original.key, "edit", "write about coffee")
    assert edit.sent_at > original.sent_at


async def test_what_nobody_said_is_acknowledged_and_is_no_message(chat, slack, listener):
    where = {"type": "message", "channel": "C1", "ts": "2.0"}
    said = {"ts": "1.0", "user": "U1", "text": "hello"}
    tombstone = {**said, "subtype": "tombstone", "text": "This message was deleted."}
    await push(chat, type="reaction_added", user="U1")
    await push(chat, **where, subtype="channel_join", user="U1", text="joined")
    await push(chat, **where, subtype="message_deleted", previous_message=said)
    await push(chat, **where, subtype="message_changed", message=tombstone, previous_message=said)

    assert [(event.kind, event.text) for event in listener.events] == [("deletion", "")] * 2
    assert len(chat.ack_latencies) == 4


async def test_other_bots_are_marked(chat, slack, listener, thread, place):
    chat.add_person("Deploy", bot=True)
    await chat.reply(thread, "Deploy", "shipped")
    hook = {"subtype": "bot_message", "bot_id": "B1", "text": "alert", "ts": "1.0"}
    await push(chat, type="message", channel=thread.channel, **hook)

    assert [event.sender.is_bot for event in listener.events] == [True, True]
    assert [(await slack.complete(event)).sender.is_bot for event in listener.events] == [
        True,
        True,
    ]


async def test_each_top_level_dm_starts_a_thread(chat, slack, listener):
    threads = [await chat.dm("Ann", "one"), await chat.dm("Ann", "two")]

    assert [event.place.thread for event in listener.events] == [each.ts for each in threads]
    assert all(event.to_bot and event.place.audience == "direct" for event in listener.events)


@pytest.mark.parametrize("audience", ["public", "private"])
async def test_either_twin_is_completed_with_the_audience(chat, slack, listener, audience):
    await chat.ask("Ann", "hello", channel=f"{audience}-plans")

    assert [(await slack.complete(e)).place.audience for e in listener.events] == [audience] * 2


async def test_people_are_completed(chat, slack, listener, thread, place):
    chat.add_person("李雷", roles=["editors"])
    chat.add_person("Eve", outsider=True)
    chat.workspace.user("Eve")["is_admin"] = True  # of her own workspace
    await chat.reply(thread, "Root", "@李雷 ask @Eve")

    event = await slack.complete(listener.events[0])
    assert event.text == "@李雷 ask @Eve"
    assert event.to_someone_else
    assert event.sender == Person(id=chat.person_id("Root"), name="Root", is_admin=True)
    assert event.mentions == (
        Person(id=chat.person_id("李雷"), name="李雷", roles=(chat.role_id("editors"),)),
        Person(id=chat.person_id("Eve"), name="Eve", is_outsider=True),
    )
    chat.api.calls.clear()
    assert await slack.complete(event) == event
    assert methods(chat) == []


async def test_look_ups_expire(chat, start, listener, monkeypatch):
    monkeypatch.setattr(directory, "REMEMBER_SECONDS", 0.01)
    slack = await start()
    await chat.dm("Root", "hello")
    assert (await slack.complete(listener.events[0])).sender.is_admin

    chat.workspace.user("Root")["is_admin"] = False
    await asyncio.sleep(0.05)
    assert not (await slack.complete(listener.events[0])).sender.is_admin


async def test_an_unknown_sender_is_an_outsider_and_groups_are_optional(chat, slack, listener):
    chat.api.scopes.remove("usergroups:read")
    await push(chat, type="message", channel="D1", ts="1.0", user="U0HIDDEN", text="hello")

    sender = (await slack.complete(listener.events[0])).sender
    assert sender == Person(id="U0HIDDEN", name="U0HIDDEN", is_outsider=True)


async def test_a_file_that_came_as_an_id_alone_is_completed(chat, slack, listener):
    file = {"id": chat.workspace.new_file("a.md", 3, b"abc").id, "file_access": "check_file_info"}
    await push(chat, type="message", channel="D1", ts="1.0", user="U1", text="", files=[file])

    [attachment] = (await slack.complete(listener.events[0])).attachments
    assert (attachment.name, attachment.size) == ("a.md", 3)


async def test_a_click_is_keyed_by_the_click(chat, slack, listener, thread, place):
    card = await slack.send(place, "card", CARD)
    await chat.click(thread, "Bob", "Approve")
    chat.event_fault = lambda: "duplicate"
    await chat.click(thread, "Bob", "Approve")

    first, second, duplicate = listener.events
    assert (first.kind, first.text, first.gate, first.place) == (
        "click",
        "approve",
        "plan.1",
        place,
    )
    assert first.sender.id == chat.person_id("Bob")
    assert first.to_bot
    assert first.sent_at > card.sent_at
    assert first.key != second.key == duplicate.key


async def test_the_form_of_a_card_from_before_a_restart(
    chat, start, slack, listener, thread, place
):
    await slack.send(place, "card", CARD)
    await slack.close()
    await start()
    await chat.click(thread, "Bob", "Request changes", typing="say a &lt; b")

    [form] = listener.events
    assert (form.kind, form.text, form.gate, form.place) == (
        "form",
        "say a &lt; b",
        "plan.1",
        place,
    )
    assert form.sender.id == chat.person_id("Bob")


async def test_history_has_all_pages_of_what_was_missed(chat, slack, thread, place):
    await slack.close()
    chat.api.page_size = 3
    ids = [await chat.reply(thread, "Bob", f"reply {number}") for number in range(8)]
    chat.fail("500", on="history")

    assert [event.message_id for event in await slack.history(place)] == [thread.ts, *ids]
    assert [event.message_id for event in await slack.history(place, float(ids[1]))] == ids[2:]


async def test_every_new_connection_is_announced(chat, slack, listener):
    await chat.disconnect()
    await until(lambda: len(listener.connections) == 2)
    await chat.sockets.open[0].send_json({"type": "disconnect", "reason": "refresh_requested"})
    await until(lambda: len(listener.connections) == 3)
    await chat.dm("Ann", "still there?")

    assert listener.connections == ["slack"] * 3
    assert listener.events[0].text == "still there?"
    assert slack.is_connected
    await slack.close()
    assert not slack.is_connected


async def test_a_second_connection_is_warned_about(start, slack, caplog):
    assert not caplog.records
    await start()

    assert "among 2 connections" in caplog.text


async def test_bolt_leaves_the_level_of_our_logs_alone(start, caplog):
    caplog.set_level(logging.INFO, logger="bots")
    await start()

    assert logging.getLogger("bots").level == logging.INFO


async def test_debug_logs_hold_no_text_or_token(chat, start, listener, caplog):
    caplog.set_level(logging.DEBUG)
    slack = await start()
    await chat.ask("Ann", "confidential")
    await slack.send(listener.events[0].place, "key", Message("confidential"))

    assert "confidential" not in caplog.text
    assert "-loopback" not in caplog.text

import pytest

from bots.platform import Message, Refused
from tests.servers.chat import until


@pytest.mark.parametrize("mention", [True, "role"])
async def test_a_mention_of_the_bot_or_its_role_starts_a_thread(chat, listener, bot, mention):
    thread = await chat.ask("Ann", "Write about tests", mention=mention)
    event = await listener.next()
    assert (event.text, event.to_bot, event.to_someone_else) == ("Write about tests", True, False)
    assert event.starts_thread
    assert event.place.id == f"discord:{chat.world.id}:{thread}"
    assert (event.place.channel, event.place.audience) == (chat.channel_id("content"), "public")
    assert (event.sender.id, event.sender.name) == (chat.person_id("Ann"), "Ann")


async def test_everyone_is_not_a_mention_of_the_bot(chat, listener, bot):
    await chat.ask("Ann", "@everyone lunch", mention=False)
    event = await listener.next()
    assert (event.text, event.to_bot) == ("@everyone lunch", False)


async def test_a_dm_is_one_conversation(chat, listener, bot):
    thread = await chat.dm("Ann", "hello")
    event = await listener.next()
    assert event.to_bot
    assert (event.place.id, event.place.channel) == (f"discord:dm:{thread}", thread)
    assert event.place.audience == "direct"
    await bot.send(event.place, "k", Message("Hi"))
    assert [post.text for post in chat.posts(thread)] == ["Hi"]
    assert await bot.history(event.place) == [event]


async def test_a_forum_post_brings_its_title(chat, listener, bot):
    thread = await chat.forum_post("Ann", "Why we pair", "800 words, please")
    event = await listener.next()
    assert (event.text, event.place.thread) == ("Why we pair\n\n800 words, please", thread)
    await bot.send(event.place, "k", Message("Plan"))
    await bot.react(event)
    assert chat.reactions(thread, thread) == ["👀"]
    assert await bot.history(event.place) == [event]


async def test_private_channels_and_threads_are_private(chat, listener, bot):
    await chat.ask("Ann", "one", channel="private-plans")
    await chat.private_thread("Ann", "two")
    for event in [await listener.next(), await listener.next()]:
        assert event.place.audience == "private"
        assert await bot.can_see(event.place, chat.person_id("Ann"))
        assert await bot.can_see(event.place, chat.person_id("Owner"))
        assert not await bot.can_see(event.place, chat.person_id("Bob"))
        chat.delete_thread(event.place.thread)
        await chat.connected()
        assert not await bot.can_see(event.place, chat.person_id("Bob"))


async def test_who_can_see_a_public_thread_and_a_dm(chat, listener, bot, place):
    chat.add_person("Eve", outsider=True)
    await chat.dm("Ann", "hello")
    dm = (await listener.next()).place
    people = [chat.person_id(name) for name in ("Ann", "Bob", "Eve")]
    assert [await bot.can_see(place, person) for person in people] == [True, True, False]
    assert [await bot.can_see(dm, person) for person in people] == [True, False, False]


async def test_senders_come_with_roles_and_rank(chat, listener, place):
    chat.add_person("Bob", roles=["Editors"]).nickname = "Bobby"
    chat.add_person("Feed", bot=True)
    for name in ("Bob", "Root", "Owner", "Feed"):
        await chat.reply(place.thread, name, "hi")
    bob, root, owner, feed = [(await listener.next()).sender for _ in range(4)]
    assert (bob.name, bob.roles) == ("Bobby", (chat.role_id("Editors"),))
    assert [person.is_admin for person in (bob, root, owner)] == [False, True, True]
    assert (bob.is_bot, feed.is_bot) == (False, True)


async def test_tokens_become_names(chat, listener, place):
    chat.role_id("Editors")
    await chat.reply(place.thread, "Ann", f"ask @Bob or @Editors in <#{place.channel}> <:ok:12>")
    event = await listener.next()
    assert event.text == "ask @Bob or @Editors in #content :ok:"
    assert [person.name for person in event.mentions] == ["Bob"]


@pytest.mark.parametrize(
    ("text", "replying_to", "to_bot", "to_someone_else"),
    [
        ("shorter", None, False, False),
        ("@Bob agree?", None, False, True),
        ("do what @Bob said", None, False, False),
        ("agreed", "Bob", False, True),
        ("@Copydesk do this", "Bob", True, False),
        ("and also", "Ann", False, False),
        ("shorter", "bot", True, False),
    ],
)
async def test_whom_a_reply_is_for(
    chat, listener, bot, place, text, replying_to, to_bot, to_someone_else
):
    ids = {"bot": (await bot.send(place, "k", Message("Plan"))).message_id}
    for name in ("Ann", "Bob"):
        ids[name] = await chat.reply(place.thread, name, "a thought")
        await listener.next()
    await chat.reply(place.thread, "Ann", text, to=ids.get(replying_to))
    event = await listener.next()
    assert (event.to_bot, event.to_someone_else) == (to_bot, to_someone_else)
    assert len(event.mentions) == text.count("@Bob")


async def test_own_and_system_messages_are_not_passed_on(chat, listener, bot, place):
    await chat.reply(place.thread, "Bob", "first")  # with a notice that Bob opened the thread
    receipt = await bot.send(place, "k", Message("Plan"))
    await bot.edit(place, receipt.message_id, Message("Plan 2"))
    await chat.reply(place.thread, "Bob", "last")
    assert [(await listener.next()).text for _ in range(2)] == ["first", "last"]


async def test_a_forwarded_command_is_only_a_quote(chat, listener, bot, place):
    await bot.send(place, "k", Message("Plan"))
    await chat.forward(place.thread, "Ann", "approve")
    event = await listener.next()
    assert (event.text, [one.text for one in event.attachments]) == ("", ["approve"])


async def test_a_forward_is_read_from_its_embeds_and_its_layout(chat, listener, bot, place):
    await bot.send(place, "k", Message("Plan"))
    layout = {"type": 17, "components": [{"type": 10, "content": "Version 2 is out"}]}
    await chat.forward(place.thread, "Ann", {"components": [layout], "embeds": [{"title": "Log"}]})
    [forward] = (await listener.next()).attachments
    assert forward.text == "Version 2 is out\n\nLog"


async def test_the_message_replied_to_is_material_when_the_bot_is_asked(chat, listener, bot, place):
    notes = await chat.reply(place.thread, "Bob", "It took 19 days.", files={"a.txt": b"Logs"})
    await chat.reply(place.thread, "Ann", "I agree", to=notes)
    await chat.reply(place.thread, "Ann", "use this", to=notes, mention=True)
    _, talk, request = [await listener.next() for _ in range(3)]
    quote, file = request.attachments
    assert (talk.attachments, quote.text) == ((), "Bob:\n\nIt took 19 days.")
    assert await bot.download(file) == b"Logs"


async def test_only_a_changed_text_is_an_edit(chat, listener, place):
    message_id = await chat.reply(place.thread, "Ann", "shortr")
    original = await listener.next()
    chat.touch(message_id)
    await chat.edit(place.thread, message_id, "shorter")
    chat.touch(message_id)
    await chat.reply(place.thread, "Ann", "last")
    edit = await listener.next()
    assert (edit.kind, edit.key, edit.text) == ("edit", original.key, "shorter")
    assert edit.sent_at > original.sent_at
    assert (await listener.next()).text == "last"


async def test_edits_of_messages_from_before_the_start(chat, listener, start):
    thread = await chat.ask("Ann", "one")
    await chat.edit(thread, thread, "two")
    await start()
    chat.touch(thread)
    await chat.edit(thread, thread, "three")
    event = await listener.next()
    assert (event.kind, event.text, event.to_bot) == ("edit", "three", True)


async def test_a_long_paste_can_be_downloaded_after_its_address_expired(chat, listener, bot):
    brief = "我们的简报。" * 6000
    await chat.ask("Ann", brief)
    event = await listener.next()
    [paste] = event.attachments
    assert (event.text, event.to_bot, paste.name) == ("", True, "message.txt")
    chat.expire_attachment_urls()
    assert await bot.download(paste) == brief.encode()


async def test_a_file_over_the_limit_is_not_fetched(chat, listener, bot):
    await chat.ask("Ann", "use this", files={"big.pdf": bytes(20 * 2**20 + 1)})
    with pytest.raises(Refused, match="20 MB"):
        await bot.download((await listener.next()).attachments[0])


@pytest.mark.parametrize("listening", [True, False])
async def test_history_gives_the_live_events_again(chat, listener, start, bot, place, listening):
    chat.add_person("Bob", roles=["Editors"]).nickname = "Bobby"
    assert await bot.history(place) == listener.events  # no thread is open yet
    await bot.send(place, "k", Message("Plan"))
    first = await chat.reply(place.thread, "Bob", "see this", files={"notes.md": b"# Notes"})
    await chat.reply(place.thread, "Root", "@Bob thanks", to=first)
    await chat.reply(place.thread, "Ann", "go on", mention="role")
    await until(lambda: len(listener.events) == 4)
    chat.archive(place.thread)
    chat.expire_attachment_urls()
    later = await start(listening=listening)
    assert await later.history(place) == listener.events
    for index, event in enumerate(listener.events):
        assert await later.history(place, since=event.sent_at) == listener.events[index + 1 :]


async def test_history_holds_every_page_of_what_was_said_during_downtime(chat, start, bot, place):
    await bot.close()
    for number in range(205):
        await chat.reply(place.thread, "Bob", str(number))
    events = await (await start()).history(place)
    assert [event.text for event in events[1:]] == [str(number) for number in range(205)]


async def test_messages_stay_in_order_while_one_waits_for_a_lookup(chat, listener, place):
    chat.add_person("Eve", outsider=True)  # so her message comes without a member
    chat.fail("429")
    await chat.reply(place.thread, "Eve", "first")
    await chat.reply(place.thread, "Ann", "second")
    assert [(await listener.next()).text for _ in range(2)] == ["first", "second"]


async def test_a_failed_lookup_asks_for_a_catch_up(chat, listener, bot, place):
    chat.add_person("Eve", outsider=True)
    chat.fail("garbage")
    await chat.reply(place.thread, "Eve", "first")
    await until(lambda: len(listener.connections) == 2)
    assert (await bot.history(place))[-1].text == "first"

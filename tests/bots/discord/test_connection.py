import pytest

from bots.discord import gateway
from bots.discord.adapter import Discord
from bots.discord.setup import instructions
from bots.platform import Refused, Unavailable
from tests.servers.chat import until
from tests.servers.discord import DiscordChat


async def problems(token):
    return {found.subject: found.problem for found in await Discord(token).check() if found.problem}


@pytest.mark.parametrize("token", ["not.the.token", "“pasted.with.quotes”", "two\nlines"])
async def test_a_wrong_token_is_refused_in_one_line(chat, token):
    with pytest.raises(Refused, match="Reset Token") as refusal:
        await Discord(token).open()
    assert "\n" not in str(refusal.value)
    assert token not in str(refusal.value)
    assert await problems(token) == {"Discord token": str(refusal.value)}


@pytest.mark.parametrize("off_at_login", [True, False])
async def test_listening_needs_the_intent(chat, listener, start, off_at_login):
    chat.message_content_intent = not off_at_login
    bot = await start(listening=False)
    chat.message_content_intent = False
    with pytest.raises(Refused, match="switch on Message Content Intent"):
        await bot.listen(listener)
    assert not bot.is_connected
    assert chat.gateway.identifies == (0 if off_at_login else 1)


async def test_check_says_how_to_fix_each_fault(chat):
    assert await problems(chat.token) == {}
    chat.message_content_intent = chat.world.bot.is_member = False
    chat.application = {"interactions_endpoint_url": chat.url}
    found = await problems(chat.token)
    assert "Message Content Intent" in found["Discord intent"]
    assert "Interactions Endpoint URL" in found["Discord buttons"]
    assert f"client_id={chat.world.bot.id}" in found["Discord server"]


async def test_an_outage_is_not_a_refusal(listener):
    async with DiscordChat() as chat:
        bot = Discord(chat.token)
        await bot.open()
        await chat.stop_serving()
        with pytest.raises(Unavailable):
            await bot.listen(listener)
        await bot.close()
        assert "connection to Discord failed" in (await problems(chat.token))["Discord token"]


async def test_reconnecting_replays_each_missed_message_once(chat, listener, bot, place):
    for number in range(3):
        await chat.disconnect()
        await chat.reply(place.thread, "Ann", str(number))
        await until(lambda count=number + 2: len(listener.connections) == count)
    await until(lambda: len(listener.events) >= 4)
    assert [event.text for event in listener.events[1:]] == ["0", "1", "2"]
    assert listener.connections == ["discord"] * 4
    assert bot.is_connected
    await bot.close()
    assert not bot.is_connected


async def test_an_unreadable_event_does_not_end_the_listening(chat, listener, start, monkeypatch):
    monkeypatch.setattr(gateway, "FIRST_PAUSE_SECONDS", 0)
    await start()
    chat.gateway.dispatch("MESSAGE_CREATE", {})
    await until(lambda: len(listener.connections) == 2)
    await chat.ask("Ann", "still there?")
    assert (await listener.next()).text == "still there?"


async def test_a_reset_token_shows_as_a_dead_connection(chat, bot, caplog):
    chat.token = "a.new.one"
    await chat.disconnect()
    await until(lambda: "Reset Token" in caplog.text)
    assert not bot.is_connected


async def test_the_invite_link_is_read_from_the_token(chat):
    text = instructions(chat.token)
    assert f"client_id={chat.world.bot.id}&scope=bot&permissions=309237763136\n" in text
    assert "Message Content Intent" in text
    assert "YOUR_APPLICATION_ID" not in text
    assert chat.token not in text


@pytest.mark.parametrize("token", [None, "", "a", "xoxb-123", "令牌"])
def test_without_a_readable_token_the_link_has_a_placeholder(token):
    assert "client_id=YOUR_APPLICATION_ID&" in instructions(token)

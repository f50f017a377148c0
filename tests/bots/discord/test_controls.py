import asyncio

import pytest

from bots.platform import Button, Message

GATE = "draft.2!" + "a-" * 26
CARD = Message("Draft v2", (Button("approve", "通过", GATE), Button("changes", "提出修改", GATE)))


@pytest.mark.parametrize("where", ["ask", "dm"])
async def test_a_button_works_after_a_restart(chat, listener, start, bot, where):
    thread = await getattr(chat, where)("Ann", "Write")
    place = (await listener.next()).place
    receipt = await bot.send(place, "k", CARD)
    await bot.close()
    if where == "ask":
        chat.archive(thread)
    await start()
    await chat.click(thread, "Ann", "通过")
    click = await listener.next()
    assert (click.kind, click.text, click.gate, click.place) == ("click", "approve", GATE, place)
    assert (click.sender.name, click.to_bot, click.message_id) == ("Ann", True, receipt.message_id)
    assert click.sent_at > receipt.sent_at


async def test_a_form_opened_before_a_restart_can_be_sent_after_it(
    chat, listener, start, bot, place
):
    await bot.send(place, "k", CARD)
    form = await chat.click(place.thread, "Root", "提出修改")
    assert form["title"] == "提出修改"
    await bot.close()
    await start()
    await chat.submit(form, "Root", "Shorter,\nplease")
    event = await listener.next()
    assert (event.kind, event.text, event.gate) == ("form", "Shorter,\nplease", GATE)
    assert event.sender.is_admin


@pytest.mark.parametrize(("label", "typing"), [("通过", None), ("提出修改", "Shorter")])
async def test_nothing_is_acknowledged_before_it_is_stored(
    chat, listener, bot, place, label, typing
):
    await bot.send(place, "k", CARD)
    listener.storing.clear()
    click = asyncio.create_task(chat.click(place.thread, "Ann", label, typing=typing))
    await asyncio.wait([click], timeout=0.2)
    assert not click.done()
    listener.storing.set()
    await click
    assert len(listener.events) == 2


async def test_a_redelivered_click_keeps_its_key_and_a_new_one_does_not(chat, listener, bot, place):
    await bot.send(place, "k", CARD)
    chat.event_fault = lambda: "duplicate"
    for _ in range(2):
        await chat.click(place.thread, "Ann", "通过")
    keys = [(await listener.next()).key for _ in range(4)]
    assert keys[0] == keys[1] != keys[2] == keys[3]


async def test_a_click_is_answered_while_a_send_hangs(chat, listener, bot, place):
    await bot.send(place, "k", CARD)
    chat.fail("hang", on="send")
    sending = asyncio.create_task(bot.send(place, "slow", Message("Draft")))
    await chat.click(place.thread, "Ann", "通过")
    assert (await listener.next()).kind == "click"
    assert sending.cancel()

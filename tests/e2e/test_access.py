"""Who is served. Whoever is not costs no model call and changes nothing."""

import pytest

from bots.events import Place
from tests.servers.chat import until
from tests.servers.model import Hang

pytestmark = pytest.mark.on("slack", "discord")

NO_ACCESS = "have access to Copydesk here"


async def place_of(team):
    """Of the thread that was active last."""
    rows = await team.dispatcher.services.storage.inbox.threads()
    return Place.model_validate_json(rows[0].place)


def refusals(team, person):
    return sum(NO_ACCESS in text for text in team.chat.whispers(person))


async def assert_shut_out(team, thread, person):
    """By message, button and form alike, from a thread that waits for approval."""
    calls, told = len(team.calls()), refusals(team, person)
    answers = [
        team.said(await team.ask(person)),
        await team.reply(thread, person, "approve"),
        await team.reply(thread, person, "add a section on cats", mention=True),
        await team.click(thread, person, "Approve"),
        await team.click(thread, person, "Request changes", typing="add a section on cats"),
    ]
    assert [answer.text for answer in answers] == [""] * 5
    assert len(team.calls()) == calls
    assert refusals(team, person) - told == 4  # whenever they addressed the bot


async def assert_served(team, thread, person):
    answer = await team.reply(thread, person, "status", mention=True)
    assert "to approve plan v1" in answer.text


async def test_people_roles_and_admins(team):
    chat = team.chat
    chat.add_person("Bob", roles=["writers"])
    chat.add_person("Eve", roles=["sales"])
    await team.start(
        COPYDESK_ALLOWED_PEOPLE=chat.person_id("Ann"),
        COPYDESK_ALLOWED_ROLES=chat.role_id("writers"),
        COPYDESK_ADMINS=chat.person_id("Cy"),
    )
    thread = await team.ask("Ann")
    await assert_shut_out(team, thread, "Eve")
    await assert_served(team, thread, "Bob")
    await assert_served(team, thread, "Cy")
    assert not (await team.reply(thread, "Root", "status")).posts

    team.writer.on("draft", Hang())
    await team.send(thread, "Bob", "approve")
    await until(lambda: team.calls("draft"))
    await team.send(thread, "Eve", "stop")
    await team.send(thread, "Ann", "status")
    await until(lambda: "Working" in team.said(thread).text)


async def test_channels_and_direct_messages(team):
    elsewhere = await team.ask("Ann", channel="random")
    listed = await team.ask("Ann", channel="press")
    channel = (await place_of(team)).channel

    await team.start(COPYDESK_ALLOWED_CHANNELS=channel)
    await assert_served(team, listed, "Ann")
    await assert_shut_out(team, elsewhere, "Ann")
    [answer] = team.said(await team.dm("Bob", "help")).posts
    assert NO_ACCESS in answer.text

    await team.start(COPYDESK_ALLOWED_CHANNELS=f"{channel}, dm")
    assert "Ask in your own words" in team.said(await team.dm("Bob", "help")).text


async def test_workspaces(team):
    thread = await team.ask("Ann")
    ours = (await place_of(team)).workspace
    await team.start(COPYDESK_ALLOWED_WORKSPACES="12345")
    await assert_shut_out(team, thread, "Ann")
    await team.start(COPYDESK_ALLOWED_WORKSPACES=f"12345,{ours}")
    await assert_served(team, thread, "Ann")


@pytest.mark.on("slack")
async def test_people_from_other_organisations(team):
    for name in ("Eve", "Guy"):
        team.chat.add_person(name, outsider=True)
    thread = await team.ask("Ann")
    await assert_shut_out(team, thread, "Eve")

    await team.start(COPYDESK_ALLOWED_PEOPLE=team.chat.person_id("Guy"))
    await assert_served(team, thread, "Guy")
    await team.start(COPYDESK_ALLOWED_PEOPLE="", COPYDESK_ALLOW_OUTSIDERS="true")
    await assert_served(team, thread, "Eve")


async def test_bots_get_no_answer_at_all_unless_allowed(team):
    team.chat.add_person("Hal", bot=True)
    thread = await team.ask("Ann")
    assert not team.said(await team.ask("Hal")).posts
    assert not (await team.reply(thread, "Hal", "approve", mention=True)).posts
    assert not team.chat.whispers("Hal")
    assert not team.calls("draft")

    await team.start(COPYDESK_ALLOW_BOTS="true")
    await assert_served(team, thread, "Hal")


async def test_a_list_of_admins_replaces_the_platforms_own(team):
    thread = await team.ask("Ann")

    async def may_change(person):
        return "Only an admin" not in (await team.reply(thread, person, "approvers 2")).text

    assert [await may_change("Root"), await may_change("Ann")] == [True, False]
    await team.start(COPYDESK_ADMINS=team.chat.person_id("Ann"))
    assert [await may_change("Root"), await may_change("Ann")] == [False, True]

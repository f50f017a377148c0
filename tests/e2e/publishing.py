"""A team with a site, for the tests of publishing."""

import pytest

from bots.publishing import sending
from memory.publications import public_address
from memory.threads import ThreadRecords
from tests.e2e.team import Team
from tests.servers.wordpress import WordPressServer


@pytest.fixture
async def site():
    async with WordPressServer() as server:
        yield server


@pytest.fixture
async def team(chat, model, site, monkeypatch):
    monkeypatch.setattr(sending, "POLL_SECONDS", 0.01)
    team = Team(chat, model)
    try:
        await team.start(**site.env)
        yield team
    finally:
        await team.stop()


async def signed_off(team, **options):
    thread = await team.drafted(**options)
    await team.reply(thread, "Ann", "approve")
    return thread


async def sign_off_another(team, thread, old="Life on the trunk", new="Life on main"):
    await team.reply(thread, "Ann", f'replace "{old}" with "{new}"', mention=True)
    await team.reply(thread, "Ann", "approve")


async def records_of(team):
    """Of its only thread."""
    storage = team.dispatcher.services.storage
    [row] = await storage.inbox.threads()
    return ThreadRecords(storage.store, row.id)


async def address(team):
    return await public_address(await records_of(team), 1)

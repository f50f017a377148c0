"""The flows of `tests/e2e/test_past_articles.py`, with their data in Postgres."""

import pytest

from tests.e2e.test_past_articles import *  # noqa: F403
from tests.postgres.test_commands import TeamOnPostgres

pytestmark = [pytest.mark.on("slack", "discord"), pytest.mark.slow]


@pytest.fixture
async def team(chat, model, url):
    team = TeamOnPostgres(chat, model)
    try:
        await team.start(COPYDESK_DATABASE_URL=url)
        yield team
    finally:
        await team.stop()

"""The flows of `tests/e2e/test_channels.py`, with their data in Postgres."""

import pytest

from tests.e2e.team import Team
from tests.e2e.test_channels import *  # noqa: F403

pytestmark = pytest.mark.slow


@pytest.fixture
async def team(chat, model, url):
    team = Team(chat, model)
    try:
        await team.start(COPYDESK_DATABASE_URL=url)
        yield team
    finally:
        await team.stop()

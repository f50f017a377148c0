"""The flows of `tests/e2e/test_channels.py`, with their data in Postgres."""

import pytest

from tests.e2e.team import Team
from tests.e2e.test_channels import (  # noqa: F401
    nothing_is_fetched,
    test_a_linked_thread_is_summarised_and_a_channel_then_written_from,
    test_an_update_is_written_from_a_channel_and_later_forgotten,
    test_private_messages_wait_for_their_asker_s_confirmation,
)

pytestmark = pytest.mark.slow


@pytest.fixture
async def team(chat, model, url):
    team = Team(chat, model)
    try:
        await team.start(COPYDESK_DATABASE_URL=url)
        yield team
    finally:
        await team.stop()

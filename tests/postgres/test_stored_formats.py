"""The threads and the queued jobs that the first release left in Postgres go on."""

import pytest

from tests.fixtures.formats import HERE
from tests.fixtures.upgrading import UpgradedTeam, go_on_from_rest
from tests.servers.postgres import query

FIXTURE = HERE / "format-1/postgres"


@pytest.mark.on("slack")
@pytest.mark.slow
async def test_every_thread_and_queued_job_goes_on(chat, model, url, caplog):
    query(url, (FIXTURE / "database.sql").read_text(encoding="utf-8"))
    jobs = query(url, "SELECT status::text FROM procrastinate_jobs ORDER BY id")
    assert jobs == [("doing",), ("todo",), ("todo",)]
    team = UpgradedTeam(chat, model, FIXTURE)
    try:
        await team.start(COPYDESK_DATABASE_URL=url)
        await team.rest()
        assert "Plan v1" in team.news("queued request").text
        assert "Draft v1" in team.news("queued approval").text
        article = team.news("killed draft").article
        finished = team.recorded["killed draft"].finished
        assert [sentence in article for sentence in finished] == [True, True]
        # Only the log shows a job of an unknown task, since the sweep queues a new one.
        assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []
        await go_on_from_rest(team)
    finally:
        await team.stop()

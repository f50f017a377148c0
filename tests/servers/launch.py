"""`python -m tests.servers.launch` is the `copydesk` command, aimed at the loopback Discord.

With LOOPBACK_HURRY set, its waits are short, so that a hang costs a test seconds and not minutes.
"""

import os

from bots.cli import main


def hurry():
    from agent.llm import client as llm
    from bots.delivery import duplicates, pacing
    from bots.discord import client
    from bots.inbox import catch_up
    from bots.publishing import api, sending
    from bots.slack import web
    from bots.turns import progress, worker

    web.TIMEOUT = client.CALL_SECONDS = api.SECONDS = 3
    sending.LEASE_SECONDS, sending.LANDING_SECONDS, sending.POLL_SECONDS = 3, 1, 0.1
    duplicates.PAUSES = (1, 2, 4)
    catch_up.ROUND_SECONDS = catch_up.RETRY_SECONDS = 0.5
    worker.FIRST_PAUSE_SECONDS, worker.LONGEST_PAUSE_SECONDS = 0.05, 0.5
    progress.QUIET_SECONDS = progress.SECONDS_BETWEEN_UPDATES = 0.2
    pacing.SECONDS_BETWEEN_EDITS = llm.FIRST_BACK_OFF_SECONDS = 0.05
    if "COPYDESK_DATABASE_URL" in os.environ:
        from bots.turns import distributed
        from memory.postgres import jobs

        jobs.HEARTBEAT_SECONDS = distributed.SWEEP_SECONDS = 0.5
        jobs.STALLED_SECONDS = 4


def launch():
    if url := os.environ.get("LOOPBACK_DISCORD_URL"):
        from tests.servers.discord_urls import point_at

        point_at(url)
    if os.environ.get("LOOPBACK_HURRY"):
        hurry()
    main()


if __name__ == "__main__":
    launch()

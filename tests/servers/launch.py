"""`python -m tests.servers.launch` is the `copydesk` command, aimed at the loopback Discord."""

import os

from copydesk.bots.cli import main

if url := os.environ.get("LOOPBACK_DISCORD_URL"):
    from tests.servers.discord_urls import point_at

    point_at(url)

main()

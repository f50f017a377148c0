"""What every bot does as it starts, done once in the process that they are forked from."""

import gc
from importlib import import_module

from tests import shortcuts

for name in (
    "bots.cli.serving",
    "agent.llm.connection",
    "bots.slack.adapter",
    "bots.discord.adapter",
    "bots.publishing.wordpress",
    "bots.turns.distributed",
    "memory.postgres.storage",
    "openai.resources.chat",
    "tests.servers.launch",
):
    import_module(name)
shortcuts.skip_fsync()
shortcuts.load_certificates_once()
shortcuts.compile_graph_once()
gc.freeze()

import os

import pytest

SETTINGS = ("COPYDESK_", "OPENAI_", "SLACK_", "DISCORD_", "TAVILY_", "SEARXNG_")


@pytest.fixture(autouse=True)
def _no_real_services(request, monkeypatch, tmp_path):
    """No test can pick up a developer's keys, `.env`, proxy or data."""
    needs_hub = request.node.get_closest_marker("real_model")
    for name in list(os.environ):
        if name.startswith(SETTINGS) or (name.upper().endswith("_PROXY") and not needs_hub):
            monkeypatch.delenv(name)
    monkeypatch.setenv("COPYDESK_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("COPYDESK_MONITOR_PORT", "0")
    monkeypatch.chdir(tmp_path)

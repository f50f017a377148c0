import gc
import os
import sys

import pytest

from tests import shortcuts

SETTINGS = ("COPYDESK_", "OPENAI_", "SLACK_", "DISCORD_", "TAVILY_", "SEARXNG_")

# Some images switch this off, and then every process compiles all the libraries again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
shortcuts.skip_fsync()
shortcuts.load_certificates_once()


def pytest_xdist_auto_num_workers():
    return min((os.cpu_count() or 1) + 2, 8)  # tests of real processes mostly wait


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks all that was imported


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

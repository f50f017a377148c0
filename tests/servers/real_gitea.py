"""Gitea, on SQLite. It makes no call to the outside."""

import os
import shutil
from contextlib import contextmanager

import httpx2

from tests.servers.programs import folder_for, free_port, listens, program, run, running

USER = "team"
_CONFIG = """WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[picture]
DISABLE_GRAVATAR = true
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[mailer]
ENABLED = false
[mirror]
ENABLED = false
[actions]
ENABLED = false
"""


def is_installed():
    return program("gitea")


@contextmanager
def started():
    """Its `url`, and three `tokens` of one user: `all`, `write` and `read`."""
    with folder_for("gitea") as folder:
        port, config = free_port(), folder / "app.ini"
        config.write_text(_CONFIG.format(folder=folder, port=port))
        options = {"env": {"HOME": str(folder), "USER": "gitea"}, "cwd": folder}
        if os.geteuid() == 0:  # as whom it refuses to run
            options["user"] = "nobody"
            for path in (folder, config):
                shutil.chown(path, "nobody")
        gitea = ("gitea", "--config", config)
        run(*gitea, "migrate", **options)
        made = run(
            *(*gitea, "admin", "user", "create", "--username", USER, "--email", "team@example.com"),
            *("--password", "loopback-s3cret", "--must-change-password=false", "--access-token"),
            **options,
        )
        tokens = {"all": made.split()[-1]}
        with running(
            *gitea, "web", log=folder / "gitea.log", is_ready=lambda: listens(port), **options
        ):
            url = f"http://127.0.0.1:{port}"
            for right in ("read", "write"):
                tokens[right] = httpx2.post(
                    f"{url}/api/v1/users/{USER}/tokens",
                    json={"name": right, "scopes": [f"{right}:repository"]},
                    auth=(USER, "loopback-s3cret"),
                    trust_env=False,
                    timeout=60,
                ).json()["sha1"]
            yield {"url": url, "tokens": tokens}

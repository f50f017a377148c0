"""Ghost, on MariaDB. It makes no call to the outside."""

import json
import shutil
from contextlib import contextmanager, suppress

import httpx2

from tests.servers.programs import PREFIX, folder_for, free_port, mariadb, program, running

SOURCE = PREFIX / "ghost"
OWNER, PASSWORD = "owner@example.com", "loopback-s3cret-9"


def is_installed():
    return (SOURCE / "node_modules").is_dir() and program("node") and program("mariadbd")


@contextmanager
def started():
    """Its `url`, an integration's `key`, and the `password` by which readers get in."""
    with folder_for("ghost") as folder, mariadb(folder) as socket:
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        shutil.copytree(SOURCE / "content", folder / "content")
        (folder / "current").symlink_to(SOURCE)  # where it looks for itself
        database = {"socketPath": str(socket), "user": "site", "database": "site"}
        config = {
            "url": url,
            "server": {"host": "127.0.0.1", "port": port},
            "database": {"client": "mysql", "connection": database},
            "paths": {"contentPath": str(folder / "content")},
            "privacy": {"useTinfoil": True},
            "mail": {"transport": "stub"},
            "machinePayments": {"x402": {"enabled": False}},
            "security": {"staffDeviceVerification": False},
            "logging": {"transports": ["stdout"]},
        }
        # It checks for updates in the environments "development" and "production".
        (folder / "config.loopback.json").write_text(json.dumps(config))
        with (
            httpx2.Client(
                base_url=f"{url}/ghost/api/admin/",
                headers={"Origin": url},
                trust_env=False,
                timeout=60,
            ) as admin,
            running(
                *("node", SOURCE / "index.js"),
                env={"NODE_ENV": "loopback", "HOME": str(folder)},
                cwd=folder,
                log=folder / "ghost.log",
                is_ready=lambda: _answers(admin),
            ),
        ):
            yield {"url": url, "key": _set_up(admin), "password": PASSWORD}


def _answers(admin):
    with suppress(httpx2.TransportError):
        return admin.get("site/").is_success


def _set_up(admin):
    owner = {"name": "Owner", "email": OWNER, "password": PASSWORD, "blogTitle": "Loopback"}
    admin.post("authentication/setup/", json={"setup": [owner]}).raise_for_status()
    admin.post("session/", json={"username": OWNER, "password": PASSWORD}).raise_for_status()
    private = [{"key": "is_private", "value": True}, {"key": "password", "value": PASSWORD}]
    admin.put("settings/", json={"settings": private}).raise_for_status()  # so no webmentions
    made = admin.post("integrations/?include=api_keys", json={"integrations": [{"name": "Tests"}]})
    keys = made.json()["integrations"][0]["api_keys"]
    return next(key["secret"] for key in keys if key["type"] == "admin")

"""A real PostgreSQL server, on a free loopback port, in a folder of its own."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

PASSWORD = "loopback-s3cret"
MISSING = "no PostgreSQL server is installed (on Debian: apt-get install postgresql)"


def programs():
    """The folder that holds initdb, or None. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


class Postgres:
    """Started by `with`. Its databases belong to a user who has no special rights."""

    def __init__(self, *, fsync=False):
        self._fsync = fsync
        self._numbers = itertools.count(1)
        # The server refuses to run as root.
        self._account = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="copydesk-postgres-"))
        if self._account:
            shutil.chown(self._folder, **self._account)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run(
            *("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", "--username=postgres"),
            *("--auth-local=trust", "--auth-host=scram-sha-256"),
        )
        self.start()
        self._administer(f"CREATE USER copydesk PASSWORD '{PASSWORD}'")
        return self

    def __exit__(self, *_):
        if (self._folder / "data/postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self._folder} -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def new_database(self, options="OWNER copydesk"):
        """The URL of an empty database."""
        name = f"copydesk{next(self._numbers)}"
        self._administer(f"CREATE DATABASE {name} {options}")
        return f"postgresql://copydesk:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def _administer(self, sql):
        local = {"host": str(self._folder), "port": self.port, "user": "postgres"}
        with psycopg.connect(autocommit=True, **local) as connection:
            connection.execute(sql)

    def _run(self, program, *arguments):
        subprocess.run(
            [programs() / program, *arguments],
            env={"PGDATA": str(self._folder / "data"), "LC_ALL": "C"},
            cwd=self._folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **self._account,
        )


def query(url, sql, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql, values or None)
        return cursor.fetchall() if cursor.description else []

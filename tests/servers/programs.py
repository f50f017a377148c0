"""Real programs that `.ci/install-sites` installs, started on loopback in folders of their own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = Path("/opt/copydesk-tests")  # for those that Debian does not have
PATH = os.pathsep.join([str(PREFIX / "bin"), os.environ["PATH"], "/usr/sbin"])


def program(name):
    return shutil.which(name, path=PATH)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def folder_for(name):
    with tempfile.TemporaryDirectory(prefix=f"copydesk-{name}-") as folder:
        yield Path(folder)


def run(name, *arguments, env=None, **options):
    """It inherits no variables, so neither a proxy nor anybody's settings."""
    command = [program(name), *arguments]
    env = {"PATH": PATH, **(env or {})}
    done = subprocess.run(command, env=env, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def running(name, *arguments, log, is_ready, env=None, **options):
    with log.open("w") as output:
        process = subprocess.Popen(
            [program(name), *arguments],
            env={"PATH": PATH, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **options,
        )
    try:
        while not is_ready():
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def mariadb(folder):
    """The socket of a server with an empty database, `site`. It has no port and no accounts."""
    (folder / "data/site").mkdir(parents=True)
    path = folder / "mariadb.sock"
    with running(
        *("mariadbd", "--no-defaults", f"--datadir={folder}/data", f"--socket={path}"),
        *("--skip-networking", "--skip-grant-tables", "--user=root", "--debug-no-sync"),
        *("--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0"),
        *("--innodb-log-file-size=8M", "--innodb-doublewrite=0"),
        log=folder / "mariadb.log",
        is_ready=path.exists,
    ):
        yield path

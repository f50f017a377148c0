"""A `copydesk run` process that can be killed and started again."""

import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.servers.chat import until

ROOT = Path(__file__).parents[2]
INHERITED = ("PATH", "PYTHONPATH", "HOME", "LANG")


class Bot:
    """Runs `python -m tests.servers.launch run` in `folder`, and appends its output to `log`."""

    arguments = ("run",)

    def __init__(self, env, folder, log):
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.env = {**inherited, "COPYDESK_MONITOR_PORT": "0", **env}
        self.folder, self.log = folder, log
        self._process = None

    def start(self):
        path = os.pathsep.join(filter(None, [str(ROOT), self.env.get("PYTHONPATH")]))
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "tests.servers.launch", *self.arguments],
                env=self.env | {"PYTHONPATH": path},
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )

    async def serving(self):
        """Start it, and wait until it listens."""
        before = self.log.read_text().count("Serving") if self.log.exists() else 0
        self.start()
        await until(
            lambda: self.log.exists() and self.log.read_text().count("Serving") > before, 90
        )

    @property
    def pid(self):
        return self._process.pid

    @property
    def exit_code(self):
        return self._process.poll()

    async def ended(self, seconds=60):
        await until(lambda: self.exit_code is not None, seconds)
        return self.exit_code

    async def kill(self):
        if self._process and self.exit_code is None:
            os.kill(self.pid, signal.SIGKILL)
            await self.ended()


class ForkedBot(Bot):
    """The same command, forked from a process that has done nothing but `preloaded.py`."""

    def start(self):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tests.faults.preloaded"])
        setup = self.arguments, self.env, self.folder, self.log
        self._process = context.Process(target=_run, args=setup)
        self._process.start()

    @property
    def exit_code(self):
        return self._process.exitcode


def _run(arguments, env, folder, log):
    from tests.servers.launch import launch

    with log.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["copydesk", *arguments]
    launch()

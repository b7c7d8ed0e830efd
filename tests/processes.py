"""Running Memhold's processes, and seeing what they leave behind."""

import os
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

CHECKOUT = Path(__file__).parent.parent
MEMHOLD = (sys.executable, "-m", "memhold")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def postmaster(data_dir):
    return psutil.Process(int((data_dir / "postgres/postmaster.pid").read_text().splitlines()[0]))


def kill_postgres(data_dir):
    """SIGKILL every process of the folder's PostgreSQL."""
    parent = postmaster(data_dir)
    parent.suspend()
    family = [*parent.children(), parent]
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until(lambda: not any(map(is_running, family)))


def read_env(path):
    return dict(word.split("=", 1) for word in shlex.split(path.read_text(), comments=True))


class Server:
    """A `memhold serve` in a process group of its own, as a shell would start it."""

    def __init__(self, arguments, log, *, program=MEMHOLD, env=None):
        self._log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*program, "serve", "--port", "0", *arguments],
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=log.parent,
                env=os.environ | (env or {}),
                process_group=0,
            )

    @property
    def output(self):
        return self._log.read_text()

    @property
    def url(self):
        """Wait until the server says that it is serving, and return where."""
        marker = "Memhold is serving at "
        wait_until(lambda: marker in self.output or self.process.poll() is not None)
        assert marker in self.output, self.output
        return self.output.partition(marker)[2].split()[0]

    def get(self, path, token=None, **headers):
        if token:
            headers["Authorization"] = f"Bearer {token}"
        return httpx.get(self.url + path, headers=headers, timeout=60, trust_env=False, verify=False)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def workers(self):
        return [child for child in psutil.Process(self.process.pid).children() if child.name() != "postgres"]

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()

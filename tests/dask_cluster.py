"""A real scheduler and worker processes, on loopback alone."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def process(*arguments):
    command, environment = [sys.executable, "-m", *map(str, arguments)], os.environ | ONE_THREAD
    child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield child
    finally:
        child.kill()
        child.wait()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Cluster(ExitStack):
    """Leaving its block ends every process that it started."""

    def start(self, folder):
        from distributed import Client

        self.folder, self.workers, file = folder, [], folder / "scheduler.json"
        self.scheduler = self.enter_context(
            process("dask", "scheduler", *_LOOPBACK, "--port", 0, "--scheduler-file", file)
        )
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)
        self.callback(self.client.close)
        return self

    def add_workers(self, count):
        total = len(self.client.nthreads()) + count
        options = ("--nthreads", 1, "--no-nanny", "--local-directory", self.folder, *_LOOPBACK)
        for _ in range(count):
            self.workers.append(self.enter_context(process("dask", "worker", self.address, *options)))
        self.client.wait_for_workers(total, 120)

"""Runs the workloads through a series of faults."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random
from threading import Event

from conformance.client import Api
from conformance.discovery import definitions
from conformance.kill.history import Outcome, Weather
from conformance.servers import wait_until

_LONGEST_CALM_SECONDS = 0.3


def workloads():
    return dict(definitions("conformance.kill.workloads"))


class Trial:
    """The seed fixes the moments of the faults and each thread's choices, but not how the threads interleave."""

    def __init__(self, server, database, master, *, seed, kinds=None):
        self.server, self.database, self.master = server, database, master
        self._random, self.weather = Random(seed), Weather()
        self.workloads = [kind(master, self.weather) for kind in kinds or workloads().values()]
        self._mishaps = []

    def run(self, fault=None, rounds=0):
        """Strike `rounds` times under load. Every thread completes a step before each fault, and after the last."""
        workers = [_Worker(each, self._random.random()) for each in self.workloads for _ in range(each.threads)]
        stop = Event()
        with ThreadPoolExecutor(len(workers)) as pool:
            for worker in workers:
                worker.future = pool.submit(worker.run, stop)
            try:
                for _ in range(rounds):
                    _await_progress(workers)
                    time.sleep(self._random.uniform(0, _LONGEST_CALM_SECONDS))
                    with self.weather:
                        fault(self.server, self.database)
                _await_progress(workers)
            finally:
                stop.set()
        self._mishaps += [(w.workload, f"stopped on {error!r}") for w in workers if (error := w.future.exception())]

    def violations(self):
        """Return what is wrong, each sentence led by its workload's name."""
        found = self._mishaps + [(each, sentence) for each in self.workloads for sentence in each.check()]
        return [f"{type(workload).__name__}: {sentence}" for workload, sentence in found]

    def outcomes(self):
        counts = Counter(attempt.outcome for each in self.workloads for attempt in each.history)
        return {outcome.value: counts[outcome] for outcome in Outcome}


class _Worker:
    def __init__(self, workload, seed):
        self.workload, self.random, self.steps, self.future = workload, Random(seed), 0, None

    def run(self, stop):
        while not stop.is_set():
            self.workload.step(self.random)
            self.steps += 1


def _await_progress(workers):
    before = {worker: worker.steps for worker in workers}
    wait_until(lambda: all(worker.steps > steps or worker.future.done() for worker, steps in before.items()))


@contextmanager
def new_trial(database, *options, seed, kinds=None):
    """Yield a `Trial` on an empty database, with a server of its own. The options go to that server."""
    token = database.issue("bootstrap-master", "operator")["secret"]
    with database.serve(*options) as server, Api(server.url) as api:
        yield Trial(server, database, api.client(token), seed=seed, kinds=kinds)

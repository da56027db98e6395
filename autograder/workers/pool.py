"""Judges many submissions at once, each in a worker process on this machine."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from autograder.model.judgement import Judgement
from autograder.workers.job import Job, WorkerSetup


class Pool(Protocol):
    """Judges many jobs at once."""

    @property
    def width(self) -> int:
        """How many submissions can be judged at once."""

    def submit(self, job: Job) -> Future[Judgement]:
        """Start judging a job."""

    def close(self) -> None:
        """Drop the waiting jobs, and end the workers."""


def usable_cores() -> int:
    """Give the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    """Judges jobs on this machine. A worker starts only when there is a job and no idle one."""

    def __init__(self, setup: WorkerSetup, width: int) -> None:
        from autograder.sandbox.confine.support import require_confinement
        from autograder.workers.worker import Worker

        if setup.confined:
            require_confinement()
        self.width = width
        self._start_worker = lambda: Worker(setup)
        self._workers: dict[int, Worker] = {}
        self._threads = ThreadPoolExecutor(width)
        self._guard = threading.Lock()
        self._closed = False

    def submit(self, job: Job) -> Future[Judgement]:
        """Start judging a job."""
        return self._threads.submit(self._judge, job)

    def close(self) -> None:
        """Drop the waiting jobs, and end the workers."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._guard:
            self._closed = True
        for worker in self._workers.values():
            worker.close()
        self._threads.shutdown()

    def _judge(self, job: Job) -> Judgement:
        with self._guard:
            if self._closed:
                return Judgement(fault="The run was stopped.")
            if (thread := threading.get_ident()) not in self._workers:
                self._workers[thread] = self._start_worker()
        return self._workers[thread].judge(job)

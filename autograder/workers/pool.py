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
    """Judges jobs on this machine. A worker starts when there is a job and no idle one."""

    def __init__(self, setup: WorkerSetup, width: int) -> None:
        from autograder.sandbox.confine.support import require_confinement
        from autograder.workers.worker import Worker

        if setup.confined:
            require_confinement()
        self.width = width
        self._start_worker = lambda: Worker(setup)
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._threads = ThreadPoolExecutor(width)
        self._guard = threading.Lock()
        self._closed = False

    def prepare(self, count: int) -> None:
        """Start this many workers now, so that they get ready while the caller does."""
        with self._guard:
            while len(self._workers) < min(count, self.width):
                self._add_worker()

    def submit(self, job: Job) -> Future[Judgement]:
        """Start judging a job."""
        return self._threads.submit(self._judge, job)

    def close(self) -> None:
        """Drop the waiting jobs, and end the workers."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._guard:
            self._closed = True
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def _judge(self, job: Job) -> Judgement:
        with self._guard:
            if self._closed:
                return Judgement(fault="The run was stopped.")
            if not self._idle:
                self._add_worker()
            worker = self._idle.pop()
        try:
            return worker.judge(job)
        finally:
            self._idle.append(worker)

    def _add_worker(self) -> None:
        self._workers.append(self._start_worker())
        self._idle.insert(0, self._workers[-1])

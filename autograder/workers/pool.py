"""Judges many submissions at once, each in a worker process on this machine."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from autograder.model.judgement import Judgement
from autograder.sandbox.confine.support import can_confine, require_confinement
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.process import WorkerProcess, start_workers
from autograder.workers.worker import Worker

if TYPE_CHECKING:
    from autograder.workers.lessons import Topics


class Pool(Protocol):
    """Judges many jobs at once."""

    @property
    def width(self) -> int:
        """How many submissions can be judged at once."""

    def submit(self, job: Job) -> Future[Judgement]:
        """Start judging a job."""

    def close(self) -> None:
        """Drop the waiting jobs, and end the workers."""


class LocalPool:
    """Judges jobs on this machine. A worker is woken only when there is a job and no idle one."""

    def __init__(self, setup: WorkerSetup, width: int) -> None:
        self.width = width
        self._setup = setup
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []  # the next to be used comes last
        self._threads = ThreadPoolExecutor(width)
        self._guard = threading.Lock()
        self._closed = False

    def prepare(self, started: Sequence[WorkerProcess] = ()) -> None:
        """Have a worker get ready while the caller does. Any that are `started` are used first."""
        with self._guard:
            if not self._workers:
                self._add_workers(started)
        if self._setup.confined and not can_confine():  # asked second, since it takes a while
            self._workers[0].close()

    def checks(self) -> dict[str, str]:
        """Give each check's exercise, by its pytest id. Ask before any job is submitted."""
        self.prepare()
        return self._workers[0].checks()

    def submit(self, job: Job) -> Future[Judgement]:
        """Start judging a job."""
        if self._setup.confined:
            require_confinement()
        return self._threads.submit(self._judge, job)

    def learn(self, topics: list[str]) -> "Topics":
        """Learn the catalogue and then these topics of known mistakes, several at once."""

        def learn(*some: str) -> "Topics":
            with self._worker() as worker:
                return worker.learn(list(some)) if worker else {}

        known = learn()
        for more in self._threads.map(learn, [topic for topic in topics if topic not in known]):
            known |= more
        return known

    def close(self) -> None:
        """Drop the waiting jobs, and end the workers."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._guard:
            self._closed = True
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def _judge(self, job: Job) -> Judgement:
        with self._worker() as worker:
            return worker.judge(job) if worker else Judgement(fault="The run was stopped.")

    @contextmanager
    def _worker(self) -> Iterator[Worker | None]:
        """Lend an idle worker, or None if the pool has been closed."""
        with self._guard:
            if not (self._idle or self._closed):
                self._add_workers()
            worker = None if self._closed else self._idle.pop()
        try:
            yield worker
        finally:
            with self._guard:
                self._idle += [worker] if worker else []

    def _add_workers(self, started: Sequence[WorkerProcess] = ()) -> None:
        processes = started or start_workers(self.width - len(self._workers))
        workers = [Worker(self._setup, process) for process in processes]
        self._workers += workers
        self._idle += reversed(workers)

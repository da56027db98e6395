"""Judges on the workers of a Dask scheduler, which share no files with the course."""

import logging
import secrets
import threading
import time
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress

import msgspec

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.course.suite_files import suite_files
from autograder.model.judgement import Judgement
from autograder.workers.dask import node
from autograder.workers.job import Job, WorkerSetup

try:
    import distributed
except ImportError:
    raise GraderError("--scheduler needs Dask. Run: pip install 'gradekit[cluster]'") from None

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60
MOST_AT_ONCE = 1024
_AGAIN = "What was graded is kept, and the next run goes on from there."


class ClusterPool:
    """Judges jobs on a Dask cluster, which gives a dead worker's jobs to another."""

    def __init__(self, address: str, course: Course, setup: WorkerSetup) -> None:
        assignment, sources = course.assignment(setup.name), course.files(setup.name)
        files = suite_files(course, assignment)
        for path in (sources.manifest, *(sources.public / name for name in assignment.files)):
            files[path.relative_to(course.root).as_posix()] = path.read_bytes()
        self._address, self._run = address, secrets.token_hex(8)
        self._parcel = msgspec.msgpack.encode(node.Parcel(setup, files))
        for log in ("distributed", "distributed.client"):  # Failures get a message of ours.
            logging.getLogger(log).setLevel(logging.CRITICAL)
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise GraderError(
                f"The Dask scheduler at {address} cannot be reached: {error}. "
                "Check the address, and for tls:// the certificates in Dask's configuration."
            ) from None
        # Its futures can be polled. Dask's own fail at random when a wait for them times out.
        self._tasks = self._client.get_executor(pure=False)
        self._versions = node.versions()
        self._threads = ThreadPoolExecutor(MOST_AT_ONCE)
        self._closed = threading.Event()
        self._last_staffed = time.monotonic()
        self.width = 1
        self._watcher = threading.Thread(target=self._count_workers, daemon=True)
        self._watcher.start()

    def submit(self, job: Job) -> Future[Judgement]:
        """Start judging a job."""
        return self._threads.submit(self._judge, job)

    def close(self) -> None:
        """Drop the waiting jobs, and leave the cluster."""
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        if self._client.status == "running":
            with suppress(Exception):  # Workers also tidy up by themselves once idle.
                self._client.run(node.finish, self._run, on_error="ignore")
        self._client.close()

    def _count_workers(self) -> None:
        """Workers may join and leave during a run."""
        while not self._closed.is_set():
            with suppress(Exception):  # The tasks report a lost scheduler.
                if threads := sum(self._client.nthreads().values()):
                    self.width, self._last_staffed = threads, time.monotonic()
            self._closed.wait(1)

    def _judge(self, job: Job) -> Judgement:
        try:
            # The files go only where they are asked for. As a task's dependency, they would
            # draw every submission to the one worker that held them.
            answer = self._ask(job, None) or self._ask(job, self._parcel)
            return msgspec.json.decode(answer, type=Judgement)
        except GraderError:
            raise
        except distributed.KilledWorker:
            return Judgement(fault="Several cluster workers died while grading this work.")
        except CancelledError:
            raise GraderError(f"The scheduler at {self._address} was lost. {_AGAIN}") from None
        except Exception as error:
            raise GraderError(
                f"The cluster at {self._address} failed: {error!r}. Check that it is running, and "
                f"that the scheduler and each worker have this version of gradekit. {_AGAIN}"
            ) from None

    def _ask(self, job: Job, parcel: bytes | None) -> bytes:
        arguments = self._run, self._versions, parcel, msgspec.json.encode(job)
        task = self._tasks.submit(node.judge, *arguments)
        while not self._closed.is_set():
            with suppress(TimeoutError):
                return bytes(task.result(timeout=1))
            if time.monotonic() - self._last_staffed > WORKERLESS_SECONDS:
                raise GraderError(
                    f"The scheduler at {self._address} has had no workers for "
                    f"{WORKERLESS_SECONDS} s. Start some with `dask worker`. {_AGAIN}"
                )
        raise CancelledError

"""A worker process, seen from outside. It can be used from any one thread."""

import pickle
import threading
from typing import TYPE_CHECKING, Any, Self

from autograder.base.errors import GraderError
from autograder.model.judgement import Judgement
from autograder.workers.job import Calibration, Crash, Job, WorkerSetup
from autograder.workers.machine import CAN_FORK
from autograder.workers.process import WorkerProcess, start_workers

if TYPE_CHECKING:
    from autograder.workers.lessons import Topics

_TRIES = 2


class Worker:
    """Starts a worker process, gives it jobs, and starts another if it dies."""

    def __init__(self, setup: WorkerSetup, process: WorkerProcess | None = None) -> None:
        """`process` is one that has been started already."""
        self._setup = setup
        self._lock = threading.Lock()
        self._closed = False
        self._process: WorkerProcess | None = None
        self._calibration: Calibration | None = None
        self._start(process)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def judge(self, job: Job) -> Judgement:
        """Judge one job. Raises GraderError if the assignment is broken, or no worker can start."""
        answer = self._ask(job)
        if not CAN_FORK and not self._setup.own_code:
            # Without fork, only a new process forgets the last student.
            self._stop()
        return answer if isinstance(answer, Judgement) else Judgement(fault=answer.fault)

    def learn(self, topics: list[str]) -> "Topics":
        """Learn the catalogue and these topics of known mistakes, and give all that is known."""
        answer = self._ask(topics)
        if answer.fault:
            raise GraderError(answer.fault)
        return dict(answer.known)

    def checks(self) -> dict[str, str]:
        """Give each check's exercise by its pytest id, or nothing if the suites are unfit."""
        return dict(getattr(self._ask(None), "exercises", {}))

    def close(self) -> None:
        """End the process. Another thread that is in `judge` then gets a fault."""
        self._closed = True
        self._stop()

    def _ask(self, request: Job | list[str] | None) -> Any:
        """Give the answer to a request, or with None the worker's first answer."""
        answer: Any
        for _ in range(_TRIES):
            was_ready = False
            try:
                process = self._start()
                answer = self._calibration or process.first_answer()
                if isinstance(answer, Calibration):
                    self._calibration, was_ready = answer, True
                    if not answer.fault and request is not None:
                        process.send(request)
                        answer = process.receive()
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                answer = Crash("The worker process died.")
            except GraderError:
                self._stop()
                raise
            if not isinstance(answer, Crash):
                return answer
            self._stop()
        if not was_ready and not self._closed:
            raise GraderError(
                f"A worker cannot start. {answer.fault.strip().splitlines()[-1]}\n"
                "Check that the temporary folder has room, and run `grader doctor`."
            )
        return answer

    def _start(self, started: WorkerProcess | None = None) -> WorkerProcess:
        with self._lock:
            if self._closed:
                raise EOFError
            if not self._process:
                self._calibration = None
                self._process = started or start_workers()[0]
                self._process.assign(self._setup)
            return self._process

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.stop()

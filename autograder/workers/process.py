"""Starts worker processes, and carries messages to and from them."""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from autograder.base.errors import GraderError
from autograder.sandbox.launch.interpreter import one_blas_thread
from autograder.workers.machine import CAN_FORK

if TYPE_CHECKING:  # a worker is started before the course's modules are imported
    from autograder.workers.job import WorkerSetup

_MOST_AT_ONCE = 32  # each sibling takes two open files until it is forked


class WorkerProcess(ABC):
    """The grader's end of the channel to one worker."""

    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests, self._answers = requests, answers

    def send(self, value: object) -> None:
        """Send one request."""
        pickle.dump(value, self._requests)
        self._requests.flush()

    def receive(self) -> Any:
        """Wait for one answer, and raise it if it is a GraderError."""
        answer = pickle.load(self._answers)  # the worker is trusted; guests never speak pickle
        if isinstance(answer, GraderError):
            raise answer
        return answer

    def assign(self, setup: "WorkerSetup") -> None:
        """Tell the worker what it is to judge."""
        with contextlib.suppress(OSError):  # if it has died, its first answer shows that
            self.send(setup)

    def first_answer(self) -> Any:
        """Wait until the worker is ready, and give what it then says."""
        return self.receive()

    def stop(self) -> None:
        """End the worker. Another thread that is waiting for an answer then gets EOFError."""
        self._end()
        for stream in (self._requests, self._answers):
            with contextlib.suppress(OSError):
                stream.close()

    @abstractmethod
    def _end(self) -> None: ...


class _Spawned(WorkerProcess):
    def __init__(self, siblings: list[int]) -> None:
        home = str(Path(__file__).resolve().parents[2])
        # Collecting garbage would take a fifth of the time that the imports take.
        script = f"import gc, sys; gc.disable(); sys.path.append({home!r})"
        script += f"; from {__package__}.serving import main; main({siblings})"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=siblings,
            env={**os.environ, **one_blas_thread(), "PYTHONHASHSEED": "0"},
            start_new_session=True,  # Ctrl-C is for the grader, which then closes this
        )
        assert self._process.stdin
        assert self._process.stdout
        super().__init__(self._process.stdin, self._process.stdout)

    def _end(self) -> None:
        self._process.kill()
        self._process.wait()


class _Sibling(WorkerProcess):
    def __init__(self, channel: socket.socket) -> None:
        super().__init__(channel.makefile("wb"), channel.makefile("rb"))
        self._channel = channel

    def assign(self, setup: "WorkerSetup") -> None:
        """A sibling has the set-up of the worker that forks it."""

    def first_answer(self) -> Any:
        self.send("wake")
        return self.receive()

    def _end(self) -> None:
        with self._channel, contextlib.suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)


def start_workers(most: int = 1) -> list[WorkerProcess]:
    """Start one worker, and open channels to siblings that it will fork once it is ready.

    They share its imports. Each must be used before the next is.
    """
    count = min(most, _MOST_AT_ONCE) if CAN_FORK else 1
    pairs = [socket.socketpair() for _ in range(count - 1)]
    with contextlib.ExitStack() as stack:
        theirs = [stack.enter_context(end).fileno() for _, end in pairs]
        return [_Spawned(theirs), *(_Sibling(ours) for ours, _ in pairs)]

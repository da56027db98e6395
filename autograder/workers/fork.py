"""Runs each task in a fork, so that nothing which a check keeps reaches the next student."""

import gc
import os
import pickle
import select
import signal
import traceback
from collections.abc import Callable
from typing import IO

from autograder.workers.job import Crash
from autograder.workers.machine import CAN_FORK

_SPARE_BYTES = 2 << 30
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # a fork is short-lived, and most never need one

Task = Callable[[], object]


def isolation(requests: IO[bytes], cpu_seconds: float) -> Callable[[Task], bytes]:
    """Give a function that runs a task in a fork, and gives its result, pickled.

    Closing `requests` stops the task.
    """
    gc.freeze()  # or each fork's collector would copy every page
    gc.enable()
    if not CAN_FORK:
        return lambda task: pickle.dumps(task())
    import resource

    from autograder.sandbox.confine import limits

    memory = limits.address_space() + _SPARE_BYTES

    def limited(task: Task) -> object:
        try:
            limits.die_with_parent()
            limits.lower(resource.RLIMIT_AS, memory)
            limits.lower(resource.RLIMIT_CPU, int(cpu_seconds))
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            return task()
        except BaseException:
            return Crash(f"The grader itself failed:\n{traceback.format_exc()}")

    def isolated(task: Task) -> bytes:
        incoming, outgoing = os.pipe()
        if (pid := os.fork()) == 0:
            try:
                with os.fdopen(outgoing, "wb") as pipe:
                    pickle.dump(limited(task), pipe)
                os._exit(0)
            finally:
                os._exit(1)
        os.close(outgoing)
        with os.fdopen(incoming, "rb") as pipe:
            # Nothing is sent during a task, so `requests` can only turn readable by being closed.
            if requests in select.select([pipe, requests], [], [])[0]:
                os.kill(pid, signal.SIGKILL)
            result = pipe.read()
        if os.waitpid(pid, 0)[1]:
            raise EOFError  # which ends this worker, and the grader starts another
        return result

    return isolated

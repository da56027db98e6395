"""The worker process: holds one assignment's tests, and judges each job in a fork of itself."""

import contextlib
import gc
import os
import pickle
import re
import select
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from autograder.assignment import Assignment
from autograder.course import AssignmentFiles
from autograder.errors import GraderError
from autograder.grading.job import Crash, Job, Setup
from autograder.manifest import read_manifest
from autograder.sandbox.forked import ForkServer

if TYPE_CHECKING:
    from autograder.sandbox.spawned import Spawner

CAN_FORK = sys.platform == "linux"
# Scratch code often imports these, at a second each. They get a warm process of their own.
_HEAVY = ("matplotlib.pyplot", "pandas", "scipy.stats")
_MENTIONS_HEAVY = re.compile(r"^[ \t]*(import|from) .*\b(matplotlib|pylab|pandas|stats)\b", re.M)
_SPARE_BYTES = 2 << 30


class _Sandboxes:
    """Which warm process a submission gets depends on its text alone, so order changes no grade."""

    def __init__(self, setup: Setup, assignment: Assignment) -> None:
        self._setup, self._assignment = setup, assignment
        self._servers: dict[bool, ForkServer | Spawner] = {}

    def get(self, heavy: bool = False) -> "ForkServer | Spawner":
        if heavy not in self._servers:
            self._servers[heavy] = self._start(heavy)
        return self._servers[heavy]

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def _start(self, heavy: bool) -> "ForkServer | Spawner":
        setup = self._setup
        barred = {name.partition(".")[0] for name in setup.barred_imports}
        wanted = self._assignment.preload + _HEAVY * heavy
        preload = tuple(name for name in wanted if name.partition(".")[0] not in barred)
        if not CAN_FORK:
            from autograder.sandbox.spawned import Spawner

            return Spawner(preload)
        return ForkServer(
            confined=setup.confined,
            user=setup.guest_user,
            preload=preload,
            memory_mb=self._assignment.memory_mb,
            secrets=(setup.root, *setup.unreadable),
            barred=setup.barred_imports,
        )


def main() -> None:
    """Reads a Setup, then Jobs; answers with a Calibration, then Judgements."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def answer(value: object) -> None:
        pickle.dump(value, answers)
        answers.flush()

    with contextlib.suppress(EOFError, BrokenPipeError):
        try:
            _serve(pickle.load(requests), requests, answer)
        except GraderError as error:
            answer(error)
    os._exit(0)


def _serve(setup: Setup, requests: IO[bytes], answer: Callable[[object], None]) -> None:
    files = AssignmentFiles(Path(setup.root), setup.name)
    assignment = read_manifest(files.manifest)
    with contextlib.closing(_Sandboxes(setup, assignment)) as sandboxes:
        sandboxes.get()  # it warms up while the imports below run
        from autograder.checks.suite import Check, with_checks
        from autograder.grading.bench import Bench

        bench = Bench(setup, files, assignment)

        def loop(checks: list[Check]) -> None:
            warnings.simplefilter("ignore")
            bench.accept(checks)
            gc.freeze()
            isolated = partial(_isolated, requests, assignment)
            bench.calibration = isolated(partial(bench.calibrate, sandboxes.get().start))
            answer(bench.calibration)
            while True:
                job: Job = pickle.load(requests)
                sources = (*job.work.helpers, job.work.main)
                heavy = any(_MENTIONS_HEAVY.search(source.text) for source in sources)
                answer(isolated(partial(bench.judge, job, sandboxes.get(heavy).start)))

        with_checks(assignment, files.public_suite, files.hidden_suite, loop)


def _isolated(requests: IO[bytes], assignment: Assignment, task: Callable[[], object]) -> Any:
    """Run in a fork, so that nothing which a check keeps reaches the next student."""
    if not CAN_FORK:
        return task()
    import resource

    from autograder.sandbox import limits

    incoming, outgoing = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            limits.die_with_parent()
            limits.lower(resource.RLIMIT_AS, limits.address_space() + _SPARE_BYTES)
            longest = 60 + 10 * assignment.seconds * len(assignment.exercises)
            limits.lower(resource.RLIMIT_CPU, int(longest))
            result = task()
        except BaseException:
            result = Crash(f"The grader itself failed:\n{traceback.format_exc()}")
        try:
            with os.fdopen(outgoing, "wb") as pipe:
                pickle.dump(result, pipe)
        finally:
            os._exit(0)
    os.close(outgoing)
    with os.fdopen(incoming, "rb") as pipe:
        # Nothing is sent during a job, so `requests` can only turn readable by being closed.
        if requests in select.select([pipe, requests], [], [])[0]:
            os.kill(pid, signal.SIGKILL)
        data = pipe.read()
    os.waitpid(pid, 0)
    return pickle.loads(data)  # EOFError if the fork died, which ends this worker

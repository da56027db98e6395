"""The worker process: holds one assignment's tests, and judges each job in a fork of itself."""

import contextlib
import os
import pickle
import re
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from autograder.base.errors import GraderError
from autograder.course.directory import AssignmentFiles
from autograder.course.manifest import read_manifest
from autograder.model.judgement import Judgement
from autograder.model.work import Work
from autograder.workers.fork import isolation
from autograder.workers.job import Calibration, Crash, Job, WorkerSetup
from autograder.workers.sandboxes import Sandboxes

if TYPE_CHECKING:
    pass

_NEEDS_MISTAKES = pickle.dumps(None)
_MENTIONS_HEAVY = re.compile(
    r"^[ \t]*(import|from) .*\b(matplotlib|pylab|pandas|scipy\b.{0,200}\bstats)\b", re.M
)


def main() -> None:
    """Read a WorkerSetup and answer with a Calibration. Then answer each Job with a Judgement.

    None in place of a Job asks for the Calibration again, with the known mistakes in it.
    """
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def answer(pickled: bytes) -> None:
        answers.write(pickled)
        answers.flush()

    with contextlib.suppress(EOFError, BrokenPipeError):
        try:
            _serve(pickle.load(requests), requests, answer)
        except GraderError as error:
            answer(pickle.dumps(error))
    os._exit(0)


def _serve(setup: WorkerSetup, requests: IO[bytes], answer: Callable[[bytes], None]) -> None:
    files = AssignmentFiles(Path(setup.root), setup.name)
    assignment = read_manifest(files.manifest)
    if assignment.imported:
        from autograder.workers.imported import serve_imported

        serve_imported(setup, files, assignment, requests, answer)
        return
    with contextlib.closing(Sandboxes(setup, files, assignment)) as sandboxes:
        sandboxes.get()  # it warms up while the imports below run
        import numpy.ma  # noqa: F401  # or `np.unique` in a check imports it for every student

        from autograder.suites.check import Check
        from autograder.suites.collection import SuiteSkipped, with_checks
        from autograder.workers.worker_suites import WorkerSuites

        suites = WorkerSuites(setup, files, assignment)

        def loop(checks: list[Check]) -> None:
            warnings.simplefilter("ignore")
            suites.accept(checks)
            isolated = isolation(requests, 60 + 10 * assignment.seconds * len(assignment.exercises))
            has_tables = "pandas" in sys.modules  # so every guest may be sent one
            start = sandboxes.get(has_tables).start
            calibration = isolated(partial(suites.calibrate, start))
            suites.calibration = pickle.loads(calibration)
            answer(calibration)

            def learn_mistakes() -> Calibration | Crash:
                learnt = pickle.loads(isolated(partial(suites.learn_mistakes, start)))
                if isinstance(learnt, Calibration) and not learnt.fault:
                    suites.calibration = learnt
                return learnt  # type: ignore[no-any-return]

            while True:
                job: Job | None = pickle.load(requests)
                if job is None:
                    answer(pickle.dumps(learn_mistakes()))
                    continue
                heavy = has_tables or _mentions_heavy(job.work)
                task = partial(suites.judge, job, sandboxes.get(heavy).start)
                judged = isolated(task)
                if judged == _NEEDS_MISTAKES:
                    fault = learn_mistakes().fault
                    judged = pickle.dumps(Judgement(fault=fault)) if fault else isolated(task)
                answer(judged)

        try:
            with_checks(assignment, files.public_suite, files.hidden_suite, loop)
        except SuiteSkipped as skipped:
            fault = f"{skipped} A skipped check decides no points."
            answer(pickle.dumps(Calibration(fault=fault)))
            pickle.load(requests)  # no job is sent to a worker that has a fault


def _mentions_heavy(work: Work) -> bool:
    sources = (source for version in work.versions for source in (*version.helpers, version.main))
    return any(_MENTIONS_HEAVY.search(source.text) for source in sources)

"""A worker's loop for an imported assignment."""

import pickle
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import IO

from autograder.course.directory import AssignmentFiles
from autograder.judge.imported.formats import open_suite
from autograder.judge.imported.suite import ImportedSuite, Start, SuitePlace
from autograder.model.assignment import Assignment
from autograder.suites.run import Fault
from autograder.workers.fork import isolation
from autograder.workers.job import Calibration, Crash, Job, WorkerSetup
from autograder.workers.sandboxes import Sandboxes


def serve_imported(
    setup: WorkerSetup,
    files: AssignmentFiles,
    assignment: Assignment,
    requests: IO[bytes],
    answer: Callable[[bytes], None],
) -> None:
    """Answer with a Calibration, and then answer each Job with a Judgement."""
    place = SuitePlace(
        assignment, files.public, files.private, setup.barred_imports, setup.own_code
    )
    with closing(open_suite(place)) as suite:
        loaded = replace(assignment, preload=(*assignment.preload, *suite.preload))
        with closing(Sandboxes(setup, files, loaded)) as sandboxes:
            start = sandboxes.get().start
            tests = sum(test.cases for test in assignment.tests)
            isolated = isolation(requests, 60 + 10 * assignment.seconds * tests)
            learnt = pickle.loads(isolated(partial(_calibrate, suite, start)))
            ready = learnt if isinstance(learnt, Calibration | Crash) else Calibration()
            answer(pickle.dumps(ready))
            while True:
                job: Job | list[str] = pickle.load(requests)
                if not isinstance(job, Job):
                    answer(pickle.dumps(ready))
                else:
                    answer(isolated(partial(suite.judge, job.work, start, learnt, job.only)))


def _calibrate(suite: ImportedSuite, start: Start) -> object:
    try:
        return suite.calibrate(start)
    except Fault as fault:
        return Calibration(fault=str(fault))

"""The worker process: holds one assignment's tests, and judges each job in a fork of itself."""

import contextlib
import importlib
import os
import pickle
import re
import sys
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.course.directory import AssignmentFiles
from autograder.course.manifest import read_manifest
from autograder.model.assignment import Assignment
from autograder.workers.channel import Channel
from autograder.workers.job import Calibration, WorkerSetup
from autograder.workers.sandboxes import Sandboxes


def main(siblings: list[int]) -> None:
    """Read a WorkerSetup and answer with a Calibration. Then answer each Job with a Judgement.

    A list of topics in place of a Job asks for the Calibration again, with those mistakes in it.
    """
    channel = Channel(siblings)
    with contextlib.suppress(EOFError, ConnectionError):
        try:
            _serve(pickle.load(channel.requests), channel)
        except GraderError as error:
            channel.answer(pickle.dumps(error))
    os._exit(0)


def _serve(setup: WorkerSetup, channel: Channel) -> None:
    requests, answer = channel.requests, channel.answer
    files = AssignmentFiles(Path(setup.root), setup.name)
    assignment = read_manifest(files.manifest)
    if assignment.imported:
        from autograder.workers.imported import serve_imported

        sys.dont_write_bytecode = True  # in the course's folders
        channel.fork_siblings(None)
        serve_imported(setup, files, assignment, requests, answer)
        return
    with contextlib.closing(Sandboxes(setup, files, assignment)) as sandboxes:
        sandboxes.get()  # it warms up while the imports below run
        import numpy.ma  # noqa: F401  # or `np.unique` in a check imports it for every student

        from autograder.suites.collection import SuiteSkipped, with_checks
        from autograder.workers.lessons import Lessons
        from autograder.workers.native import NativeWorker
        from autograder.workers.worker_suites import WorkerSuites

        _import_libraries(assignment, files)
        lessons = Lessons(setup, assignment)
        sys.dont_write_bytecode = True  # in the course's folders
        channel.fork_siblings(sandboxes)
        worker = NativeWorker(WorkerSuites(setup, files, assignment), sandboxes, lessons, channel)
        try:
            is_scored = any(exercise.points for exercise in assignment.exercises.values())
            hidden = files.hidden_suite if is_scored or files.hidden_suite.exists() else None
            with_checks(assignment, files.public_suite, hidden, worker.serve)
        except SuiteSkipped as skipped:
            fault = f"{skipped} A skipped check decides no points."
            answer(pickle.dumps(Calibration(fault=fault)))
            pickle.load(requests)  # no job is sent to a worker that has a fault


def _import_libraries(assignment: Assignment, files: AssignmentFiles) -> None:
    """Import, once for all the siblings, the slow libraries that the reference is about to."""
    with contextlib.suppress(OSError, ImportError):
        code = files.reference.read_bytes()
        for name in assignment.preload:
            if re.search(rf"(?m)^(from|import) {re.escape(name)}\b".encode(), code):
                importlib.import_module(name)

"""Grades the course's own answers under the original tool's rules and under ours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from autograder.authoring.importing.formats import importer_of
from autograder.authoring.importing.importer import Files
from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.course.suite_files import starter_files
from autograder.intake.choose import find_work
from autograder.model.assignment import Assignment, Exercise
from autograder.model.judgement import ExerciseResult, Judgement, Verdict
from autograder.model.submission import Origin, Submission, SubmittedFile
from autograder.model.work import Work
from autograder.sandbox.confine.support import can_confine
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.worker import Worker


@dataclass(frozen=True)
class Agreement:
    """How our verdicts on the solution and the stub compare with the original tool's."""

    differing: dict[str, str] = field(default_factory=dict)  # by exercise: a sentence on why
    stub_passes: list[str] = field(default_factory=list)  # exercises, under both
    stub_is_complete: bool = False  # it earns all that the solution does


def own_setup(course: Course, name: str) -> WorkerSetup:
    """Give the set-up of a worker that is to judge the course's own answers."""
    return replace(WorkerSetup.of(course, name, confined=can_confine()), own_code=True)


def as_work(course: Course, assignment: Assignment, files: Files) -> Work:
    """Take in some of the course's own files as a submission."""
    submission = Submission(Origin("staff"), tuple(map(SubmittedFile, files, files.values())))
    choice = find_work(submission, assignment, starter_files(course, assignment))
    if not choice.work:
        raise GraderError(f"The files of {assignment.name} cannot be graded. {choice.held}")
    return choice.work


class Comparer:
    """Compares the two sets of rules, as often as the manifest changes."""

    def __init__(self, course: Course, name: str) -> None:
        self._course, self._name = course, name
        assignment, files = course.assignment(name), course.files(name)
        importer = importer_of(assignment)
        self._tool, self._solution = importer.tool, importer.solution(files, assignment)
        self._stub = {path: (files.public / path).read_bytes() for path in assignment.handed_in}
        self._original_shares = partial(importer.original_shares, files, assignment)
        self._stub_shares = self._original_shares(self._stub)

    def compare(self) -> Agreement:
        """Grade the solution and the stub as the manifest now stands."""
        course, assignment = self._course, self._course.assignment(self._name)
        with Worker(own_setup(course, self._name)) as worker:
            right, stub = (
                worker.judge(Job(as_work(course, assignment, files)))
                for files in (self._solution, self._stub)
            )
        if fault := right.fault or stub.fault:
            raise GraderError(f"{self._name} cannot be graded. {fault}")
        differing = dict(self._differences(assignment, stub, self._stub_shares, "stub"))
        # A test may give even the solution only part of its points.
        is_partial = any(0 < result.score < result.max_score for result in right.exercises)
        shares = self._original_shares(self._solution) if is_partial else None
        differing |= self._differences(assignment, right, shares, "solution")
        earned = [r for r in stub.exercises if r.score and r.name not in differing]
        is_complete = bool(stub.score) and stub.score >= right.score
        return Agreement(differing, [result.name for result in earned], is_complete)

    def _differences(
        self, assignment: Assignment, ours: Judgement, shares: dict[str, float] | None, whose: str
    ) -> Iterator[tuple[str, str]]:
        """With no `shares`, every test is expected to pass."""
        for result in ours.exercises:
            if not _agrees(result, assignment.exercises[result.name], shares):
                failure = result.first_failure
                how = f"fails here ({failure.reason.rstrip('.')})" if failure else "passes here"
                yield result.name, f"The {whose} {how}, which it does not under {self._tool}."
        for doubt in ours.doubts:
            if doubt.exercise:
                yield doubt.exercise, doubt.remedy


def _agrees(result: ExerciseResult, exercise: Exercise, shares: dict[str, float] | None) -> bool:
    earned = [1 if shares is None else shares.get(test.id, 0) for test in exercise.tests]
    due = sum(test.points * share for test, share in zip(exercise.tests, earned, strict=True))
    has_passed = result.verdict is Verdict.PASSED
    return math.isclose(result.score, due, abs_tol=1e-6) and has_passed == (min(earned) == 1)

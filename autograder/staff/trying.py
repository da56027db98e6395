"""Grades a few files as one submission, and records nothing."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.course.suite_files import starter_files
from autograder.intake.choose import find_work
from autograder.intake.entries import DiskEntry
from autograder.intake.gather import Gatherer
from autograder.lms.downloads.download import read_folder
from autograder.model.grade import Grade, Hold, HoldKind, Person, Status
from autograder.model.submission import Origin, Submission
from autograder.workers.job import Job
from autograder.workers.pool import Pool

_YOU = "you"


def try_files(course: Course, name: str, paths: Sequence[Path], pool: Pool) -> Grade:
    """Give the grade that `grade` would give these files, if they were handed in on time."""
    assignment = course.assignment(name)
    choice = find_work(_submission(paths), assignment, starter_files(course, assignment))
    grade = Grade(
        assignment, Person(_YOU), Status.GRADED, repairs=choice.repairs, ignored=choice.ignored
    )
    if not choice.work:
        remedy = "Name the file that holds the work, and any module that it imports."
        return grade.held_by([Hold(HoldKind.UNREAD, choice.held, remedy)])
    judgement = pool.submit(Job(choice.work)).result()
    if judgement.fault:
        raise GraderError(f"The checks could not be run. {judgement.fault}")
    holds = [Hold(HoldKind.DOUBT, doubt.reason, doubt.remedy) for doubt in judgement.doubts]
    return replace(grade, judgement=judgement).held_by(holds)


def _submission(paths: Sequence[Path]) -> Submission:
    """Read the files as if they were in one student's folder. One folder is that folder."""
    # The user named these paths, so a link among them is followed.
    named = {path.resolve(): path.name or path.resolve().name for path in paths}
    if len(named) == 1 and paths[0].is_dir():
        return read_folder(paths[0].resolve(), Origin(_YOU))
    entries = [(name, DiskEntry.at(path)) for path, name in named.items()]
    return Submission(Origin(_YOU), tuple(Gatherer().gather(entries)))

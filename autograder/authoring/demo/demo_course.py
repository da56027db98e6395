"""A course with a generated class in it, graded for real."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.authoring.bundle import bundled
from autograder.authoring.demo.sample_class import STUDENTS, sample_class
from autograder.authoring.demo.written_question import WrittenQuestion
from autograder.authoring.new_course import init_course
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.directory import Course
from autograder.lms.downloads.download import read_source
from autograder.lms.export import plain_csv
from autograder.model.grade import Person
from autograder.nbgrader.opening import open_class
from autograder.pages.report.page import write_report
from autograder.sandbox.confine.support import can_confine
from autograder.staff import grading
from autograder.staff.pools import Options
from autograder.staff.roster import set_roster
from autograder.staff.summary import Summary

_NOTE_FILE = "DEMO.txt"
_NOTE = """\
`grader demo` made this folder. The class in sample-class/ is generated: no person wrote that work.
For a real course, use `grader init DIR`.
"""


@dataclass(frozen=True)
class Graded:
    """What grading one assignment of the demo produced."""

    summary: Summary
    page: Path  # one student's feedback
    report: Path
    sheet: Path


def demo_course(root: Path) -> Course:
    """Make the demo course in `root`, or open an earlier one and keep what was tried out in it."""
    note = root / _NOTE_FILE
    is_ours = note.is_file() and note.read_bytes() == _NOTE.encode()
    if not is_ours and root.exists() and any(root.iterdir()):
        raise GraderError(f"{root} holds other files, and was left as it is. Name a new folder.")
    write_atomically(note, _NOTE)
    if not (root / "course.toml").exists():
        for files in bundled():  # what an interrupted run had copied
            for folder in (files.public, files.private):
                shutil.rmtree(root / folder.relative_to(files.root), ignore_errors=True)
        init_course(root, "UTC", "Demo course (generated class)")
    course = Course.open(root)
    if any(open_class(course, name).people.keys() - STUDENTS for name in _names(course)):
        raise GraderError(f"{root} now has students of your own in it. Name a new folder.")
    set_roster(course, [Person(student) for student in STUDENTS])
    WrittenQuestion.of_the_demo().score_in(course)
    return course


def _names(course: Course) -> list[str]:
    return [files.name for files in bundled() if files.name in course.assignment_names()]


def grade_demo(course: Course, progress: grading.Progress) -> list[Graded]:
    """Generate and grade a class for each bundled assignment."""
    names = _names(course)

    def tell(before: int, done: int, total: int) -> None:
        progress(before * total + done, len(names) * total)

    return [_grade_sample_class(course, name, partial(tell, n)) for n, name in enumerate(names)]


def _grade_sample_class(course: Course, name: str, progress: grading.Progress) -> Graded:
    assignment, source = course.assignment(name), course.root / "sample-class" / name
    # One endless loop shows what happens. Each more would only be waited for.
    work = sample_class(course, name, endless_loop=name == _names(course)[-1])
    for path, data in work.items():
        if not (source / path).exists():
            write_atomically(source / path, data)
    submissions = read_source(source, assignment, course.zone)
    options = Options(confined=can_confine())
    summary = grading.grade(course, name, submissions, options, progress)
    sheet = course.root / "reports" / f"{name}.csv"
    write_atomically(sheet, plain_csv(assignment, summary.students))
    page = course.feedback_page(name, STUDENTS[1])
    return Graded(summary, page, write_report(open_class(course, name)), sheet)

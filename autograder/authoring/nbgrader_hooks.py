"""Hands nbgrader's converting commands, and formgrader's buttons for them, over to gradekit.

A preprocessor would come too late. By then nbgrader has skipped a module or a renamed notebook,
refused a damaged one, and copied whatever a link points to. So `start` itself is wrapped.
"""

import fnmatch
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader import converters
from nbgrader.converters.base import BaseConverter, NbGraderException
from nbgrader.validator import Validator

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.nbgrader.config import NO_KERNEL

_UNCONFINED = (
    "nbgrader would run this notebook unconfined, which nbgrader_config.py forbids here. "
    "For a gradekit assignment, use `grader grade NAME` or `grader verify NAME`. To allow it for "
    "nbgrader's own assignments, remove the line that sets c.Execute.kernel_name."
)


@cache
def install() -> None:
    """Wrap nbgrader's commands, once in each process.

    One Jupyter server may serve several courses, so each call decides whether it is gradekit's.
    """
    convert, validate = BaseConverter.start, Validator.validate_and_print

    def start(converter: Any) -> None:
        try:
            if not _take_over(converter):
                convert(converter)
        except (GraderError, OSError) as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def validate_and_print(validator: Any, filename: str) -> None:
        if _has_no_kernel(validator):
            raise SystemExit(_UNCONFINED)
        validate(validator, filename)

    BaseConverter.start, Validator.validate_and_print = start, validate_and_print


def our_assignments(folders: Any, pattern: str) -> list[tuple[Course, str]]:
    """List gradekit's assignments that match `pattern`. `folders` is nbgrader's `coursedir`."""
    if not Path(folders.root, "course.toml").is_file():
        return []
    course = Course.open(Path(folders.root))
    return [(course, name) for name in fnmatch.filter(course.assignment_names(), pattern)]


def is_chosen(folders: Any, student: str) -> bool:
    """Say whether `--student` and `student_id_exclude` let this student in."""
    pattern = folders.student_id or "*"
    named = student == pattern or fnmatch.fnmatchcase(student, pattern)
    return named and student not in folders.student_id_exclude.split(",")


def chosen_students(folders: Any, students: Iterable[str]) -> list[str]:
    """List the students that `--student` and `student_id_exclude` let in."""
    return [student for student in students if is_chosen(folders, student)]


def _has_no_kernel(command: Any) -> bool:
    return bool(command.config.Execute.get("kernel_name") == NO_KERNEL)


def _take_over(converter: Any) -> bool:
    kind, folders = type(converter), converter.coursedir
    ours = our_assignments(folders, folders.assignment_id) if kind in _STEPS else []
    for course, name in ours:
        _STEPS[kind](course, name, converter)
    runs_code = kind in (converters.Autograde, converters.GenerateSolution)
    if not ours and runs_code and _has_no_kernel(converter):
        raise GraderError(f"`{folders.assignment_id}` is not a gradekit assignment. {_UNCONFINED}")
    return bool(ours)


def _autograde(course: Course, name: str, command: Any) -> None:
    from autograder.nbgrader.exchange.submitted import copy_to_submitted, read_submitted
    from autograder.nbgrader.opening import open_class
    from autograder.staff import grading

    _refresh(course, name, command)
    arrived = read_submitted(course, course.assignment(name))
    chosen = (work for work in arrived if is_chosen(command.coursedir, work.origin.student))
    for grade in grading.grade(course, name, chosen).students:
        student, out_of = grade.person.id, grade.assignment.max_score
        if not is_chosen(command.coursedir, student):
            continue
        if grade.score is None:
            command.log.warning("%s: %s. %s", student, grade.status, grade.reason)
        else:
            command.log.info("%s: %g / %g", student, grade.score, out_of)
    class_records = open_class(course, name)
    copy_to_submitted(class_records, chosen_students(command.coursedir, class_records.people))


def _generate_assignment(course: Course, name: str, command: Any) -> None:
    from autograder.authoring.release.assembly import release

    _refresh(course, name, command)
    release(course, name, notebook=not course.assignment(name).imported)
    command.log.info("Wrote %s.", course.root / "release" / name)


def _generate_feedback(course: Course, name: str, command: Any) -> None:
    from autograder.staff.publishing import bring_up_to_date

    bring_up_to_date(course, name)
    command.log.info("gradekit's pages in %s are up to date.", course.root / "feedback")


def _generate_solution(course: Course, name: str, command: Any) -> None:
    raise GraderError(f"gradekit makes no solution notebook. See {course.files(name).private}.")


def _refresh(course: Course, name: str, command: Any) -> None:
    from autograder.authoring.importing.building import refresh
    from autograder.authoring.importing.notebooks.in_course import unused_edits

    for note in [*refresh(course, name).notes, *unused_edits(course, name)]:
        command.log.warning("%s", note)


_STEPS: dict[type, Callable[[Course, str, Any], None]] = {
    converters.Autograde: _autograde,
    converters.GenerateAssignment: _generate_assignment,
    converters.GenerateFeedback: _generate_feedback,
    converters.GenerateSolution: _generate_solution,
}

"""Brings records in format 1 up to date.

All the changes are worked out first and saved as one plan. Until the format's number changes, the
records are untouched. After it, the plan is carried out again and again until that has worked.
"""

from contextlib import ExitStack
from dataclasses import replace

import msgspec
from msgspec import Struct

from autograder.course.directory import Course
from autograder.lms.downloads.canvas import attachment_label
from autograder.nbgrader.gradebook.database import reading, writing
from autograder.nbgrader.gradebook.edits import ShownMarks, set_shown
from autograder.nbgrader.gradebook.format_one import FormatOne
from autograder.records.disk import MIGRATION, Disk
from autograder.records.formats import FORMAT, StoredSubmission


class _Plan(Struct):
    files: dict[str, msgspec.Raw] = {}  # by path
    shown: dict[str, ShownMarks] = {}  # by the id of a student's copy in the gradebook


def migrate(course: Course, disk: Disk) -> None:
    """Migrate the records, or finish a migration that was cut short."""
    names = sorted(disk.names("assignments"))
    with ExitStack() as locks:
        for name in ("the roster", *names):
            locks.enter_context(disk.writing(name))
        if disk.load("format", int, FORMAT) < FORMAT:
            disk.save(MIGRATION, _plan(course, disk, names), durable=True)
            disk.save("format", FORMAT, durable=True)
        plan = disk.load(MIGRATION, _Plan, _Plan())
        for path, contents in plan.files.items():
            disk.save(path, contents, durable=True)
        if plan.shown and not disk.is_overlay:
            with writing(course) as database:
                for copy, shown in plan.shown.items():
                    set_shown(database, copy, shown)
        disk.remove(MIGRATION)


def _plan(course: Course, disk: Disk, names: list[str]) -> _Plan:
    plan = _Plan()
    with reading(course) as database:
        for name in names:
            old = FormatOne(course, disk, name, database)
            for student in sorted(old.store.folders() | old.copies.keys()):
                new = old.convert(student)
                submissions = [*map(_with_attachment, old.store.submissions(student))]
                files = {"decisions": new.log, "grading": new.grading, "hand-ins": submissions}
                for file, value in files.items():
                    if value:
                        encoded = msgspec.Raw(msgspec.json.encode(value))
                        plan.files[old.store.path(student, file)] = encoded
                if student in old.copies:
                    plan.shown[old.copies[student]] = new.shown
    return plan


def _with_attachment(submission: StoredSubmission) -> StoredSubmission:
    """Fill in a Canvas attachment's id, which format 1 kept only as a part of its name."""
    origin = submission.origin
    if origin.platform != "canvas" or not origin.entry:
        return submission
    attachment = attachment_label(origin, origin.entry).attachment
    return msgspec.structs.replace(submission, origin=replace(origin, attachment=attachment))

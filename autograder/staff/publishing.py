"""Keeps feedback pages, formgrader's notebooks and the gradebook in step with the records."""

from collections.abc import Iterable
from dataclasses import replace

from autograder import __version__
from autograder.base.files import ends_with, write_atomically
from autograder.course.directory import Course
from autograder.model.grade import Grade, Status
from autograder.nbgrader.formgrader.folders import Folders
from autograder.nbgrader.gradebook.mirror import Mirror
from autograder.nbgrader.opening import open_class
from autograder.records.class_records import ClassRecords
from autograder.records.formats import digest
from autograder.records.record import Record


def _write_page(course: Course, grade: Grade) -> None:
    """Write the page unless it already shows this grade, which its last line records."""
    path = course.feedback_page(grade.assignment.name, grade.person.id)
    # A fault's text is not on the page, and may differ from run to run.
    holds = [replace(hold, remedy="", detail="") for hold in grade.holds]
    shown = replace(grade, judgement=None, holds=holds) if grade.status is Status.HELD else grade
    stamp = f"\n<!-- {digest([shown, course.settings.title, __version__])} -->\n".encode()
    if not ends_with(path, stamp):
        from autograder.pages.feedback import feedback_page

        write_atomically(path, feedback_page(grade, course.settings.title).encode() + stamp)


class Publisher:
    """Writes each student's page and notebook at once, and the gradebook at the end."""

    def __init__(self, class_records: ClassRecords) -> None:
        self._course, self._people = class_records.course, class_records.people
        self._folders = Folders(class_records.course, class_records.assignment)
        self._mirror = Mirror(class_records)

    def add(self, record: Record) -> None:
        """Write a student's page and notebook, and queue their scores for the gradebook."""
        if record.person.id in self._people or record.grade.status is not Status.MISSING:
            _write_page(self._course, record.grade)
        else:  # all that was known of them has been set aside
            page = self._course.feedback_page(record.assignment.name, record.person.id)
            page.unlink(missing_ok=True)
        self._folders.write(record)
        self._mirror.add(record)

    def finish(self) -> None:
        """Write the gradebook."""
        self._mirror.write()


def bring_up_to_date(course: Course, name: str, students: Iterable[str] | None = None) -> None:
    """Publish again after a mark, an extension or the policy has changed. No student code runs."""
    class_records = open_class(course, name)
    with class_records.store.disk.writing(name):
        output = Publisher(class_records)
        for student in class_records.people if students is None else students:
            output.add(class_records.record(student))
        output.finish()

"""Keeps feedback pages, formgrader's notebooks and the gradebook in step with the records."""

from collections.abc import Iterable
from dataclasses import replace

from autograder import __version__
from autograder.base.files import ends_with, write_atomically
from autograder.course.directory import Course
from autograder.model.grade import Standing, Status
from autograder.nbgrader.formgrader.folders import Folders
from autograder.nbgrader.gradebook.mirror import Mirror
from autograder.nbgrader.opening import open_class
from autograder.records.class_records import Register
from autograder.records.formats import digest
from autograder.records.record import Case


def _write_page(course: Course, standing: Standing) -> None:
    """Write the page unless it already shows this standing, which its last line records."""
    path = course.feedback_page(standing.assignment.name, standing.person.id)
    if standing.status is Status.MISSING:
        path.unlink(missing_ok=True)  # left by a mark that has since been cleared
        return
    # A fault's text is not on the page, and may differ from run to run.
    is_held = standing.status is Status.HELD
    shown = replace(standing, judgement=None, holds=[]) if is_held else standing
    stamp = f"\n<!-- {digest([shown, course.settings.title, __version__])} -->\n".encode()
    if not ends_with(path, stamp):
        from autograder.pages.feedback import feedback_page

        write_atomically(path, feedback_page(standing, course.settings.title).encode() + stamp)


class Output:
    """A student's page and notebook are written at once, and the gradebook at the end."""

    def __init__(self, register: Register) -> None:
        self._course = register.course
        self._folders = Folders(register.course, register.assignment)
        self._mirror = Mirror(register)

    def add(self, case: Case) -> None:
        _write_page(self._course, case.standing)
        self._folders.write(case)
        self._mirror.add(case)

    def finish(self) -> None:
        self._mirror.write()


def bring_up_to_date(course: Course, name: str, students: Iterable[str] | None = None) -> None:
    """After a mark, an extension or the policy has changed. Runs no student code."""
    register = open_class(course, name)
    with register.store.disk.writing(name):
        output = Output(register)
        for student in register.people if students is None else students:
            output.add(register.case(student))
        output.finish()

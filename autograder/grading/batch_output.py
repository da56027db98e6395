"""Keeps feedback pages and the gradebook in step with the records."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from autograder import __version__
from autograder.course import Course
from autograder.files import write_atomically
from autograder.records.formats import digest
from autograder.records.gradebook import publish
from autograder.records.standings import Register
from autograder.standing import Standing, Status


def page_path(course: Course, name: str, student: str) -> Path:
    return course.root / "feedback" / student / name / f"{name}.html"


def write_page(course: Course, standing: Standing) -> None:
    """Write the page unless it already shows this standing, which its last line records."""
    path = page_path(course, standing.assignment.name, standing.person.id)
    if standing.status is Status.MISSING:
        path.unlink(missing_ok=True)  # left by a mark that has since been cleared
        return
    # A fault's text is not on the page, and may differ from run to run.
    shown = replace(standing, judgement=None) if standing.status is Status.HELD else standing
    stamp = f"\n<!-- {digest([shown, course.settings.title, __version__])} -->\n".encode()
    if not _ends_with(path, stamp):
        from autograder.reporting.feedback import feedback_page

        write_atomically(path, feedback_page(standing, course.settings.title).encode() + stamp)


def bring_up_to_date(course: Course, name: str, students: Iterable[str] | None = None) -> None:
    """After a mark, an extension or the policy has changed. Runs no student code."""
    register = Register(course, name)
    with register.store.disk.writing(name):
        chosen = list(register.people if students is None else students)
        for student in chosen:
            write_page(course, register.settle(register.case(student)).standing)
        update_gradebook(register, chosen)


def update_gradebook(register: Register, students: Iterable[str]) -> None:
    publish(register.course, register.assignment, map(register.case, students))


def _ends_with(path: Path, ending: bytes) -> bool:
    try:
        with path.open("rb") as file:
            file.seek(-len(ending), os.SEEK_END)
            return file.read() == ending
    except OSError:
        return False

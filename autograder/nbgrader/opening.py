"""Opens a course's records, which takes the gradebook in two ways.

Records in format 1 are migrated with its marks, and whatever was typed in formgrader counts from
the first read.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.course.directory import Course
from autograder.nbgrader.gradebook import edits
from autograder.records.class_records import ClassRecords
from autograder.records.disk import Disk, Rehearsal


def open_records(course: Course) -> Disk:
    """Open the folder `records/`."""
    return Disk(course, _migrate)


@contextmanager
def rehearse(course: Course) -> Iterator[Disk]:
    """Open the records for a dry run, whose writes are thrown away."""
    with tempfile.TemporaryFile() as spool:
        yield Rehearsal(course, _migrate, spool)


def open_class(course: Course, name: str, disk: Disk | None = None) -> ClassRecords:
    """Open the whole class's records for one assignment."""
    course.assignment(name)  # a misspelt name is reported before anything is migrated
    return ClassRecords(course, name, disk or open_records(course), edits)


def _migrate(course: Course, disk: Disk) -> None:
    from autograder.nbgrader.gradebook.migration import migrate  # slow to import, and seldom needed

    migrate(course, disk)

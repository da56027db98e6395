"""Opens a course's records, which takes the gradebook in two ways.

Records in format 1 are migrated with its marks, and whatever was typed in formgrader counts from
the first read.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.nbgrader.gradebook import edits
from autograder.records.class_records import ClassRecords
from autograder.records.disk import MIGRATION, Disk
from autograder.records.formats import FORMAT
from autograder.records.overlay import Overlay


def open_records(course: Course) -> Disk:
    """Open the folder `records/`."""
    return _up_to_date(course, _as_stored(course))


@contextmanager
def rehearse(course: Course) -> Iterator[Disk]:
    """Open the records for a dry run, whose writes are thrown away."""
    with tempfile.TemporaryFile() as spool:
        yield _up_to_date(course, Overlay(_as_stored(course), spool))


def open_class(course: Course, name: str, disk: Disk | None = None) -> ClassRecords:
    """Open the whole class's records for one assignment."""
    course.assignment(name)  # a misspelt name is reported before anything is migrated
    return ClassRecords(course, name, disk or open_records(course), edits)


def _as_stored(course: Course) -> Disk:
    course.require_records()
    return Disk(course.root / "records")


def _up_to_date(course: Course, disk: Disk) -> Disk:
    found = disk.load("format", int, FORMAT)
    if found > FORMAT:
        raise GraderError(f"{disk.root} is in format {found}. Upgrade gradekit to use it.")
    if found < FORMAT or disk.has(MIGRATION):
        from autograder.nbgrader.gradebook.migration import migrate  # slow to import

        migrate(course, disk)
    return disk

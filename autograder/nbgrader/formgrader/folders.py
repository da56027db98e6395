"""The folders that formgrader reads: `source/`, `submitted/` and `autograded/`."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from autograder import __version__
from autograder.base.files import ends_with
from autograder.course.directory import Course
from autograder.model.assignment import Assignment
from autograder.model.submission import Submission
from autograder.records.formats import digest
from autograder.records.record import Record

TIMESTAMP = "timestamp.txt"

# With no kernel, "Open live notebook" runs nothing until someone picks one.
_NOTEBOOK_METADATA = {
    "kernelspec": {"name": "none", "display_name": "None: for reading only", "language": "python"},
    "language_info": {"name": "python", "pygments_lexer": "python3"},
}


def timestamp_text(moment: datetime | None) -> bytes:
    """Spell a time as nbgrader's `timestamp.txt` has it. No time gives no bytes."""
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC".encode() if moment else b""


def without_timestamp(submission: Submission) -> Submission:
    """Leave out the file in which nbgrader notes the time, since it is no part of the work."""
    return replace(submission, files=tuple(f for f in submission.files if f.path != TIMESTAMP))


class Folders:
    """Keeps one assignment's folders in step with the records."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._root, self._name = course.root, assignment.name
        self._basis = digest([assignment, __version__])
        (course.root / "source" / assignment.name).mkdir(parents=True, exist_ok=True)

    def write(self, record: Record) -> None:
        """Write the notebook that staff mark, unless the stamp at its end says it is current.

        A write that is cut short leaves no stamp, so the next run mends it.
        """
        student, submission = record.person.id, record.counted
        path = self._root / "autograded" / student / self._name / f"{self._name}.ipynb"
        if not submission:
            if path.exists():  # the submission has been set aside
                self._note_arrival(student, None)
                with suppress(OSError):
                    self._root.joinpath("submitted", student, self._name).rmdir()
                path.unlink()
            return
        shown = [record.version, record.attempt and record.attempt.judged_at, record.grade.reason]
        stamp = digest([self._basis, submission.origin, submission.files, shown])
        if ends_with(path, f'"{stamp}"}}}}'.encode()):
            return
        from autograder.nbgrader.formgrader.view import cells_for

        self._note_arrival(student, submission.origin.submitted_at)
        notebook = {
            "nbformat": 4,
            "nbformat_minor": 4,
            "cells": cells_for(record, submission),
            "metadata": _NOTEBOOK_METADATA | {"gradekit": stamp},
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(notebook))

    def _note_arrival(self, student: str, moment: datetime | None) -> None:
        """Make the folder that formgrader counts, with its time. One with work in it is left."""
        folder = self._root.joinpath("submitted", student, self._name)
        folder.mkdir(parents=True, exist_ok=True)
        if {path.name for path in folder.iterdir()} <= {TIMESTAMP}:
            (folder / TIMESTAMP).unlink(missing_ok=True)
            if moment:
                (folder / TIMESTAMP).write_bytes(timestamp_text(moment))

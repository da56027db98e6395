"""The folders that formgrader reads: `source/`, `submitted/` and `autograded/`."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from autograder import __version__
from autograder.base.dates import read_deadline, read_time
from autograder.base.digests import digest
from autograder.base.errors import GraderError
from autograder.base.files import ends_with
from autograder.course.directory import Course, read_zone
from autograder.model.assignment import Assignment
from autograder.model.submission import Submission
from autograder.nbgrader.gradebook.cells import Cell
from autograder.nbgrader.gradebook.layout import layout_of, notebook_names
from autograder.records.formats import StoredSubmission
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


def moment_in(stamp: bytes) -> datetime | None:
    """Read the time in a `timestamp.txt`, or raise GraderError. An empty file has none."""
    text = stamp[:100].decode("utf-8-sig", "replace").strip()
    clock, _, zone = text.rpartition(" ")
    if re.fullmatch(r"[A-Za-z]+/[\w/+-]+", zone):  # as `c.Exchange.timezone` has it
        return read_time(clock, read_zone(zone, TIMESTAMP), "").astimezone(UTC)
    return read_deadline(text, ZoneInfo("UTC"), "") if text else None


def without_timestamp(submission: Submission) -> Submission:
    """Leave out the file in which nbgrader notes the time, since it is no part of the work."""
    return replace(submission, files=tuple(f for f in submission.files if f.path != TIMESTAMP))


class Folders:
    """Keeps one assignment's folders in step with the records."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._root, self._name, self._assignment = course.root, assignment.name, assignment
        self._items = layout_of(course, assignment)
        self._basis = digest([assignment, __version__])
        (course.root / "source" / assignment.name).mkdir(parents=True, exist_ok=True)

    def write(self, record: Record) -> None:
        """Write the notebooks that staff mark, unless the stamp at their end says they are current.

        A write that is cut short leaves no stamp, so the next run mends it.
        """
        student, submission = record.person.id, record.counted
        folder = self._root / "autograded" / student / self._name
        paths = [folder / f"{name}.ipynb" for name in notebook_names(self._assignment)]
        if not (submission or paths[0].exists()) or self._is_nbgraders(folder, submission):
            return
        if not submission:  # it has been set aside
            self._note_arrival(student, None)
            with suppress(OSError):
                self._root.joinpath("submitted", student, self._name).rmdir()
            for path in paths:
                path.unlink(missing_ok=True)
            return
        shown = [record.version, record.attempt and record.attempt.judged_at, record.grade.reason]
        stamp = digest([self._basis, submission.origin, submission.files, shown])
        if all(ends_with(path, f'"{stamp}"}}}}'.encode()) for path in paths):
            return
        self._note_arrival(student, submission.origin.submitted_at)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / TIMESTAMP).unlink(missing_ok=True)
        for path, cells in zip(paths, self._cells(record, submission), strict=True):
            metadata = _NOTEBOOK_METADATA | {"gradekit": stamp}
            notebook = {"nbformat": 4, "nbformat_minor": 4, "cells": cells, "metadata": metadata}
            path.unlink(missing_ok=True)  # nbgrader makes its own read-only
            path.write_bytes(msgspec.json.encode(notebook))

    def _is_nbgraders(self, folder: Path, submission: StoredSubmission | None) -> bool:
        """Say whether nbgrader made this folder before the import, for the work that counts."""
        paths = [folder / path for path in self._assignment.handed_in]
        # nbformat ends a file with a line break. Ours have none, even if they were cut short.
        if not (self._assignment.is_in_notebooks and any(ends_with(p, b"}\n") for p in paths)):
            return False
        if not submission:
            return True
        stamp = (folder / TIMESTAMP).read_bytes() if (folder / TIMESTAMP).is_file() else b""
        with suppress(GraderError):
            return moment_in(stamp) == submission.origin.submitted_at
        return False

    def _cells(self, record: Record, submission: StoredSubmission) -> list[list[Cell]]:
        if self._assignment.is_in_notebooks:
            from autograder.nbgrader.formgrader.imported_view import ImportedView

            view = ImportedView(record, submission, self._items)
            return [view.cells(path) for path in self._assignment.handed_in]
        from autograder.nbgrader.formgrader.view import cells_for

        return [cells_for(record, submission)]

    def _note_arrival(self, student: str, moment: datetime | None) -> None:
        """Make the folder that formgrader counts, with its time. One with work in it is left."""
        folder = self._root.joinpath("submitted", student, self._name)
        folder.mkdir(parents=True, exist_ok=True)
        if {path.name for path in folder.iterdir()} <= {TIMESTAMP}:
            (folder / TIMESTAMP).unlink(missing_ok=True)
            if moment:
                (folder / TIMESTAMP).write_bytes(timestamp_text(moment))

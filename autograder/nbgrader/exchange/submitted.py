"""nbgrader's `submitted/` folder: a way in for work, and a copy of what is on record."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from autograder.base.digests import digest
from autograder.base.errors import GraderError
from autograder.base.names import safe_id
from autograder.course.directory import Course
from autograder.intake.gather import NOT_WORK, RELEASED
from autograder.intake.kinds import is_checkpoint
from autograder.lms.downloads.download import read_folder
from autograder.model.assignment import Assignment
from autograder.model.submission import Origin, Submission
from autograder.nbgrader.formgrader.folders import (
    TIMESTAMP,
    moment_in,
    timestamp_text,
    without_timestamp,
)
from autograder.nbgrader.opening import open_records
from autograder.records.class_records import ClassRecords
from autograder.records.formats import StoredSubmission
from autograder.records.store import Store


def read_submitted(course: Course, assignment: Assignment) -> Iterator[Submission]:
    """Read the work that nbgrader or staff have put there, unless it is on record already."""
    store = Store(open_records(course), assignment.name)
    for folder in sorted(course.root.glob(f"submitted/*/{assignment.name}")):
        incoming = _read(folder)
        submissions = store.submissions(store.folder_for(incoming.origin.student))
        if incoming.files and not any(_is_copy(incoming, submission) for submission in submissions):
            yield incoming


def copy_to_submitted(class_records: ClassRecords, students: Iterable[str]) -> None:
    """Put there the submission that counts, but never over work that is kept nowhere else."""
    name = class_records.assignment.name
    for record in map(class_records.record, students):
        # A copy under a partner's id would come back as a submission of their own.
        if not record.counted or record.counted.origin.student != record.person.id:
            continue
        folder = class_records.course.root / "submitted" / record.person.id / name
        if folder.exists():
            there = _read(folder)
            lost = any(file.unread not in ("", NOT_WORK, RELEASED) for file in there.files)
            kept = not there.files or any(_is_copy(there, each) for each in record.submissions)
            if lost or not kept or _is_copy(there, record.counted):
                continue
        _replace(folder, class_records.store.submission(record.counted))


def _read(folder: Path) -> Submission:
    incoming = read_folder(folder, Origin(safe_id(folder.parent.name)))
    stamp = next((file.data for file in incoming.files if file.path == TIMESTAMP), None)
    incoming = without_timestamp(incoming)
    try:
        time = moment_in(stamp or b"")
    except GraderError:
        return replace(incoming, held=f"The time in its {TIMESTAMP} cannot be read.")
    return replace(incoming, origin=replace(incoming.origin, submitted_at=time))


def _is_copy(incoming: Submission, stored: StoredSubmission) -> bool:
    theirs = {(file.path, digest(file.data)) for file in incoming.files if file.data is not None}
    ours = {(f.path, f.sha256) for f in stored.files if f.sha256 and f.path != TIMESTAMP}
    same_files = all(is_checkpoint(path) for path, _ in theirs ^ ours)
    times = {timestamp_text(each.origin.submitted_at) for each in (incoming, stored)}
    return same_files and len(times) == 1


def _replace(folder: Path, incoming: Submission) -> None:
    """Replace a folder by renaming, since half a copy would pass for a new submission."""
    new, old = (folder.with_name(f".{folder.name}.{state}") for state in ("partial", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    new.mkdir(parents=True)
    for file in incoming.files:
        if file.data is not None and file.path != TIMESTAMP:
            (new / file.path).parent.mkdir(parents=True, exist_ok=True)
            (new / file.path).write_bytes(file.data)
    if incoming.origin.submitted_at:
        (new / TIMESTAMP).write_bytes(timestamp_text(incoming.origin.submitted_at))
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)

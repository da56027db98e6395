"""Lists all that a student handed in, for a marker who must look beyond one answer."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from autograder.base.digests import digest
from autograder.intake.entries import Unreadable
from autograder.intake.kinds import SOURCES, kind_of, plain_name, released_names
from autograder.intake.text import read_text
from autograder.model.submission import SubmittedFile
from autograder.records.formats import StoredSubmission
from autograder.records.lateness import time_of
from autograder.records.record import Record
from autograder.staff.hand_marking.likeness import files_in
from autograder.staff.hand_marking.passages import AnswerPassage, whole_source

_MOST_FILES = 40  # of one submission
_MOST_READ = 5  # the latest submissions, whose code is shown as well as the one that counts


@dataclass(frozen=True)
class ListedFile:
    """One of a student's own files."""

    path: str
    key: str  # by which `file_named` finds it; empty if it was not kept
    passages: list[AnswerPassage]  # its code, if it has any


@dataclass(frozen=True)
class ListedAttempt:
    """One submission, with its files."""

    number: int
    counts: bool
    at: datetime | None
    score: float | None  # from the checks
    files: list[ListedFile]
    files_left_out: int


def attempts_of(record: Record) -> list[ListedAttempt]:
    """List a student's submissions, newest first."""
    newest_first = enumerate(reversed(record.submissions))
    return [_attempt(record, each, is_recent=n < _MOST_READ) for n, each in newest_first]


def file_named(record: Record, key: str) -> SubmittedFile | None:
    """Find the file that has this key."""
    files = (file for each in reversed(record.submissions) for file in files_in(record, each))
    return next((file for file in files if _key(file) == key), None)


def _attempt(record: Record, submission: StoredSubmission, *, is_recent: bool) -> ListedAttempt:
    released, stored = released_names(record.assignment), record.judgement_of(submission)
    own = [f for f in files_in(record, submission) if plain_name(f.path) not in released]
    counts = submission is record.counted
    listed = [
        ListedFile(file.path, _key(file), _code(record, file) if counts or is_recent else [])
        for file in own[:_MOST_FILES]
    ]
    return ListedAttempt(
        record.number(submission),
        counts,
        time_of(record, submission),
        stored.judgement.score if stored else None,
        listed,
        len(own) - len(listed),
    )


def _key(file: SubmittedFile) -> str:
    return "" if file.data is None else digest(file.data)


def _code(record: Record, file: SubmittedFile) -> list[AnswerPassage]:
    if kind_of(file.path) in SOURCES:
        with suppress(Unreadable):
            return whole_source(read_text(file, record.assignment.name))
    return []

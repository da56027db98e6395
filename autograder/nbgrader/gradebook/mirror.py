"""nbgrader's gradebook: a copy of the scores and marks in the records, for formgrader."""

import re
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.model.grade import Person
from autograder.nbgrader.gradebook.cells import shares
from autograder.nbgrader.gradebook.database import writing
from autograder.nbgrader.gradebook.edits import ShownMarks, is_nbgraders, log_edits, set_shown
from autograder.nbgrader.gradebook.writing import Rows
from autograder.records.class_records import ClassRecords
from autograder.records.formats import MarkDecision, of_kind
from autograder.records.record import Record

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# nbgrader puts names into its pages and its CSV without escaping them.
_NOT_PLAIN = re.compile(r'^[\s=+@-]+|[<>&",\x00-\x1f]')


class Mirror:
    """Copies grades into the gradebook, gathering them first so that it is locked only briefly."""

    def __init__(self, class_records: ClassRecords) -> None:
        self._class_records = class_records
        self._entries: dict[str, _Entry] = {}

    def add(self, record: Record) -> None:
        """Queue a student's scores and marks."""
        self._entries[record.person.id] = _Entry.of(record)

    def write(self) -> None:
        """Write the queue, and the whole class if the gradebook had lost or changed its shape."""
        class_records, due = self._class_records, self._class_records.policy.due
        with writing(class_records.course) as database:
            outdated = set(log_edits(class_records, database))  # typed while we were at work
            rows = Rows(database, class_records.course, class_records.assignment)
            if rows.have_changed:
                outdated |= class_records.people.keys() - self._entries.keys()
            for student in outdated:
                self.add(class_records.record(student))
            # The dates of an assignment from nbgrader stay, until the course sets its own.
            keeps_dates = class_records.assignment.is_in_notebooks and not due
            if not keeps_dates:
                database.execute(
                    "UPDATE assignment SET duedate = ?1 WHERE id = ?2 AND duedate IS NOT ?1",
                    [_stored_time(due), rows.id],
                )
            # Results come in any order, and nbgrader lists students in the order of their rows.
            for student, entry in sorted(self._entries.items()):
                found = rows.has(student)
                if not (found or entry.belongs):
                    continue
                copy = rows.add(student)
                if found and not entry.belongs and is_nbgraders(class_records, database, copy):
                    continue  # Its marks are taken in once its work has been collected.
                is_new = set_shown(database, copy, entry.shown) or rows.have_changed or not found
                for notebook in rows.notebooks:
                    if is_new:
                        notebook.set_marks(student, entry.shown.marks)
                    notebook.set_scores(student, entry.scores)
                entry.write(database, rows, keeps_dates=keeps_dates)


@dataclass(frozen=True)
class _Entry:
    person: Person
    belongs: bool  # there is work or a mark to show
    shown: ShownMarks
    scores: dict[str, float]
    penalty: float
    submitted_at: datetime | None
    extension: datetime | None  # SQLAlchemy stores a length of time as that long after the epoch

    @classmethod
    def of(cls, record: Record) -> "_Entry":
        grade, due = record.grade, record.policy.due
        extension = None
        if due and record.due and record.due != due:
            extension = _EPOCH + (record.due.astimezone(UTC) - due.astimezone(UTC))
        logged = len(of_kind(record.decisions, MarkDecision))
        scores = {} if grade.score is None else record.automatic
        if grade.score is not None and grade.total is not None:
            scores = shares(grade.total, record.points)
        return cls(
            record.person,
            bool(record.counted or record.total or record.marks),
            ShownMarks(logged, record.version, record.points, record.automatic, grade.marks),
            scores,
            0.0 if grade.score is None else grade.taken_off,
            grade.origin.submitted_at if grade.origin else None,
            extension,
        )

    def write(self, database: sqlite3.Connection, rows: Rows, *, keeps_dates: bool) -> None:
        person = self.person
        times = {"timestamp": self.submitted_at, "extension": self.extension}
        for column in ["timestamp"] if keeps_dates else times:
            database.execute(
                f"""UPDATE submitted_assignment SET {column} = ?1
                WHERE assignment_id = ?2 AND student_id = ?3 AND {column} IS NOT ?1""",
                [_stored_time(times[column]), rows.id, person.id],
            )
        for notebook in rows.notebooks:
            database.execute(
                """UPDATE submitted_notebook SET late_submission_penalty = ?1
                WHERE id = ?2 AND late_submission_penalty IS NOT ?1""",
                [self.penalty * (notebook is rows.notebooks[0]), notebook.copies[person.id]],
            )
        # A name or address that the department has entered stays.
        if person.name:
            database.execute(
                """UPDATE student SET first_name = ?, last_name = ?
                WHERE id = ? AND first_name IS NULL AND last_name IS NULL""",
                [*map(_plain, _first_and_last(person.name)), person.id],
            )
        if person.email:
            database.execute(
                "UPDATE student SET email = ? WHERE id = ? AND email IS NULL",
                [_plain(person.email), person.id],
            )


def _stored_time(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S.%f") if moment else None


def _first_and_last(name: str) -> tuple[str, str]:
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.rpartition(" ")
    return first, last


def _plain(text: str) -> str:
    return _NOT_PLAIN.sub("", _NOT_PLAIN.sub("", text)).strip()

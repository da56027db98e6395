"""nbgrader's gradebook: the home of marks given by hand, and a copy of the automatic scores."""

import re
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.records.case import Case
from autograder.records.gradebook_cells import items_of
from autograder.records.gradebook_database import reading, writing
from autograder.records.gradebook_rows import Rows, find_notebook, stored_marks
from autograder.standing import Mark, Person

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# nbgrader puts names into its pages and its CSV without escaping them.
_NOT_PLAIN = re.compile(r'^[\s=+@-]+|[<>&",\x00-\x1f]')


def read_marks(course: Course, assignment: Assignment) -> dict[str, dict[str, Mark]]:
    """What staff entered, by student and then by exercise or question."""
    with reading(course) as database:
        notebook = database and find_notebook(database, course, assignment.name)
        stored = stored_marks(database, assignment.name, notebook) if database and notebook else {}
    names = {item.score_cell: name for name, item in items_of(assignment).items()}
    return {
        student: current
        for student, marks in stored.items()
        if (current := {name: marks[cell] for cell, name in names.items() if cell in marks})
    }


def write_marks(
    course: Course, assignment: Assignment, student: str, marks: dict[str, Mark]
) -> None:
    """Each mark replaces the item's whole mark, so `Mark()` clears it."""
    with writing(course) as database:
        rows = Rows(database, course, assignment)
        copy = rows.find(student) or rows.add(student)
        for name, mark in marks.items():
            rows.set_mark(copy, name, mark)


class Scores:
    """Automatic scores, gathered first so that the gradebook is locked only while they go in."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._assignment = course, assignment
        self._due = course.policy(assignment.name).due
        self._entries: list[_Entry] = []

    def add(self, case: Case) -> None:
        self._entries.append(_Entry.of(case, self._due))

    def write(self) -> None:
        with writing(self._course) as database:
            rows = Rows(database, self._course, self._assignment)
            database.execute(
                "UPDATE assignment SET duedate = ?1 WHERE id = ?2 AND duedate IS NOT ?1",
                [_stored_time(self._due), rows.id],
            )
            # Results come in any order, and nbgrader lists students in the order of their rows.
            for entry in sorted(self._entries, key=lambda entry: entry.person.id):
                student = entry.person.id
                if copy := rows.find(student) or (entry.handed_in and rows.add(student)):
                    rows.set_scores(copy, entry.scores)
                    entry.write(database, rows.id, copy)


@dataclass(frozen=True)
class _Entry:
    person: Person
    handed_in: bool
    scores: dict[str, float]
    penalty: float
    submitted_at: datetime | None
    extension: datetime | None  # SQLAlchemy stores a length of time as that long after the epoch

    @classmethod
    def of(cls, case: Case, due: datetime | None) -> "_Entry":
        standing = case.standing
        extension = None
        if due and case.due and case.due != due:
            extension = _EPOCH + (case.due.astimezone(UTC) - due.astimezone(UTC))
        return cls(
            case.person,
            standing.origin is not None,
            {name: result.score for name, result in standing.results.items()},
            standing.penalty,
            standing.origin.submitted_at if standing.origin else None,
            extension,
        )

    def write(self, database: sqlite3.Connection, assignment: str, copy: str) -> None:
        person = self.person
        database.execute(
            """UPDATE submitted_assignment SET timestamp = ?1, extension = ?2
            WHERE assignment_id = ?3 AND student_id = ?4
            AND (timestamp IS NOT ?1 OR extension IS NOT ?2)""",
            [_stored_time(self.submitted_at), _stored_time(self.extension), assignment, person.id],
        )
        database.execute(
            """UPDATE submitted_notebook SET late_submission_penalty = ?1
            WHERE id = ?2 AND late_submission_penalty IS NOT ?1""",
            [self.penalty, copy],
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

"""Reads what nbgrader recorded about an assignment before it was imported."""

import sqlite3
from collections.abc import Mapping
from datetime import UTC, datetime

from autograder.model.assignment import Assignment
from autograder.nbgrader.gradebook.cells import GradebookItem
from autograder.records.arrivals import contents_digest
from autograder.records.class_records import ClassRecords
from autograder.records.formats import Version

_OF_ASSIGNMENT = """FROM submitted_assignment AS submission
    JOIN assignment ON assignment.id = submission.assignment_id"""


def version_marked(
    class_records: ClassRecords, database: sqlite3.Connection, student: str
) -> Version | None:
    """Name the work that nbgrader's marks are for, by its time. Give None until any is collected.

    If no submission has that time, the marks are for no known work, which holds the grade.
    """
    submissions = class_records.store.submissions(student)
    if not submissions:
        return None
    query = f"SELECT timestamp {_OF_ASSIGNMENT} WHERE name = ? AND student_id = ?"
    (stamp,) = database.execute(query, [class_records.assignment.name, student]).fetchone()
    moment = datetime.fromisoformat(stamp).replace(tzinfo=UTC) if stamp else None
    marked = next((each for each in submissions if each.origin.submitted_at == moment), None)
    return Version(contents_digest(marked), student) if marked else Version()


def left_unanswered(
    database: sqlite3.Connection,
    assignment: Assignment,
    items: Mapping[str, GradebookItem],
    copies: Mapping[str, Mapping[str, str]],
    student: str,
) -> dict[str, str]:
    """Give the row of each question to which nbgrader itself gave 0, for having no response."""
    query = """SELECT grade.id FROM grade JOIN base_cell AS cell ON cell.id = grade.cell_id
        WHERE grade.notebook_id = ? AND cell.name = ? AND auto_score = 0 AND manual_score IS NULL"""
    found = {}
    for item in (items[name] for name in assignment.questions):
        copy = copies.get(item.notebook, {}).get(student)
        for (row,) in database.execute(query, [copy, item.score_cell]):
            found[item.name] = row
    return found


def dates_to_carry_over(database: sqlite3.Connection, name: str) -> list[str]:
    """Describe the due date, extensions and late penalties that nbgrader has for an assignment."""
    due = database.execute("SELECT duedate FROM assignment WHERE name = ?", [name]).fetchone()
    found = [f"a due date ({due[0][:16]} UTC)"] if due and due[0] else []
    late = "JOIN submitted_notebook AS copy ON copy.assignment_id = submission.id"
    for what, join, column in (
        ("extensions", "", "extension"),
        ("late penalties", late, "late_submission_penalty"),
    ):
        query = f"SELECT DISTINCT student_id {_OF_ASSIGNMENT} {join} WHERE name = ? AND {column}"
        if students := [student for (student,) in database.execute(query, [name])]:
            found.append(f"{what} ({', '.join(sorted(students))})")
    return found

"""The class's scores as plain CSV."""

import csv
import io
from collections.abc import Iterable

from autograder.base.wording import counted, number
from autograder.model.assignment import Assignment
from autograder.model.grade import Grade, Status
from autograder.model.term import Term


def final_score(grade: Grade) -> float | None:
    """Give the score to export, or None if it is held, missing or waiting for a mark."""
    return None if grade.pending else grade.score


def why_no_score(grade: Grade) -> str:
    """Say why a grade has no final score. The text is empty if it has one."""
    if grade.status is Status.GRADED:
        return f"waiting for a mark: {', '.join(grade.pending)}" if grade.pending else ""
    return f"held: {grade.reason}" if grade.status is Status.HELD else grade.status.value


def plain_csv(assignment: Assignment, grades: Iterable[Grade]) -> str:
    """Write the grades as CSV, with a row for each student and a column for each scored item."""
    items = [*assignment.exercises, *(q.name for q in assignment.questions.values() if q.points)]
    output = io.StringIO()
    writer = csv.writer(output)
    first = ["student", "name", "email", "status", "score", "max_score"]
    last = ["late_penalty", "note"]
    writer.writerow([*first, *(f"{i} points" if i in first + last else i for i in items), *last])
    for grade in grades:
        person, graded = grade.person, grade.status is Status.GRADED
        numbers = [final_score(grade), assignment.max_score]
        numbers += [grade.points(item) if graded else None for item in items]
        numbers += [grade.penalty if graded else None]
        note = why_no_score(grade) or _what_was_taken_off(grade)
        texts = map(as_text, (person.id, person.name, person.email, grade.status))
        writer.writerow([*texts, *map(_as_number, numbers), as_text(note)])
    return output.getvalue()


def term_csv(term: Term) -> str:
    """Write the term as CSV: each student's percentage on each assignment, and their total."""
    output = io.StringIO()
    writer = csv.writer(output)
    names = (place.name for place in term.assignments)
    headings = (f"{name} percent" if name in ("student", "total") else name for name in names)
    writer.writerow(["student", *map(as_text, headings), "total"])
    for row in term.rows:
        percents = [*(entry.percent for entry in row.entries.values()), row.total]
        writer.writerow([as_text(row.person.id), *(_as_number(p, places=2) for p in percents)])
    return output.getvalue()


def _what_was_taken_off(grade: Grade) -> str:
    sentences = [grade.lateness.says] if grade.lateness else []
    if grade.deduction:
        sentences += [f"{counted(grade.deduction, 'point')} deducted.", grade.deduction_comment]
    return " ".join(sentences).strip()


def _as_number(value: float | None, places: int = 4) -> str:
    return "" if value is None else number(value, places)


def as_text(cell: str) -> str:
    """Put a `'` before a cell that a spreadsheet would run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell

"""The class's scores as plain CSV."""

import csv
import io
from collections.abc import Iterable

from autograder.base.wording import number
from autograder.model.assignment import Assignment
from autograder.model.grade import Grade, Status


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
        note = why_no_score(grade) or (grade.lateness.says if grade.lateness else "")
        texts = map(as_text, (person.id, person.name, person.email, grade.status))
        writer.writerow([*texts, *map(_as_number, numbers), as_text(note)])
    return output.getvalue()


def _as_number(value: float | None) -> str:
    return "" if value is None else number(value, places=4)


def as_text(cell: str) -> str:
    """Put a `'` before a cell that a spreadsheet would run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell

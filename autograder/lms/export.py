"""The class's scores as plain CSV."""

import csv
import io
from collections.abc import Iterable

from autograder.base.wording import number
from autograder.model.assignment import Assignment
from autograder.model.grade import Standing, Status


def final_score(standing: Standing) -> float | None:
    return None if standing.pending else standing.score


def why_no_score(standing: Standing) -> str:
    if standing.status is Status.GRADED:
        return f"waiting for a mark: {', '.join(standing.pending)}" if standing.pending else ""
    return f"held: {standing.reason}" if standing.status is Status.HELD else "missing"


def plain_csv(assignment: Assignment, standings: Iterable[Standing]) -> str:
    items = [*assignment.exercises, *(q.name for q in assignment.questions.values() if q.points)]
    output = io.StringIO()
    writer = csv.writer(output)
    first, last = (
        ["student", "name", "email", "status", "score", "max_score"],
        ["late_penalty", "note"],
    )
    writer.writerow([*first, *(f"{i} points" if i in first + last else i for i in items), *last])
    for standing in standings:
        person, graded = standing.person, standing.status is Status.GRADED
        numbers = [final_score(standing), assignment.max_score]
        numbers += [standing.points(item) if graded else None for item in items]
        numbers += [standing.penalty if graded else None]
        note = why_no_score(standing) or (standing.lateness.says if standing.lateness else "")
        texts = map(as_text, (person.id, person.name, person.email, standing.status))
        writer.writerow([*texts, *map(_as_number, numbers), as_text(note)])
    return output.getvalue()


def _as_number(value: float | None) -> str:
    return "" if value is None else number(value, places=4)


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell

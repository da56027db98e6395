"""Finds and reads one assignment's rows in the gradebook. No other assignment's are touched."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.model.assignment import Assignment
from autograder.model.grade import Mark
from autograder.nbgrader.gradebook.cells import ANSWER, SETUP, GradebookItem
from autograder.nbgrader.gradebook.layout import notebook_names

ENTRIES = """FROM base_cell AS cell
    JOIN {table} AS entry ON entry.cell_id = cell.id
    JOIN submitted_notebook AS copy ON copy.id = entry.notebook_id
    JOIN submitted_assignment AS submission ON submission.id = copy.assignment_id
    WHERE cell.notebook_id = ?"""


def find_notebooks(
    database: sqlite3.Connection, course: Course, name: str, adopted: Iterable[str] = ()
) -> dict[str, str]:
    """Give the ids of the assignment's notebooks so far, by name.

    An assignment that nbgrader defined is refused, unless it has a notebook that is `adopted`.
    """
    found = database.execute(
        """SELECT notebook.name, notebook.id, source_cell.id FROM assignment
        JOIN notebook ON notebook.assignment_id = assignment.id
        LEFT JOIN source_cell ON source_cell.notebook_id = notebook.id AND source_cell.name = ?
        WHERE assignment.name = ?""",
        [SETUP, name],
    ).fetchall()
    ids = {str(notebook): str(key) for notebook, key, _ in found}
    if not all(setup for *_, setup in found) and ids.keys().isdisjoint(adopted):
        raise GraderError(
            f"{course.root / 'gradebook.db'} already has an nbgrader assignment called {name}, "
            "which gradekit leaves as it is. Give one of the two another name."
        )
    return ids


def notebooks_of(
    database: sqlite3.Connection, course: Course, assignment: Assignment
) -> dict[str, str]:
    """Give the ids of those of an assignment's present notebooks that the gradebook has."""
    names = notebook_names(assignment)
    found = find_notebooks(database, course, assignment.name, names * assignment.is_in_notebooks)
    return {name: found[name] for name in names if name in found}


def copies(database: sqlite3.Connection, notebook: str) -> dict[str, str]:
    """Give the id of each student's copy of the notebook."""
    query = """SELECT student_id, copy.id FROM submitted_notebook AS copy
        JOIN submitted_assignment AS submission ON submission.id = copy.assignment_id
        WHERE copy.notebook_id = ?"""
    return dict(database.execute(query, [notebook]))


def has_boxes(database: sqlite3.Connection, copy: str, item: GradebookItem) -> bool:
    """Say whether an item's rows are there. Deleting them is not a way to clear a mark."""
    query = """SELECT 1 FROM {} AS entry JOIN base_cell AS cell ON cell.id = entry.cell_id
        WHERE entry.notebook_id = ? AND cell.name = ?"""
    boxes = {"grade": item.score_cell, "comment": item.answer_cell}
    return all(database.execute(query.format(t), [copy, c]).fetchone() for t, c in boxes.items())


def stored_marks(
    database: sqlite3.Connection, notebook: str, items: Iterable[GradebookItem] = ()
) -> dict[str, dict[str, Mark]]:
    """Read what is in the boxes, by student and then by the name of an item's score cell."""
    marks: dict[str, dict[str, Mark]] = defaultdict(dict)
    scored_in = {answer: item.score_cell for item in items for answer in item.own_answers}
    for student, cell, score, extra in database.execute(
        f"""SELECT student_id, cell.name, manual_score, extra_credit
        {ENTRIES.format(table="grade")} AND (manual_score IS NOT NULL OR extra_credit != 0)""",
        [notebook],
    ):
        marks[student][cell] = Mark(score, extra or 0)
    for student, answer, text in database.execute(
        f"""SELECT student_id, cell.name, manual_comment
        {ENTRIES.format(table="comment")} AND manual_comment != '' ORDER BY cell.name""",
        [notebook],
    ):
        if text.strip():
            cell = scored_in.get(answer) or answer.removesuffix(ANSWER)
            mark = marks[student].get(cell, Mark())
            marks[student][cell] = replace(
                mark, comment=f"{mark.comment}\n\n{text.strip()}".strip()
            )
    return marks

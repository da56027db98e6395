"""One assignment's rows in the gradebook. No other assignment's are touched."""

import sqlite3
from collections import defaultdict
from dataclasses import replace

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.model.assignment import Assignment
from autograder.model.grade import Mark
from autograder.nbgrader.gradebook.cells import ANSWER, SETUP, GradebookItem, items_of
from autograder.nbgrader.gradebook.database import row_id

_ENTRIES = """FROM base_cell AS cell
    JOIN {table} AS entry ON entry.cell_id = cell.id
    JOIN submitted_notebook AS copy ON copy.id = entry.notebook_id
    JOIN submitted_assignment AS submission ON submission.id = copy.assignment_id
    WHERE cell.notebook_id = ?"""


def find_notebook(database: sqlite3.Connection, course: Course, name: str) -> str | None:
    """Give the id of the assignment's notebook, or None if gradekit has yet to define it."""
    found = database.execute(
        """SELECT notebook.id, source_cell.id FROM assignment
        JOIN notebook ON notebook.assignment_id = assignment.id
        LEFT JOIN source_cell ON source_cell.notebook_id = notebook.id AND source_cell.name = ?
        WHERE assignment.name = ?""",
        [SETUP, name],
    ).fetchall()
    if not all(setup for _, setup in found):
        raise GraderError(
            f"{course.root / 'gradebook.db'} already has an nbgrader assignment called {name}, "
            "which gradekit leaves as it is. Give one of the two another name."
        )
    return str(found[0][0]) if found else None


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


def stored_marks(database: sqlite3.Connection, notebook: str) -> dict[str, dict[str, Mark]]:
    """Read what is in the boxes, by student and then by the name of an item's score cell."""
    marks: dict[str, dict[str, Mark]] = defaultdict(dict)
    for student, cell, score, extra in database.execute(
        f"""SELECT student_id, cell.name, manual_score, extra_credit
        {_ENTRIES.format(table="grade")} AND (manual_score IS NOT NULL OR extra_credit != 0)""",
        [notebook],
    ):
        marks[student][cell] = Mark(score, extra or 0)
    for student, cell, text in database.execute(
        f"""SELECT student_id, cell.name, manual_comment
        {_ENTRIES.format(table="comment")} AND manual_comment != ''""",
        [notebook],
    ):
        if text.strip():
            cell = cell.removesuffix(ANSWER)
            marks[student][cell] = replace(marks[student].get(cell, Mark()), comment=text.strip())
    return marks


class Rows:
    """One assignment's rows. Making this brings its cells into line with the manifest."""

    def __init__(
        self, database: sqlite3.Connection, course: Course, assignment: Assignment
    ) -> None:
        self._database, self._name = database, assignment.name
        self._items = items_of(assignment)
        self._notebook = find_notebook(database, course, self._name) or self._add_notebook()
        self.id = self._one("SELECT assignment_id FROM notebook WHERE id = ?", self._notebook)
        self.copies = copies(database, self._notebook)  # as they were before any `add`
        self._cells = self._stored_cells()
        is_whole = self._cells.keys() == self._wanted_cells() and self._has_every_entry()
        if not is_whole:
            self._redefine()
        repriced = database.executemany(
            "UPDATE grade_cells SET max_score = ?1 WHERE id = ?2 AND max_score != ?1",
            [(item.points, self._score_cell(item)) for item in self._items.values()],
        )
        self.have_changed = not is_whole or repriced.rowcount > 0

    def add(self, student: str) -> str:
        """Add a student's copy of the notebook, and give its id."""
        run, copy = self._database.execute, row_id("copy", self._name, student)
        run("INSERT OR IGNORE INTO student (id) VALUES (?)", [student])
        run(
            "INSERT OR IGNORE INTO submitted_assignment VALUES (?, ?, ?, NULL, NULL)",
            [row_id("submission", self._name, student), self.id, student],
        )
        run(
            """INSERT INTO submitted_notebook SELECT ?, id, ?, 0, NULL FROM submitted_assignment
            WHERE assignment_id = ? AND student_id = ?""",
            [copy, self._notebook, self.id, student],
        )
        self._add_entries(copy)
        return copy

    def set_scores(self, copy: str, scores: dict[str, float]) -> None:
        """Write a copy's automatic scores, and which items still need a score by hand."""
        self._database.executemany(
            """UPDATE grade
            SET auto_score = ?1, needs_manual_grade = (?2 AND manual_score IS NULL)
            WHERE cell_id = ?3 AND notebook_id = ?4
            AND (auto_score IS NOT ?1 OR needs_manual_grade != (?2 AND manual_score IS NULL))""",
            [
                (scores.get(name), name not in scores and i.points > 0, self._score_cell(i), copy)
                for name, i in self._items.items()
            ],
        )

    def set_mark(self, copy: str, name: str, mark: Mark) -> None:
        """Fill in an item's boxes. Call `set_scores` after it, to say what is still unmarked."""
        item = self._items[name]
        self._database.execute(
            """UPDATE grade SET manual_score = ?, extra_credit = ?
            WHERE cell_id = ? AND notebook_id = ?""",
            [mark.score, mark.extra_credit or None, self._score_cell(item), copy],
        )
        self._database.execute(
            "UPDATE comment SET manual_comment = ? WHERE cell_id = ? AND notebook_id = ?",
            [mark.comment or None, self._answer_cell(item), copy],
        )

    def _one(self, query: str, *values: str) -> str:
        row = self._database.execute(query, values).fetchone()
        return str(row[0]) if row else ""

    def _score_cell(self, item: GradebookItem) -> str:
        return self._cells["GradeCell", item.score_cell]

    def _answer_cell(self, item: GradebookItem) -> str:
        return self._cells["SolutionCell", item.answer_cell]

    def _stored_cells(self) -> dict[tuple[str, str], str]:
        query = "SELECT type, name, id FROM base_cell WHERE notebook_id = ?"
        found = self._database.execute(query, [self._notebook])
        return {(kind, name): cell for kind, name, cell in found}

    def _wanted_cells(self) -> set[tuple[str, str]]:
        items = self._items.values()
        scored = {("GradeCell", item.score_cell) for item in items}
        return scored | {("SolutionCell", item.answer_cell) for item in items}

    def _add_notebook(self) -> str:
        run, name, notebook = self._database.execute, self._name, row_id("notebook", self._name)
        course = self._one("SELECT id FROM course WHERE id != ''") or "default_course"
        run("INSERT OR IGNORE INTO course VALUES (?)", [course])
        run("INSERT OR IGNORE INTO assignment VALUES (?, ?, NULL, ?)", [row_id(name), name, course])
        run(
            "INSERT INTO notebook SELECT ?, name, id, '{}' FROM assignment WHERE name = ?",
            [notebook, name],
        )
        run(
            "INSERT OR REPLACE INTO source_cell VALUES (?, ?, 'code', 1, '', '', ?)",
            [row_id(SETUP, name), SETUP, notebook],
        )
        return notebook

    def _add_entries(self, copy: str) -> None:
        """Add a copy's missing boxes. Their ids begin alike, so that they lie together on disk."""
        items, many = self._items.values(), self._database.executemany
        scored = [(self._score_cell(item), item.points > 0) for item in items]
        many(
            "INSERT OR IGNORE INTO grade VALUES (?, ?, ?, NULL, NULL, NULL, ?)",
            [(copy[:16] + cell[:16], copy, cell, pending) for cell, pending in scored],
        )
        many(
            "INSERT OR IGNORE INTO comment VALUES (?, ?, ?, NULL, NULL)",
            [(copy[:16] + cell[:16], copy, cell) for cell in map(self._answer_cell, items)],
        )

    def _has_every_entry(self) -> bool:
        wanted = len(self._items) * len(self.copies)
        queries = (f"SELECT count(*) {_ENTRIES.format(table=t)}" for t in ("grade", "comment"))
        return wanted > 0 and all(int(self._one(q, self._notebook)) == wanted for q in queries)

    def _redefine(self) -> None:
        for key in self._cells.keys() - self._wanted_cells():
            for table in ("grade", "comment"):
                self._database.execute(f"DELETE FROM {table} WHERE cell_id = ?", [self._cells[key]])
            for table in ("grade_cells", "solution_cells", "task_cells", "base_cell"):
                self._database.execute(f"DELETE FROM {table} WHERE id = ?", [self._cells[key]])
        for item in self._items.values():
            self._define(item)
        for copy in self.copies.values():
            self._add_entries(copy)

    def _define(self, item: GradebookItem) -> None:
        run = self._database.execute
        for kind, name in (("GradeCell", item.score_cell), ("SolutionCell", item.answer_cell)):
            cell = self._cells.setdefault((kind, name), row_id(kind, self._name, name))
            row = [cell, name, self._notebook, kind]
            run("INSERT OR IGNORE INTO base_cell VALUES (?, ?, ?, ?)", row)
        run("INSERT OR IGNORE INTO solution_cells VALUES (?)", [self._answer_cell(item)])
        run(
            "INSERT OR REPLACE INTO grade_cells VALUES (?, ?, ?)",
            [self._score_cell(item), item.points, "code" if item.is_code else "markdown"],
        )

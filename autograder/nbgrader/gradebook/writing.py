"""Writes one assignment's rows in the gradebook. No other assignment's are touched."""

import sqlite3

from autograder.course.directory import Course
from autograder.model.assignment import Assignment
from autograder.model.grade import Mark
from autograder.nbgrader.gradebook.cells import SETUP, GradebookItem
from autograder.nbgrader.gradebook.database import row_id
from autograder.nbgrader.gradebook.layout import layout_of, notebook_names
from autograder.nbgrader.gradebook.rows import ENTRIES, copies, notebooks_of

_SCORED = ("grade_cells", "task_cells")
_CellKey = tuple[str, str]  # its type and its name


class Rows:
    """One assignment's rows. Making this brings its cells into line with the manifest."""

    def __init__(
        self, database: sqlite3.Connection, course: Course, assignment: Assignment
    ) -> None:
        self._database, self._name = database, assignment.name
        items, known = layout_of(course, assignment), notebooks_of(database, course, assignment)
        self.notebooks = [
            NotebookRows(
                database,
                assignment,
                name,
                known.get(name) or self._add_notebook(name),
                {key: item for key, item in items.items() if item.notebook == name},
            )
            for name in notebook_names(assignment)
        ]
        self.id = self._one("SELECT id FROM assignment WHERE name = ?", self._name)
        self.have_changed = any(notebook.has_changed for notebook in self.notebooks)

    def has(self, student: str) -> bool:
        """Say whether the student has a copy of any notebook."""
        return any(student in notebook.copies for notebook in self.notebooks)

    def add(self, student: str) -> str:
        """Add a student's missing copies. Give the id of the first, which stands for them all."""
        lacking = [notebook for notebook in self.notebooks if student not in notebook.copies]
        if lacking:
            self._database.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", [student])
            self._database.execute(
                "INSERT OR IGNORE INTO submitted_assignment VALUES (?, ?, ?, NULL, NULL)",
                [row_id("submission", self._name, student), self.id, student],
            )
        for notebook in lacking:
            notebook.add(student, self.id)
        return self.notebooks[0].copies[student]

    def _one(self, query: str, *values: str) -> str:
        row = self._database.execute(query, values).fetchone()
        return str(row[0]) if row else ""

    def _add_notebook(self, title: str) -> str:
        run, name = self._database.execute, self._name
        path = (name,) if title == name else (name, title)
        course = self._one("SELECT id FROM course WHERE id != ''") or "default_course"
        run("INSERT OR IGNORE INTO course VALUES (?)", [course])
        run("INSERT OR IGNORE INTO assignment VALUES (?, ?, NULL, ?)", [row_id(name), name, course])
        run(
            "INSERT INTO notebook SELECT ?, ?, id, '{}' FROM assignment WHERE name = ?",
            [row_id("notebook", *path), title, name],
        )
        run(
            "INSERT OR REPLACE INTO source_cell VALUES (?, ?, 'code', 1, '', '', ?)",
            [row_id(SETUP, *path), SETUP, row_id("notebook", *path)],
        )
        return row_id("notebook", *path)


class NotebookRows:
    """The cells of one notebook, and each student's boxes for them."""

    def __init__(
        self,
        database: sqlite3.Connection,
        assignment: Assignment,
        name: str,
        notebook: str,
        items: dict[str, GradebookItem],
    ) -> None:
        self._database, self._notebook, self._items = database, notebook, items
        self._path = (name,) if name == assignment.name else (assignment.name, name)
        self.copies = copies(database, notebook)
        query = "SELECT type, name, id FROM base_cell WHERE notebook_id = ?"
        self._cells = {(kind, cell): key for kind, cell, key in database.execute(query, [notebook])}
        wanted = {key for item in items.values() for key in _keys(item)}
        spare = [self._cells[key] for key in self._cells.keys() - wanted]
        if assignment.is_in_notebooks:
            self._silence(spare)
        else:
            self._remove(spare)
        is_whole = self._cells.keys() >= wanted and self._has_every_entry()
        if not is_whole:
            self._define()
        repriced = 0
        for item in items.values():
            query = f"UPDATE {_table(item)} SET max_score = ?1 WHERE id = ?2 AND max_score != ?1"
            repriced += database.execute(query, [item.points, self._score_cell(item)]).rowcount
        has_lost_cells = bool(spare) and not assignment.is_in_notebooks
        self.has_changed = not is_whole or repriced > 0 or has_lost_cells

    def add(self, student: str, assignment: str) -> None:
        """Add a student's copy of the notebook."""
        copy = self.copies[student] = row_id("copy", *self._path, student)
        self._database.execute(
            """INSERT INTO submitted_notebook SELECT ?, id, ?, 0, NULL FROM submitted_assignment
            WHERE assignment_id = ? AND student_id = ?""",
            [copy, self._notebook, assignment, student],
        )
        self._add_entries(copy)

    def set_scores(self, student: str, scores: dict[str, float]) -> None:
        """Write a student's automatic scores, and which items still need a score by hand."""
        copy = self.copies[student]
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

    def set_marks(self, student: str, marks: dict[str, Mark]) -> None:
        """Fill in a student's boxes. Call `set_scores` after it, to say what is still unmarked."""
        run, copy = self._database.execute, self.copies[student]
        for name, item in self._items.items():
            mark = marks.get(name, Mark())
            run(
                """UPDATE grade SET manual_score = ?, extra_credit = ?
                WHERE cell_id = ? AND notebook_id = ?""",
                [mark.score, mark.extra_credit or None, self._score_cell(item), copy],
            )
            others = (self._cells.get(("SolutionCell", cell)) for cell in item.own_answers[:-1])
            comments = {**dict.fromkeys(others), self._answer_cell(item): mark.comment or None}
            for cell, comment in comments.items():
                query = (
                    "UPDATE comment SET manual_comment = ? WHERE cell_id = ? AND notebook_id = ?"
                )
                run(query, [comment, cell, copy])

    def _score_cell(self, item: GradebookItem) -> str:
        return str(self._cells[_keys(item)[0]])

    def _answer_cell(self, item: GradebookItem) -> str:
        return str(self._cells[_keys(item)[1]])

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
        for table, cell_of in (("grade", self._score_cell), ("comment", self._answer_cell)):
            query = f"SELECT cell.id, count(*) {ENTRIES.format(table=table)} GROUP BY cell.id"
            counts = dict(self._database.execute(query, [self._notebook]))
            if any(counts.get(cell_of(i), 0) != len(self.copies) for i in self._items.values()):
                return False
        return bool(self.copies)

    def _remove(self, cells: list[str]) -> None:
        for cell in cells:
            for table in ("grade", "comment"):
                self._database.execute(f"DELETE FROM {table} WHERE cell_id = ?", [cell])
            for table in ("grade_cells", "solution_cells", "task_cells", "base_cell"):
                self._database.execute(f"DELETE FROM {table} WHERE id = ?", [cell])

    def _silence(self, cells: list[str]) -> None:
        """Stop cells of nbgrader's from earning points, and keep whatever was typed for them."""
        run = self._database.execute
        for cell in cells:
            queries = (
                f"UPDATE {table} SET max_score = 0 WHERE id = ? AND max_score" for table in _SCORED
            )
            if sum(run(query, [cell]).rowcount for query in queries):
                run(
                    "UPDATE grade SET auto_score = 0, needs_manual_grade = 0 WHERE cell_id = ?",
                    [cell],
                )

    def _define(self) -> None:
        run = self._database.execute
        for item in self._items.values():
            for kind, name in _keys(item):
                cell = self._cells.setdefault((kind, name), row_id(kind, *self._path, name))
                row = [cell, name, self._notebook, kind]
                run("INSERT OR IGNORE INTO base_cell VALUES (?, ?, ?, ?)", row)
            if not item.is_task:
                run("INSERT OR IGNORE INTO solution_cells VALUES (?)", [self._answer_cell(item)])
            run(
                f"INSERT OR REPLACE INTO {_table(item)} VALUES (?, ?, ?)",
                [self._score_cell(item), item.points, "code" if item.is_code else "markdown"],
            )
        for copy in self.copies.values():
            self._add_entries(copy)


def _keys(item: GradebookItem) -> tuple[_CellKey, _CellKey]:
    """Give the cells that take an item's score and its comment."""
    if item.is_task:
        return ("TaskCell", item.score_cell), ("TaskCell", item.score_cell)
    return ("GradeCell", item.score_cell), ("SolutionCell", item.answer_cell)


def _table(item: GradebookItem) -> str:
    return _SCORED[item.is_task]

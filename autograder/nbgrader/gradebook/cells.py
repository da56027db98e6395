"""An assignment as nbgrader sees it: one notebook, with a score and a comment for each item."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.model.assignment import Assignment

Cell = dict[str, Any]
Notebook = dict[str, Any]

SETUP = "gradekit-setup"  # the first code cell. In the gradebook, it marks an assignment as ours
ANSWER = "-answer"  # no item's name has a hyphen


@dataclass(frozen=True)
class GradebookItem:
    """An exercise or question as cells: an answer and a check, or one Markdown cell."""

    name: str
    points: float
    is_code: bool
    notebook: str = ""  # its name in the gradebook
    # These are for an imported notebook, which has cells of its own.
    own_cell: str = ""
    own_answers: tuple[str, ...] = ()  # the last takes the comment, and nbgrader's may be in any
    is_task: bool = False

    @cached_property
    def score_cell(self) -> str:
        """The cell that takes the score."""
        return self.own_cell or cell_name(self.name)

    @cached_property
    def answer_cell(self) -> str:
        """The cell that takes the comment."""
        return self.own_answers[-1] if self.own_answers else self.score_cell + ANSWER * self.is_code

    def answer_metadata(self) -> dict[str, Any]:
        """Give the metadata of the cell that holds the student's answer."""
        points = self.points if self.answer_cell == self.score_cell else None
        return cell_metadata(self.answer_cell, solution=True, points=points)

    def check_metadata(self) -> dict[str, Any]:
        """Give the metadata of the cell that holds an exercise's score."""
        return cell_metadata(self.score_cell, points=self.points)


def cell_name(item: str) -> str:
    """Spell an item's name in ASCII, as nbgrader's ids must be."""
    return re.sub(r"[^\x00-\x7f]", lambda char: f"-u{ord(char[0]):x}", item)


def items_of(assignment: Assignment) -> dict[str, GradebookItem]:
    """Give the exercises and then the questions, by name."""
    items = assignment.items.values()
    exercises, notebook = assignment.exercises, assignment.name
    return {i.name: GradebookItem(i.name, i.points, i.name in exercises, notebook) for i in items}


def shares(total: float, points: dict[str, float]) -> dict[str, float]:
    """Share a total among the items by their points, since the gradebook can only add up."""
    found, whole, so_far, given = {}, sum(points.values()), 0.0, 0.0
    for item, worth in points.items():
        if worth:
            so_far += worth
            found[item] = round(total * so_far / whole - given, 4)
            given += found[item]
    return found


def cell_metadata(
    name: str, *, solution: bool = False, points: float | None = None
) -> dict[str, Any]:
    """Give nbgrader's metadata for a cell. One with `points` takes a score."""
    fields = {"schema_version": 3, "grade_id": name, "solution": solution, "locked": not solution}
    scoring = {"grade": False} if points is None else {"grade": True, "points": points}
    return {"nbgrader": fields | scoring}


def markdown_cell(source: str, metadata: dict[str, Any] | None = None) -> Cell:
    """Make a Markdown cell."""
    return {"cell_type": "markdown", "metadata": metadata or {}, "source": source}


def code_cell(source: str, metadata: dict[str, Any] | None = None) -> Cell:
    """Make a code cell that has not been run."""
    cell = {"cell_type": "code", "metadata": metadata or {}, "source": source}
    return cell | {"execution_count": None, "outputs": []}

"""Says which notebook and cells of the gradebook hold each exercise and question."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.course.directory import Course
from autograder.course.suite_files import starter_files
from autograder.model.assignment import Assignment
from autograder.nbgrader.gradebook.cells import GradebookItem, items_of


def layout_of(course: Course, assignment: Assignment) -> dict[str, GradebookItem]:
    """Give the items by name. An imported notebook keeps the cells that nbgrader gave it."""
    items = items_of(assignment)
    if not assignment.is_in_notebooks:
        return items
    first = notebook_names(assignment)[0]
    items = {name: replace(item, notebook=first) for name, item in items.items()}
    return items | {
        item.name: item for item in _in_cells(assignment, items, starter_files(course, assignment))
    }


def notebook_names(assignment: Assignment) -> list[str]:
    """List the names that the assignment's notebooks have in the gradebook."""
    if not assignment.is_in_notebooks:
        return [assignment.name]
    return [PurePosixPath(path).stem for path in assignment.handed_in]


def _in_cells(
    assignment: Assignment, items: dict[str, GradebookItem], starter: Mapping[str, str]
) -> Iterator[GradebookItem]:
    from autograder.intake.notebooks.release import item_name, released_cells

    # An exercise that the manifest has put together takes the cell of its first test.
    owners = {e.tests[0].id.partition("/")[0]: e.name for e in assignment.exercises.values()}
    owners |= {name: name for name in assignment.questions}
    for path, text in starter.items():
        answers: list[str] = []
        for cell in released_cells(text):
            is_task = bool(cell.grading.get("task"))
            if not (is_task or cell.grading.get("grade")):
                answers += [cell.grade_id] * cell.is_answer
                continue
            name = owners.get(item_name(path, cell.grade_id, owners))
            if name in assignment.questions:
                own: tuple[str, ...] = (cell.grade_id,)
            elif name:
                own, answers = tuple(answers), []
            else:
                continue
            notebook = PurePosixPath(path).stem
            yield GradebookItem(
                name, items[name].points, cell.is_code, notebook, cell.grade_id, own, is_task
            )

"""A notebook as students were given it, and the names of the exercises and questions in it."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from pathlib import PurePosixPath

from autograder.intake.notebooks.alignment import Aligned
from autograder.intake.notebooks.saved import SavedCell, saved_cells

FURTHER_CELL = "--"  # `q3--2` is the second cell of the answer to `q3`
# In a notebook that Otter itself released, these follow the last answer.
_OTTERS_OWN = re.compile(r"<!-- END QUESTION -->|^grader\.export\(", re.MULTILINE)
_HEADING = re.compile(r"\s*(?:[-*_]{3,}\s*)?#+ ")


@lru_cache(maxsize=64)
def released_cells(text: str) -> list[SavedCell]:
    """Read the cells of a released notebook."""
    return saved_cells(text.encode())


def qualified_name(notebook: str, grade_id: str) -> str:
    """Give the name of a cell whose id another of the assignment's notebooks has too."""
    stem = re.sub(r"[^\w-]+", "_", PurePosixPath(notebook).stem, flags=re.ASCII)
    return f"{stem}-{grade_id}"


def item_name(notebook: str, grade_id: str, names: Container[str]) -> str:
    """Give the name of a cell's test or question, among the `names` that the assignment has."""
    qualified = qualified_name(notebook, grade_id)
    return qualified if qualified in names else grade_id


def answer_spans(
    notebook: str, cells: Iterable[Aligned], questions: Container[str]
) -> dict[str, list[Aligned]]:
    """Give the cells in which each question may be answered.

    They are its own and any added after them. A task has no cell for its answer, so it takes all
    up to the next heading or graded cell.
    """
    spans: dict[str, list[Aligned]] = {}
    current, is_task = "", False
    for pair in cells:
        released = pair.released
        if released and (name := _question_of(notebook, released, questions)):
            current, is_task = name, not released.is_answer
            spans.setdefault(current, [])
            if is_task:
                continue
        elif released and pair.theirs:
            is_heading = not released.is_code and _HEADING.match(released.text)
            if not is_task or released.grading.get("grade") or is_heading:
                current = ""
        elif pair.theirs and _OTTERS_OWN.search(pair.theirs.text):
            current = ""
        if current and pair.theirs:
            spans[current].append(pair)
    return spans


def _question_of(notebook: str, cell: SavedCell, questions: Container[str]) -> str:
    ids = (cell.grade_id, cell.grade_id.rpartition(FURTHER_CELL)[0])
    names = (item_name(notebook, grade_id, questions) for grade_id in ids)
    return next((name for name in names if name in questions), "")

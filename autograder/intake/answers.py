"""Finds a student's written answers: in a notebook's cells, or in strings in a module."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from autograder.base.names import storable
from autograder.intake.entries import Unreadable
from autograder.intake.kinds import SOURCES, kind_of
from autograder.intake.text import is_notebook, notebook_cells, read_text
from autograder.model.assignment import UNANSWERED, Assignment
from autograder.model.submission import SubmittedFile
from autograder.source.scanning import TEXT_OR_COMMENT

_BEFORE_STRING = r"""\s*+[rRfF]?(?=(?P<quote>"{3}|'{3}|"|'))"""
_STRING = re.compile(f"{_BEFORE_STRING}(?P<text>{TEXT_OR_COMMENT.pattern})", TEXT_OR_COMMENT.flags)
_NEXT_SECTION = re.compile(r"\s*#+ ")


def question_label(name: str) -> str:
    """Give the text that begins a question's cell.

    It finds the answer when an editor has dropped the cells' ids.
    """
    return f"**Question `{name}`**"


def written_answers(
    assignment: Assignment, files: list[SubmittedFile], graded: str
) -> dict[str, list[tuple[str, str]]]:
    """Give each question's different answers, each after the path of the file that holds it.

    The answers in the `graded` file come first.
    """
    found: dict[str, dict[str, str]] = {name: {} for name in assignment.questions}
    for file in sorted(files, key=lambda file: file.path.rpartition("/")[2] != graded):
        if not found or file.data is None or kind_of(file.path) not in SOURCES:
            continue
        with suppress(Unreadable):
            for name, text in _answers(file, assignment):
                text = "\n".join(map(storable, text.expandtabs(4).splitlines()))
                if text := text.replace(UNANSWERED, "").strip():
                    found[name].setdefault(text, file.path)
    return {name: [(path, text) for text, path in found[name].items()] for name in found}


def _answers(file: SubmittedFile, assignment: Assignment) -> Iterator[tuple[str, str]]:
    if file.data and is_notebook(file):
        cells = [cell for cell in notebook_cells(file.data) if isinstance(cell, dict)]
        yield from _in_cells(cells, list(assignment.questions))
        return
    text = read_text(file, assignment.name).text
    for name in assignment.questions:
        for start in re.finditer(rf"^{name}(?:: *str)? *=[\s(]*+", text, re.MULTILINE):
            yield name, "".join(_strings(text, start.end()))


def _strings(text: str, position: int) -> Iterator[str]:
    """Give what is inside the quotes of each string in a row. The module need not parse."""
    while found := _STRING.match(text, position):
        yield found["text"].removeprefix(found["quote"]).removesuffix(found["quote"])
        position = found.end()


def _in_cells(cells: list[dict[str, Any]], names: list[str]) -> Iterator[tuple[str, str]]:
    """Give each answer cell, and the cells added after it up to the next question or heading."""
    current, answered = "", False
    for cell in cells:
        text, metadata = _source(cell), cell.get("metadata")
        fields = metadata.get("nbgrader") if isinstance(metadata, dict) else None
        grade_id = fields.get("grade_id") if isinstance(fields, dict) else None
        if asked := [name for name in names if text.startswith(question_label(name))]:
            current, answered = asked[0], False
            continue
        if grade_id in names:
            current = grade_id
        elif grade_id or (answered and _NEXT_SECTION.match(text)):
            current = ""
        if current:
            answered = True
            yield current, text


def _source(cell: dict[str, Any]) -> str:
    source = cell.get("source")
    lines = source if isinstance(source, list) else [source]
    return "".join(line for line in lines if isinstance(line, str))

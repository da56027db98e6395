"""Finds a student's written answers: in a notebook's cells, or in strings in a module."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from autograder.assignment import Assignment
from autograder.intake.entries import Unreadable
from autograder.intake.kinds import SOURCES, kind_of
from autograder.intake.names import printable
from autograder.intake.scanning import TEXT_OR_COMMENT
from autograder.intake.text import _cells, is_notebook, read_text
from autograder.records.gradebook_cells import UNANSWERED
from autograder.submission import HandedFile

_NEXT_SECTION = re.compile(r"\s*#+ ")


def question_label(name: str) -> str:
    """It begins the prompt's cell, and finds the answer when an editor has dropped the ids."""
    return f"**Question `{name}`**"


def written_answers(
    assignment: Assignment, files: list[HandedFile], graded: str
) -> dict[str, list[tuple[str, str]]]:
    """Each question's different answers, with the file that holds each. `graded` comes first."""
    found: dict[str, dict[str, str]] = {name: {} for name in assignment.questions}
    for file in sorted(files, key=lambda file: file.path.rpartition("/")[2] != graded):
        if not found or file.data is None or kind_of(file.path) not in SOURCES:
            continue
        with suppress(Unreadable):
            for name, text in _answers(file, assignment):
                text = "\n".join(map(printable, text.expandtabs(4).splitlines()))
                if text := text.replace(UNANSWERED, "").strip():
                    found[name].setdefault(text, file.path)
    return {name: [(path, text) for text, path in found[name].items()] for name in found}


def _answers(file: HandedFile, assignment: Assignment) -> Iterator[tuple[str, str]]:
    if file.data and is_notebook(file):
        cells = [cell for cell in _cells(file.data) if isinstance(cell, dict)]
        yield from _in_cells(cells, list(assignment.questions))
        return
    text = read_text(file, assignment.name).text
    for name in assignment.questions:
        start = re.search(rf"^{name}\b[^\n=]*+=[\s(]*+[rRfF]?(?=[\"'])", text, re.MULTILINE)
        if start and (string := TEXT_OR_COMMENT.match(text, start.end())):
            quote = string[0][:3] if string[0][:3] in ('"""', "'''") else string[0][0]
            yield name, string[0].removeprefix(quote).removesuffix(quote)


def _in_cells(cells: list[dict[str, Any]], names: list[str]) -> Iterator[tuple[str, str]]:
    """An answer is its own cell, and any that were added before the next question or heading."""
    current = ""
    for cell in cells:
        text, metadata = _source(cell), cell.get("metadata")
        fields = metadata.get("nbgrader") if isinstance(metadata, dict) else None
        grade_id = fields.get("grade_id") if isinstance(fields, dict) else None
        if asked := [name for name in names if text.startswith(question_label(name))]:
            current = asked[0]
            continue
        if grade_id in names:
            current = grade_id
        elif grade_id or (cell.get("cell_type") != "code" and _NEXT_SECTION.match(text)):
            current = ""
        if current:
            yield current, text


def _source(cell: dict[str, Any]) -> str:
    source = cell.get("source")
    lines = source if isinstance(source, list) else [source]
    return "".join(line for line in lines if isinstance(line, str))

"""Finds a student's written answers: in a notebook's cells, or in strings in a module."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from autograder.intake.entries import Unreadable
from autograder.intake.kinds import SOURCES, kind_of
from autograder.intake.notebooks.alignment import align
from autograder.intake.notebooks.finding import find_notebooks
from autograder.intake.notebooks.release import answer_spans, released_cells
from autograder.intake.notebooks.saved import SavedCell, saved_cells, tidied
from autograder.intake.text import is_notebook, read_text
from autograder.model.answer import Answer, AnswerCell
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


def answers_in(
    assignment: Assignment,
    files: list[SubmittedFile],
    graded: str,
    *,
    starter: Mapping[str, str] | None = None,
    outputs: Mapping[str, list[AnswerCell]] | None = None,
) -> dict[str, list[Answer]]:
    """Give each question's different answers. Those in the `graded` file come first.

    Imported notebooks need `starter`, the text of their release. `outputs` is a Judgement's.
    """
    found: dict[str, list[Answer]] = {name: [] for name in assignment.questions}
    if not found:
        return found
    if assignment.is_in_notebooks:
        answers = _in_imported(assignment, files, starter or {}, outputs or {})
    else:
        answers = _in_native(assignment, files, graded)
    for name, answer in answers:
        cells = (replace(c, source=tidied(c.source.replace(UNANSWERED, ""))) for c in answer.cells)
        kept = tuple(cell for cell in cells if cell.source or cell.pictures)
        if kept and kept not in [other.cells for other in found[name]]:
            found[name].append(Answer(answer.path, kept))
    return found


def _in_imported(
    assignment: Assignment,
    files: list[SubmittedFile],
    starter: Mapping[str, str],
    outputs: Mapping[str, list[AnswerCell]],
) -> Iterator[tuple[str, Answer]]:
    for notebook, handed_in in find_notebooks(files, starter).chosen.items():
        aligned = align(released_cells(starter[notebook]), handed_in.cells)
        for name, span in answer_spans(notebook, aligned, assignment.questions).items():
            ran = {tidied(cell.source): cell for cell in outputs.get(name, ())}
            cells = [pair.theirs.as_answer() for pair in span if pair.theirs]
            if not all(pair.is_untouched for pair in span):
                yield name, Answer(handed_in.path, tuple(ran.get(c.source, c) for c in cells))


def _in_native(
    assignment: Assignment, files: list[SubmittedFile], graded: str
) -> Iterator[tuple[str, Answer]]:
    for file in sorted(files, key=lambda file: file.path.rpartition("/")[2] != graded):
        if file.data is None or kind_of(file.path) not in SOURCES:
            continue
        with suppress(Unreadable):
            if is_notebook(file):
                for name, cells in _in_cells(saved_cells(file.data), assignment).items():
                    yield name, Answer(file.path, tuple(cells))
                continue
            text = read_text(file, assignment.name).text
            for name in assignment.questions:
                for start in re.finditer(rf"^{name}(?:: *str)? *=[\s(]*+", text, re.MULTILINE):
                    written = "".join(_strings(text, start.end())).strip()
                    yield name, Answer(file.path, (AnswerCell(written),))


def _strings(text: str, position: int) -> Iterator[str]:
    """Give what is inside the quotes of each string in a row. The module need not parse."""
    while found := _STRING.match(text, position):
        yield found["text"].removeprefix(found["quote"]).removesuffix(found["quote"])
        position = found.end()


def _in_cells(cells: list[SavedCell], assignment: Assignment) -> dict[str, list[AnswerCell]]:
    """Give each answer cell, and the cells added after it up to the next question or heading."""
    found: dict[str, list[AnswerCell]] = defaultdict(list)
    current, answered = "", False
    for cell in cells:
        asked = [n for n in assignment.questions if cell.text.startswith(question_label(n))]
        if asked:
            current, answered = asked[0], False
            continue
        if cell.grade_id in assignment.questions:
            current = cell.grade_id
        elif cell.grade_id or (answered and _NEXT_SECTION.match(cell.text)):
            current = ""
        if current:
            answered = True
            found[current].append(cell.as_answer())
    return found

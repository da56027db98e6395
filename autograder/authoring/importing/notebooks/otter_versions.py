"""Makes the students' version and the solution's from an Otter master notebook."""

import copy
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring.importing.notebooks import otter_markup
from autograder.authoring.importing.notebooks.otter_markup import Boundary, MarkedTest, MarkupError
from autograder.authoring.importing.notebooks.prepared import (
    Notebook,
    PreparedNotebook,
    prompt_of,
    read_notebook,
)
from autograder.base.errors import GraderError
from autograder.intake.notebooks.release import FURTHER_CELL
from autograder.model.assignment import Question
from autograder.model.notebook_plan import CellStyle, CellTest, FixedCell
from autograder.nbgrader.gradebook.cells import ANSWER, cell_metadata, code_cell, markdown_cell

_INIT = "gradekit-checker"
_INIT_SOURCE = "from autograder.student.cell_checker import CellChecker\n\ngrader = CellChecker()"
_PLACEHOLDER = "_Type your answer here, replacing this text._"
_SEEDING = '__import__("numpy").random.seed({0}); __import__("random").seed({0})'
_WRITTEN = "-written"  # ends the name of what a person reads, in a question that has tests too


@dataclass
class _Question:
    """A question's block, as far as it has been read."""

    settings: dict[str, Any]
    cells: list[tuple[str, Notebook]] = field(default_factory=list)  # each after its inner block
    tests: list[MarkedTest] = field(default_factory=list)


def prepare(master: Path, settings: dict[str, Any]) -> PreparedNotebook:
    """Take a master notebook apart. `settings` are those of its `ASSIGNMENT CONFIG`."""
    notebook = read_notebook(master)
    builder, number = _Builder(settings), 0
    try:
        for number, cell in otter_markup.numbered_cells(notebook):  # noqa: B007
            builder.read(cell)
        if builder.blocks:
            raise MarkupError(f"is the last, and no cell says `# END {builder.blocks[-1].upper()}`")
    except MarkupError as error:
        raise GraderError(f"{master.name}, cell {number}, {error}.") from None
    if not builder.names:
        raise GraderError(
            f"{master.name} has no raw cell that says `# BEGIN QUESTION`. If it is in Otter's "
            "format from before version 4, convert it with that version's "
            "`python -m otter.assign.v0.convert`."
        )
    return builder.finish(notebook)


class _Builder:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        tests, seed = settings.get("tests"), settings.get("seed")
        is_function = isinstance(tests, dict) and not tests.get("ok_format", True)
        self._style = CellStyle.FUNCTION if is_function else CellStyle.DOCTEST
        self._seed = seed if isinstance(seed, dict) else {}
        self.blocks: list[str] = []
        self.names: set[str] = set()
        self._question = _Question({})
        self._solution: list[Notebook] = []
        self._released: list[Notebook] = []
        self._cells = {_INIT: FixedCell()}
        self._questions: list[Question] = []
        self._add(code_cell(_INIT_SOURCE, cell_metadata(_INIT)))

    def read(self, cell: Notebook) -> None:
        boundary = otter_markup.boundary_of(cell)
        if boundary:
            self._cross(boundary, cell)
        elif self.blocks[-1:] == ["tests"]:
            if cell.cell_type != "code":
                raise MarkupError("is among tests, so it must be a code cell")
            is_function = self._style is CellStyle.FUNCTION
            self._question.tests.append(otter_markup.read_test(cell, is_function=is_function))
        elif not otter_markup.is_config(cell):
            cell.source = otter_markup.without_ignored(cell.source)
            if cell.cell_type == "code":
                otter_markup.without_solutions(
                    cell.source
                )  # so that an error has this cell's number
            if self.blocks:
                self._question.cells.append((self.blocks[-1], cell))
            else:
                self._add(cell)

    def finish(self, master: Notebook) -> PreparedNotebook:
        if self._settings.get("check_all_cell"):
            self._cells["gradekit-all"] = FixedCell()
            self._add(code_cell("grader.check_all()", cell_metadata("gradekit-all")))
        solution, released = (
            _notebook(master, cells) for cells in (self._solution, self._released)
        )
        return PreparedNotebook(solution, released, self._cells, self._questions, self._seeding())

    def _cross(self, boundary: Boundary, cell: Notebook) -> None:
        block = boundary.block
        if boundary.is_end:
            if self.blocks[-1:] != [block]:
                raise MarkupError(f"ends a {block} block, but that is not the block that is open")
            if self.blocks.pop() == "question":
                self._end_question()
            return
        if self.blocks != ([] if block == "question" else ["question"]):
            where = f"inside a {self.blocks[-1]} block" if self.blocks else "outside any question"
            raise MarkupError(f"begins a {block} block {where}")
        self.blocks.append(block)
        if block == "question":
            self._question = _Question(otter_markup.settings_in(cell.source))
            name = str(self._question.settings.get("name", ""))
            if not name or "/" in name or name in self.names:
                raise MarkupError("must give its question a `name` of its own, with no `/` in it")
            self.names.add(name)

    def _end_question(self) -> None:
        question = self._question
        name, is_manual = str(question.settings["name"]), bool(question.settings.get("manual"))
        answer = name + (_WRITTEN if question.tests else "") if is_manual else name + ANSWER
        points = (
            0 if question.tests else otter_markup.question_points(question.settings.get("points"))
        )
        has_prompt = any(block == "prompt" for block, _ in question.cells)
        count, prose = 0, []
        for block, cell in question.cells:
            is_included = "otter_include" in cell.metadata.get("tags", ())
            if block == "solution" and cell.cell_type != "code" and not is_included:
                if has_prompt or not is_manual:
                    continue
                has_prompt, block, cell = (
                    True,
                    "prompt",
                    nbformat.from_dict(markdown_cell(_PLACEHOLDER)),
                )
            if block == "question":
                prose += [cell.source] * (cell.cell_type == "markdown" and not count)
            else:
                count += 1
                grade_id = answer if count == 1 else f"{answer}{FURTHER_CELL}{count}"
                worth = points if is_manual and count == 1 else None
                cell.metadata.update(cell_metadata(grade_id, solution=True, points=worth))
            self._add(cell)
        if is_manual:
            if not count:
                self._add(
                    markdown_cell(_PLACEHOLDER, cell_metadata(answer, solution=True, points=points))
                )
            self._questions.append(Question(answer, prompt_of("\n\n".join(prose)) or name, points))
        if question.tests:
            self._add_tests(name, question)

    def _add_tests(self, name: str, question: _Question) -> None:
        points = otter_markup.points_of(question.settings.get("points"), question.tests)
        ids = tuple(f"{name}/{number}" for number in range(1, len(points) + 1))
        tests = tuple(
            CellTest(
                test_id,
                self._style,
                test.source,
                "" if test.is_hidden else test.source,
                worth,
                test.output,
                test.advice,
                ids if question.settings.get("all_or_nothing") else (),
            )
            for test_id, test, worth in zip(ids, question.tests, points, strict=True)
        )
        self._cells[name] = FixedCell(tests=tests)
        is_shown = question.settings.get("check_cell", True) and any(t.is_public for t in tests)
        source = (
            f'grader.check("{name}")' if is_shown else f"# {name} is tested here when it is graded."
        )
        self._add(code_cell(source, cell_metadata(name, points=sum(points))))

    def _add(self, cell: Notebook) -> None:
        """Add a cell to both versions. Solutions are taken out wherever they are marked."""
        cell = nbformat.from_dict(cell)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if cell.metadata.get("nbgrader", {}).get("locked"):
            cell.metadata.update(editable=False, deletable=False)
        shown = copy.deepcopy(cell)
        if cell.cell_type == "code":
            shown.source = otter_markup.without_solutions(cell.source)
            if variable := self._seed.get("variable"):
                seeded = rf"\g<1> {self._seed.get('student_value')}"
                pattern = rf"(?m)^([ \t]*{re.escape(variable)} *=)(?!=).*"
                shown.source = re.sub(pattern, seeded, shown.source)
            if shown.source != cell.source and "nbgrader" not in cell.metadata:
                for version in (cell, shown):
                    version.metadata.update(
                        cell_metadata(f"cell-{len(self._solution)}", solution=True)
                    )
        self._solution.append(cell)
        self._released.append(shown)

    def _seeding(self) -> str:
        generate = self._settings.get("generate")
        generate = generate if isinstance(generate, dict) else {}
        variable = self._seed.get("variable") or generate.get("seed_variable")
        value = self._seed.get("autograder_value", generate.get("seed"))
        if not isinstance(value, int):
            return ""
        return f"{variable} = {value}" if variable else _SEEDING.format(value)


def _notebook(master: Notebook, cells: list[Notebook]) -> Notebook:
    for number, cell in enumerate(cells):
        if master.nbformat_minor >= 5:
            cell.setdefault("id", f"gradekit-{number}")
    kept = {
        key: master.metadata[key]
        for key in ("kernelspec", "language_info")
        if key in master.metadata
    }
    whole = {
        "nbformat": 4,
        "nbformat_minor": master.nbformat_minor,
        "metadata": kept,
        "cells": cells,
    }
    return nbformat.from_dict(whole)

"""Finds the parts of a solution notebook that students do not get, to mutate or to keep secret."""

import ast
import copy
import difflib
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from autograder.authoring.importing.importer import MutantFiles
from autograder.authoring.importing.notebooks.prepared import (
    Notebook,
    grading_of,
    notebook_text,
    statements_of,
)
from autograder.authoring.reference import Reference, Region
from autograder.authoring.verify.mutants import mutants
from autograder.intake.notebooks.release import FURTHER_CELL
from autograder.model.notebook_plan import NotebookPlan
from autograder.source.nodes import Definition


def mutants_of(name: str, solution: Notebook, released: Notebook) -> Iterator[MutantFiles]:
    """Give the notebook with one small change in an answer that no person marks."""
    gradings = map(grading_of, solution.cells)
    marked = {g["grade_id"] for g in gradings if g.get("solution") and g.get("grade")}
    for index, cell, lines in _answers(solution, released):
        grade_id = grading_of(cell)["grade_id"]
        if cell.cell_type != "code" or {grade_id, grade_id.rpartition(FURTHER_CELL)[0]} & marked:
            continue
        tree = ast.Module(statements_of(cell.source), [])
        regions = list(_regions(tree, lines, ()))
        for mutant in mutants(Reference(cell.source, tree, regions)):
            changed = copy.copy(solution)
            changed["cells"] = list(solution.cells)
            changed.cells[index] = copy.copy(cell)
            changed.cells[index]["source"] = mutant.source
            where = f"{name}, the answer `{grade_id}`, line {mutant.line}"
            yield MutantFiles(mutant.change, where, {name: notebook_text(changed).encode()})


def secrets_of(
    name: str, plan: NotebookPlan, solution: Notebook, released: Notebook
) -> dict[str, str]:
    """Give each run of lines of the answers and the hidden tests, by its place."""
    pieces = {
        grading_of(c)["grade_id"]: (c.source, lines) for _, c, lines in _answers(solution, released)
    }
    pieces |= {t.id: (t.source, _lacking(t.source, t.public_source)) for t in plan.tests}
    public = "".join("".join(test.public_source for test in plan.tests).split())
    found = {}
    for cell, (source, lines) in pieces.items():
        marked = [(n in lines, n, text) for n, text in enumerate(source.split("\n"), 1)]
        for is_secret, run in groupby(marked, itemgetter(0)):
            _, numbers, texts = zip(*run, strict=True)
            if is_secret and "".join("".join(texts).split()) not in public:
                found[f"{name}, `{cell}`, line {numbers[0]}"] = "\n".join(texts)
    return found


def _answers(solution: Notebook, released: Notebook) -> Iterator[tuple[int, Notebook, set[int]]]:
    """Give each answer cell with its position, and the numbers of its secret lines."""
    stubs = {grading_of(cell).get("grade_id"): cell.source for cell in released.cells}
    for index, cell in enumerate(solution.cells):
        if grading_of(cell).get("solution"):
            yield index, cell, _lacking(cell.source, stubs.get(grading_of(cell)["grade_id"], ""))


def _lacking(whole: str, part: str) -> set[int]:
    matcher = difflib.SequenceMatcher(None, whole.split("\n"), part.split("\n"), autojunk=False)
    changes = (change for change in matcher.get_opcodes() if change[0] != "equal")
    return {number + 1 for _, start, end, *_ in changes for number in range(start, end)}


def _regions(parent: ast.AST, lines: set[int], scopes: tuple[Definition, ...]) -> Iterator[Region]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.stmt) and node.lineno in lines:
            yield Region(0, 0, [node], scopes)
        else:
            yield from _regions(
                node, lines, (*scopes, node) if isinstance(node, Definition) else scopes
            )

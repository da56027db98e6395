"""Drops a function's unused imports of missing libraries, which would stop it for no reason."""

import ast
import re
from dataclasses import dataclass

from autograder.judge.portability.gaps import find_gaps
from autograder.judge.portability.runtime import Runtime
from autograder.judge.portability.survey import Survey, evaluated_nodes
from autograder.model.assignment import Assignment
from autograder.model.work import SourceFile, Work
from autograder.source.edits import TextEdit, edited
from autograder.source.nodes import Import, bound_by, lines_of
from autograder.source.statements import parsed

_INDENTED_IMPORT = re.compile(r"^[ \t]++(?:import|from) ", re.MULTILINE)


@dataclass(frozen=True)
class Tidied:
    """A work without its unused imports of missing libraries, and a note on each."""

    work: Work
    notes: list[str]


def without_unused_imports(
    work: Work, assignment: Assignment, barred: tuple[str, ...], runtime: Runtime | None = None
) -> Tidied:
    """Drop the unused imports that would fail in `runtime`, which is this one by default."""
    sources = (*work.helpers, work.main)
    if not any(_has_unused_import(source, assignment) for source in sources):
        return Tidied(work, [])
    survey = Survey(work, assignment)
    edits, notes = set(), []
    for gap in find_gaps(survey, runtime or Runtime.here(), barred):
        nodes, line = gap.piece.inside, gap.line
        unguarded = _unguarded_imports(nodes)
        imports = [i for i in survey.imports if i.node in unguarded and i.node.lineno == line]
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        if gap.binds and imports and used.isdisjoint(imported.name for imported in imports):
            edits |= {edit for i in imports for edit in _removal(i.piece.module, i.node)}
            notes.append(f"{gap.label}: skipped this unused import, as `{gap.name}` is missing.")
    return Tidied(edited(work, edits) if edits else work, list(dict.fromkeys(notes)))


def _has_unused_import(source: SourceFile, assignment: Assignment) -> bool:
    """Say whether a function has an unused import. A survey takes twenty times as long."""
    if not _INDENTED_IMPORT.search(source.text):
        return False
    lines = source.text.split("\n")
    for statement in parsed(source, assignment.exercises):
        span = lines_of(statement)
        text = "\n".join(lines[span.start - 1 : span.stop - 1])
        if "def " in text and _INDENTED_IMPORT.search(text):
            nodes = evaluated_nodes(statement)
            used = {node.id for node in nodes if isinstance(node, ast.Name)}
            if any(used.isdisjoint(bound_by(node)) for node in _unguarded_imports(nodes)):
                return True
    return False


def _unguarded_imports(nodes: list[ast.AST]) -> set[Import]:
    """Give functions' own imports. One in a `try` or an `if` may be there to see if it fails."""
    bodies = (node.body for node in nodes if isinstance(node, ast.FunctionDef))
    return {statement for body in bodies for statement in body if isinstance(statement, Import)}


def _removal(module: int, node: Import) -> list[TextEdit]:
    rest_of_line = 1 << 30
    last, end = node.end_lineno or node.lineno, node.end_col_offset or 0
    if last == node.lineno:
        return [TextEdit(module, last, node.col_offset, "pass", end - node.col_offset)]
    return [
        TextEdit(module, node.lineno, node.col_offset, "(", rest_of_line),
        *(TextEdit(module, line, 0, "", rest_of_line) for line in range(node.lineno + 1, last)),
        TextEdit(module, last, 0, ")", end),
    ]

"""Finds top-level experiments that change a value which the exercises use."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from autograder.intake.nodes import (
    Definition,
    assigned_by,
    bound_by,
    called_on,
    commented_out,
    lines_of,
    top_level_nodes,
)
from autograder.intake.program import Program
from autograder.intake.scanning import code_only
from autograder.intake.statements import split
from autograder.work import SourceFile, Work

_MAX_NOTES = 5
# A line at the margin that is no definition, import, written answer or cell of ours.
_SCRIPT = re.compile(
    r"^(?!(?:def|class|import|from|pass)\b|if __name__|check\(|\w+ = r?$)[\w(\[]", re.MULTILINE
)


@dataclass(frozen=True)
class _Change:
    """A statement that changes a name which an earlier one bound."""

    module: int
    node: ast.stmt
    name: str
    is_in_passing: bool  # as by `for name in ...`, which nobody writes to set a constant


def readings_of(work: Work, exercises: Collection[str]) -> list[Work]:
    """Gives the work without its plainest experiments, then without all. Most work has none."""
    sources = [*work.helpers, work.main]
    bodies = [_statements(source, exercises) for source in sources]
    changes = [change for at, body in enumerate(bodies) for change in _changes(at, body)]
    if not changes:
        return []
    program = Program(work, exercises)
    changes = [change for change in changes if change.name in program.needed]
    plain = [change for change in changes if change.is_in_passing]
    set_by_hand = {change.name for change in changes} - program.functions
    trials = {name: _trial_lines(program, name) for name in sorted(set_by_hand)[:100]}
    tried = [
        change
        for change in changes
        if not change.is_in_passing
        and change.node.lineno in trials.get(change.name, {}).get(change.module, ())
    ]
    choices = ([plain] if plain else []) + ([plain + tried] if tried else [])
    return [_without(work, sources, choice) for choice in choices]


def _statements(source: SourceFile, exercises: Collection[str]) -> list[ast.stmt]:
    if not _SCRIPT.search(code_only(source.text)):
        return []
    return [piece for piece in split(source, exercises) if isinstance(piece, ast.stmt)]


def _changes(module: int, body: list[ast.stmt]) -> Iterator[_Change]:
    bound: set[str] = set()
    imported: dict[str, str] = {}
    for node in body:
        names = bound_by(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            text = ast.unparse(node)
            changed = {name for name in names if imported.setdefault(name, text) != text}
            yield from (_Change(module, node, name, False) for name in sorted(changed))
        elif not isinstance(node, Definition):
            replaced, called = assigned_by(node), called_on(node)
            in_passing = _bound_in_passing(node) | (replaced & imported.keys())
            for name in sorted((replaced | (called - imported.keys())) & bound):
                yield _Change(module, node, name, name in in_passing)
        bound |= names


def _bound_in_passing(statement: ast.stmt) -> set[str]:
    names: set[str] = set()
    for node in top_level_nodes(statement):
        match node:
            case ast.For(target) | ast.withitem(optional_vars=ast.expr() as target):
                names |= bound_by(target)
            case ast.Name(name, ast.Del()) | ast.ExceptHandler(name=str(name)):
                names.add(name)
    return names


def _trial_lines(program: Program, name: str) -> dict[int, range]:
    """In each module, from the first function that uses `name` to the last call that tries one.

    A new value outside these lines is how the student chose to leave it.
    """
    users = {function for function in program.functions if name in program.reach([function])}
    first: dict[int, int] = {}
    lines = {}
    for statement in program.statements:
        if users.intersection(statement.defines):
            first.setdefault(statement.module, statement.line)
        elif users & statement.uses and statement.module in first:
            lines[statement.module] = range(first[statement.module], statement.lines.stop)
    return lines


def _without(work: Work, sources: list[SourceFile], changes: list[_Change]) -> Work:
    kept = [
        commented_out(source, [lines_of(c.node) for c in changes if c.module == module])
        for module, source in enumerate(sources)
    ]
    notes = [
        f"{sources[change.module].label(change.node.lineno)}: left out this experiment, because "
        f"it changes `{change.name}`, which your exercises use."
        for change in changes[:_MAX_NOTES]
    ]
    return replace(work, main=kept[-1], helpers=tuple(kept[:-1]), notes=tuple(notes))

"""Finds top-level experiments that change a value which the exercises use."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from autograder.model.work import SourceFile, Work
from autograder.source.edits import commented_out
from autograder.source.nodes import (
    Definition,
    assigned_by,
    bound_by,
    called_on,
    lines_of,
    made_global_by,
    one_import_each,
    top_level_nodes,
)
from autograder.source.program import CompiledWork
from autograder.source.scanning import code_only
from autograder.source.statements import parsed

_MAX_NOTES = 5
_MAX_NAMES = 100
_EVERY_NAME = "*"
_IMPORT = re.compile(r"^(?:import|from) ", re.MULTILINE)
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
    """Give the work without its plainest experiments, then without all. Most work has none."""
    sources = [*work.helpers, work.main]
    bodies = [_statements(source, exercises) for source in sources]
    changes = [change for at, body in enumerate(bodies) for change in _changes(at, body)]
    if not changes:
        return []
    program = CompiledWork(work, exercises)
    needed = {*program.needed, _EVERY_NAME}
    changes = [change for change in changes if change.name in needed]
    plain = [change for change in changes if change.is_in_passing]
    set_by_hand = {change.name for change in changes} - program.functions
    trials = {name: _trial_lines(program, name) for name in sorted(set_by_hand)[:_MAX_NAMES]}
    tried = [
        change
        for change in changes
        if not change.is_in_passing
        and change.node.lineno in trials.get(change.name, {}).get(change.module, ())
    ]
    choices = ([plain] if plain else []) + ([plain + tried] if tried else [])
    return [_without(work, sources, choice) for choice in choices]


def _statements(source: SourceFile, exercises: Collection[str]) -> list[ast.stmt]:
    code = code_only(source.text)
    if not _SCRIPT.search(code) and not _IMPORT.search(code.partition("def ")[2]):
        return []
    return parsed(source, exercises)


def _changes(module: int, body: list[ast.stmt]) -> Iterator[_Change]:
    bound: set[str] = set()
    supplied = dict.fromkeys(vars(builtins), "")  # and each imported name, with where it is from
    setters: dict[str, set[str]] = {}  # each function so far, with the names that it makes global
    for node in body:
        if isinstance(node, Definition):
            setters[node.name] = made_global_by(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for part in one_import_each(node):
                (name,), text = bound_by(part), ast.unparse(part)
                is_new = supplied.setdefault(name, text) != text or name == _EVERY_NAME
                if is_new and setters:
                    yield _Change(module, node, name, True)
        else:
            assigned = assigned_by(node)
            in_passing = _bound_in_passing(node) & bound | assigned & supplied.keys()
            calls = (n.id for n in top_level_nodes(node) if isinstance(n, ast.Name))
            indirect = {name for function in calls for name in setters.get(function, ())}
            changed = (assigned | indirect | (called_on(node) - supplied.keys())) & bound
            for name in sorted(changed | in_passing):
                yield _Change(module, node, name, name in in_passing)
        bound |= bound_by(node)


def _bound_in_passing(statement: ast.stmt) -> set[str]:
    names: set[str] = set()
    for node in top_level_nodes(statement):
        match node:
            case ast.For(target) | ast.withitem(optional_vars=ast.expr() as target):
                names |= bound_by(target)
            case ast.Name(name, ast.Del()) | ast.ExceptHandler(name=str(name)):
                names.add(name)
    return names


def _trial_lines(program: CompiledWork, name: str) -> dict[int, range]:
    """Give, for each module, the lines in which a new value for `name` is only an experiment.

    They run from the first function that uses it to the last call that tries such a function. A new
    value outside them is how the student chose to leave it.
    """
    users = program.users_of(name)
    first: dict[int, int] = {}
    lines = {}
    for statement in program.statements:
        if users.intersection(statement.defines):
            first.setdefault(statement.module, statement.line)
        elif users & statement.uses and statement.module in first:
            lines[statement.module] = range(first[statement.module], statement.lines.stop)
    return lines


def _without(work: Work, sources: list[SourceFile], changes: list[_Change]) -> Work:
    *helpers, main = [
        commented_out(source, [lines_of(c.node) for c in changes if c.module == module])
        for module, source in enumerate(sources)
    ]
    notes = [
        f"{sources[change.module].label(change.node.lineno)}: left out this experiment, because "
        f"your exercises use {_what(change)} that it changes."
        for change in changes[:_MAX_NOTES]
    ]
    return replace(work, main=main, helpers=tuple(helpers), notes=tuple(notes))


def _what(change: _Change) -> str:
    return "names" if change.name == _EVERY_NAME else f"the `{change.name}`"

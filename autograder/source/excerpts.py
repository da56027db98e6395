"""Finds the top-level statements of a student's work that some exercises depend on."""

import ast
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from autograder.model.work import SourceFile, Work
from autograder.source.nodes import Definition, Import, bound_by, replaces_a_definition
from autograder.source.statements import parsed


@dataclass(frozen=True)
class Excerpt:
    """The top-level statement that counts as the definition of one name."""

    name: str  # what it defines
    source: SourceFile
    node: ast.stmt


def excerpts(work: Work, names: Iterable[str], without: Collection[str] = ()) -> list[Excerpt]:
    """List the definitions of `names` and of all that they mention, in the work's own order."""
    waiting = list(names)
    defined: dict[str, Excerpt] = {}
    for source in (*work.helpers, work.main):
        lines = source.text.split("\n")
        for node in parsed(source, waiting):
            for name in _defines(node):
                is_function = name in defined and isinstance(defined[name].node, Definition)
                if not is_function or replaces_a_definition(node, lines):
                    defined[name] = Excerpt(name, source, node)
    found = set()
    while waiting:
        name = waiting.pop()
        if name in defined and name not in found and name not in without:
            found.add(name)
            waiting += _mentions(defined[name].node, {helper.module for helper in work.helpers})
    return [excerpt for name, excerpt in defined.items() if name in found]


def _defines(node: ast.stmt) -> list[str]:
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return [name]
    return sorted(bound_by(node)) if isinstance(node, Definition | Import) else []


def _mentions(statement: ast.stmt, modules: set[str]) -> set[str]:
    """Give the names that a statement reads and does not bind itself."""
    read: set[str] = set()
    bound: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.Attribute) and modules:
            read.add(node.attr)  # as in `helpers.score`, under whatever name it was imported
    return read - bound

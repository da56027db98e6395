"""The top-level statements of a student's work that some exercises depend on."""

import ast
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from autograder.model.work import SourceFile, Work
from autograder.source.statements import split

Definition = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Excerpt:
    name: str  # what it defines
    source: SourceFile
    node: ast.stmt


def excerpts(work: Work, names: Iterable[str], without: Collection[str] = ()) -> list[Excerpt]:
    """The definitions of `names` and of all that they mention, in the work's own order."""
    waiting = list(names)
    defined: dict[str, Excerpt] = {}
    for source in (*work.helpers, work.main):
        for node in split(source, waiting):
            if isinstance(node, ast.stmt):
                for name in _defines(node):
                    is_function = name in defined and isinstance(defined[name].node, Definition)
                    if not is_function or _replaces_a_function(node):
                        defined[name] = Excerpt(name, source, node)
    found = set()
    while waiting:
        if (name := waiting.pop()) in defined and name not in found and name not in without:
            found.add(name)
            waiting += _mentions(defined[name].node, {helper.module for helper in work.helpers})
    return [excerpt for name, excerpt in defined.items() if name in found]


def _defines(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return [name]
    return []


def _replaces_a_function(node: ast.stmt) -> bool:
    """Scratch such as `cost = cost(...)` does not, and nor does a leftover stub."""
    match node:
        case ast.FunctionDef(body=[ast.Expr(ast.Constant()), *body] | body):
            return not all(isinstance(line, ast.Pass | ast.Raise) for line in body)
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            return isinstance(value, ast.Name | ast.Attribute | ast.Lambda)
    return isinstance(node, ast.ClassDef)


def _mentions(statement: ast.stmt, modules: set[str]) -> set[str]:
    """Names that it reads and does not bind itself."""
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

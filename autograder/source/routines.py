"""Finds the functions and methods of a work, and says what each of their statements does."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.model.work import SourceFile, Work
from autograder.source.nodes import lines_of
from autograder.source.statements import parsed

Loop = ast.For | ast.While


@dataclass(frozen=True, eq=False)
class Routine:
    """A function or method that is not inside another function."""

    module: int
    source: SourceFile
    node: ast.FunctionDef
    owner: str = ""  # the class, of a method

    @property
    def name(self) -> str:
        """Give the top-level name by which it is reached, which for a method is its class's."""
        return self.owner or self.node.name

    @property
    def lines(self) -> range:
        """Give the numbers of its lines."""
        return lines_of(self.node)

    @cached_property
    def parameters(self) -> list[str]:
        """List the names of its parameters."""
        return parameters_of(self.node)

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """List the statements inside it in the order of the text, without docstrings."""
        inside = (node for node in ast.walk(self.node) if isinstance(node, ast.stmt))
        found = [node for node in inside if node is not self.node and not is_text(node)]
        return sorted(found, key=lambda node: (node.lineno, node.col_offset))

    @cached_property
    def names(self) -> list[ast.Name]:
        """List each mention of a name in its body, in the order of the text."""
        nodes = (node for statement in self.node.body for node in ast.walk(statement))
        found = [node for node in nodes if isinstance(node, ast.Name)]
        return sorted(found, key=lambda node: (node.lineno, node.col_offset))

    @cached_property
    def variables(self) -> list[str]:
        """List its parameters, and then every other name that it binds."""
        stored = [name.id for name in self.names if isinstance(name.ctx, ast.Store)]
        inner = [node.arg for node in ast.walk(self.node) if isinstance(node, ast.arg)]
        return list(dict.fromkeys([*self.parameters, *stored, *inner]))

    @cached_property
    def starts(self) -> dict[int, int]:
        """Map each line of code to the first line of its statement."""
        return {line: node.lineno for node in self.statements for line in lines_of(node)}

    def holds(self, module: int, line: int) -> bool:
        """Say whether a line is one of its own."""
        return module == self.module and line in self.lines

    def statement_at(self, line: int) -> ast.stmt | None:
        """Give the statement that a line belongs to."""
        return next((s for s in self.statements if s.lineno == self.starts.get(line)), None)

    def loops_round(self, line: int) -> list[Loop]:
        """List the loops that hold a line, the outermost first."""
        return [s for s in self.statements if isinstance(s, Loop) and line in lines_of(s)]


def routines_of(work: Work, exercises: Collection[str] = ()) -> list[Routine]:
    """List the functions and methods of a work. The main module is numbered last."""
    return [
        routine
        for module, source in enumerate([*work.helpers, work.main])
        for statement in parsed(source, exercises)
        for routine in _routines_in(statement, module, source, "")
    ]


def _routines_in(node: ast.AST, module: int, source: SourceFile, owner: str) -> Iterator[Routine]:
    if isinstance(node, ast.FunctionDef):
        yield Routine(module, source, node, owner)
    elif isinstance(node, ast.ClassDef | ast.If | ast.Try | ast.With):
        owner = node.name if isinstance(node, ast.ClassDef) else owner
        for child in ast.iter_child_nodes(node):
            yield from _routines_in(child, module, source, owner)


def parameters_of(function: ast.FunctionDef) -> list[str]:
    """List the names of a function's parameters."""
    given = function.args
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [parameter.arg for parameter in every if parameter]


def is_text(node: ast.stmt) -> bool:
    """Say whether a statement is a docstring, or another constant that does nothing."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def own_expressions(statement: ast.stmt) -> list[ast.expr]:
    """List a statement's expressions, without those of the statements inside it."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return []
    if isinstance(statement, ast.AnnAssign):
        return [statement.target, *filter(None, [statement.value])]
    return [child for child in ast.iter_child_nodes(statement) if isinstance(child, ast.expr)]


def read_by(statement: ast.stmt) -> list[str]:
    """List the names that a statement's own expressions read."""
    nodes = [node for part in own_expressions(statement) for node in ast.walk(part)]
    names = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    names.sort(key=lambda name: (name.lineno, name.col_offset))
    return list(dict.fromkeys(name.id for name in names))


def set_by(statement: ast.stmt) -> list[str]:
    """List the variables that a statement sets or changes, as in `total` and `self.items`."""
    match statement:
        case ast.Assign(targets) | ast.Delete(targets):
            pass
        case ast.AugAssign(target) | ast.AnnAssign(target) | ast.For(target):
            targets = [target]
        case ast.Expr(ast.Call(ast.Attribute(target))):
            targets = [target]
        case _:
            return []
    return list(dict.fromkeys(name for target in targets for name in _variables_in(target)))


def _variables_in(target: ast.expr) -> list[str]:
    match target:
        case ast.Name(name):
            return [name]
        case ast.Attribute(ast.Name(name), attribute):
            return [f"{name}.{attribute}"]
        case ast.Subscript(inner) | ast.Starred(inner) | ast.Attribute(inner):
            return _variables_in(inner)
        case ast.Tuple(items) | ast.List(items):
            return [name for item in items for name in _variables_in(item)]
    return []

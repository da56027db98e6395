"""Walks one top-level statement, and says in which function's scope each node stands."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.source.nodes import Definition, Import, one_import_each, top_level_nodes

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_NEVER_EVALUATED = ("annotation", "returns", "type_params")


@dataclass(eq=False)
class Scope:
    """A function, class or comprehension, with the node that gives each of its names a value."""

    node: ast.AST
    outer: "Scope | None"
    bindings: dict[str, list[ast.AST]] = field(default_factory=dict)

    def home_of(self, name: str) -> "Scope | None":
        """Give the scope that a name belongs to when it is read here, or None if it is global."""
        scope: Scope | None = self
        while scope:
            if name in scope.bindings and (scope is self or not scope.is_class):
                return scope
            scope = scope.outer
        return None

    @property
    def is_class(self) -> bool:
        """Say whether this is the body of a class, whose names its methods do not see."""
        return isinstance(self.node, ast.ClassDef)

    @property
    def runs_later(self) -> bool:
        """Say whether the code here waits for a call."""
        return isinstance(self.node, _Function) or bool(self.outer and self.outer.runs_later)


@dataclass(frozen=True)
class ScopedNode:
    """A node, with the innermost statement and scope that hold it."""

    node: ast.AST
    parent: ast.AST
    statement: ast.stmt
    scope: Scope | None  # None at top level


def scoped_nodes(statement: ast.stmt) -> Iterator[ScopedNode]:
    """Walk the code of a statement. Annotations are left out, since they never run."""
    waiting = [ScopedNode(statement, statement, statement, None)]
    for found in waiting:
        yield found
        node, inner = found.node, _scope_opened_by(found.node, found.scope)
        for name, value in ast.iter_fields(node):
            # Defaults, decorators and base classes are worked out outside the definition.
            is_inside = inner and (name == "body" or isinstance(node, Comprehension))
            scope = inner if is_inside else found.scope
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and name not in _NEVER_EVALUATED:
                    holder = child if isinstance(child, ast.stmt) else found.statement
                    waiting.append(ScopedNode(child, node, holder, scope))


def bindings_in(statement: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Give each name that a statement binds, with its value, import or definition.

    Where the value cannot be seen, as in a `for`, the node is the name's own.
    """
    values: dict[ast.AST, ast.AST] = {}
    for node in top_level_nodes(statement):
        match node:
            case ast.Assign(targets, value):
                values |= dict.fromkeys(targets, value)
            case ast.AnnAssign(target, value=ast.expr() as value) | ast.NamedExpr(target, value):
                values[target] = value
            case ast.Name(name, ast.Store()):
                yield name, values.get(node, node)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                yield name, node
            case _ if isinstance(node, Definition):
                yield node.name, node
            case _ if isinstance(node, Import):
                for part in one_import_each(node):
                    assert isinstance(part, Import)
                    yield part.names[0].asname or part.names[0].name.partition(".")[0], part


def _scope_opened_by(node: ast.AST, outer: Scope | None) -> Scope | None:
    body: list[ast.AST]
    if isinstance(node, Comprehension):
        body = [generator.target for generator in node.generators]
    elif isinstance(node, Definition):
        body = [*node.body]
    elif isinstance(node, ast.Lambda):
        body = [node.body]
    else:
        return None
    scope = Scope(node, outer)
    for parameter in ast.iter_child_nodes(node.args) if isinstance(node, _Function) else ():
        if isinstance(parameter, ast.arg):
            scope.bindings[parameter.arg] = [parameter]
    for part in body:
        for name, value in bindings_in(part):
            scope.bindings.setdefault(name, []).append(value)
    for inside in (inside for part in body for inside in top_level_nodes(part)):
        for name in inside.names if isinstance(inside, ast.Global | ast.Nonlocal) else ():
            scope.bindings.pop(name, None)
    return scope

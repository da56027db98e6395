"""Looks up what a name means in a work: a statement of the work's own, or a part of a library."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from autograder.model.work import SourceFile, Work
from autograder.source.import_order import package_of
from autograder.source.nodes import (
    Definition,
    Import,
    assigned_by,
    called_in,
    is_main_guard,
    is_unwritten,
    left_blank,
    replaces_a_definition,
    root_of,
    top_level_nodes,
)
from autograder.source.scopes import Scope, bindings_in
from autograder.source.statements import parsed

Dotted = tuple[str, ...]

_AT_THE_END = 1 << 30
_MAX_STEPS = 200  # for one look-up, since aliases and imports can go round in a circle
_CHANGES_IN_PLACE = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "fill", "fit", "insert"}
    | {"partial_fit", "pop", "remove", "reverse", "setdefault", "sort", "update"}
)


@dataclass(frozen=True)
class Located:
    """One top-level statement of a work."""

    source: SourceFile = field(compare=False)
    node: ast.stmt
    position: int  # among its file's statements


@dataclass
class Meaning:
    """What an expression may stand for."""

    statements: list[Located] = field(default_factory=list)  # that give it its value
    paths: set[Dotted] = field(default_factory=set)  # such as ("numpy", "linalg", "inv")
    values: list[ast.AST] = field(default_factory=list)  # the work's own nodes that it is bound to


class Lookup:
    """Answers what the names of one work mean, without running it."""

    def __init__(self, work: Work) -> None:
        self.sources = {source.module: source for source in (*work.helpers, work.main)}
        self.statements: dict[str, list[Located]] = {}  # by module
        self._touching: dict[Dotted, list[Located]] = defaultdict(list)  # by module and name
        self._bound: dict[Located, dict[str, list[ast.AST]]] = {}
        self._steps = 0
        for module, source in self.sources.items():
            nodes = enumerate(parsed(source, ()))
            self.statements[module] = [Located(source, node, at) for at, node in nodes]
            for statement in self.statements[module]:
                self._index(statement)

    def of_global(self, source: SourceFile, name: str) -> Meaning:
        """Give what a name means once its module has run."""
        self._steps = 0
        return self._global(source, name, _AT_THE_END)

    def of(self, node: ast.AST, scope: Scope | None, within: Located) -> Meaning:
        """Give what an expression means where it stands."""
        self._steps = 0
        return self._expression(node, scope, within)

    def _index(self, statement: Located) -> None:
        node, bound = statement.node, defaultdict(list)
        for name, value in bindings_in(node):
            # A guard's variables belong to the student's own trials.
            if not is_main_guard(node) or isinstance(value, Definition | Import):
                bound[name].append(value)
        self._bound[statement] = dict(bound)
        for name in bound.keys() | (set() if is_main_guard(node) else _changed_by(node)):
            self._touching[statement.source.module, name].append(statement)

    def _expression(self, node: ast.AST, scope: Scope | None, within: Located) -> Meaning:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return Meaning()
        match node:
            case ast.Name(name, ast.Load()):
                if scope and (home := scope.home_of(name)):
                    return self._bound_to(home.bindings[name], home, within)
                position = _AT_THE_END if scope and scope.runs_later else within.position
                return self._global(within.source, name, position)
            case ast.Call(ast.Name("__import__"), [ast.Constant(str(module)), *_]):
                return self._path((module.partition(".")[0],))
        if attribute := attribute_of(node):
            owners = self._expression(attribute.value, scope, within).paths
            return _joined([self._path((*owner, attribute.attr)) for owner in sorted(owners)])
        return Meaning()

    def _global(self, source: SourceFile, name: str, before: int) -> Meaning:
        meanings = []
        for maker in self._makers(source, name, before):
            values = self._bound[maker].get(name, [])
            meanings += [self._bound_to(values, None, maker), Meaning(_parts(maker, values))]
        if meanings:
            return _joined(meanings)
        for star in self._touching.get((source.module, "*"), []):
            for node in self._bound[star]["*"]:
                assert isinstance(node, ast.ImportFrom)
                package = _package(node, source)
                if ".".join(package) in self.sources:
                    found = self._path((*package, name))
                    meanings += [found] if found.statements else []
                elif not hasattr(builtins, name):
                    meanings.append(Meaning([star], {(*package, name)}))
        return _joined(meanings) if meanings else Meaning(paths={("builtins", name)})

    def _makers(self, source: SourceFile, name: str, before: int) -> Iterator[Located]:
        """Give the statements that a name has its value from, the last one first."""
        earlier = [s for s in self._touching.get((source.module, name), []) if s.position < before]
        values = (value for s in earlier for value in self._bound[s].get(name, []))
        is_code = any(isinstance(value, Definition | Import) for value in values)
        for statement in reversed(earlier):
            node, bound = statement.node, self._bound[statement].get(name, [])
            if is_unwritten(node, []) if isinstance(node, ast.FunctionDef) else left_blank(node):
                continue
            if is_code and not _gives_code(node, name, bound):
                continue
            yield statement
            if bound and isinstance(node, Definition | Import | ast.Assign | ast.AnnAssign):
                return

    def _bound_to(self, values: list[ast.AST], scope: Scope | None, within: Located) -> Meaning:
        meanings = []
        for value in values:
            match value:
                case ast.Import([ast.alias(module, alias)]):
                    meanings.append(self._path(tuple(module.split("."))[: None if alias else 1]))
                case ast.ImportFrom(names=[ast.alias(name)]):
                    meanings.append(self._path((*_package(value, within.source), name)))
                case ast.Name(ctx=ast.Load()) | ast.Attribute():
                    alias_of = self._expression(value, scope, within)
                    meanings.append(replace(alias_of, values=alias_of.values or [value]))
                case _:
                    meanings.append(Meaning(values=[value]))
        return _joined(meanings)

    def _path(self, path: Dotted) -> Meaning:
        """Give what a dotted name means, which may lead into one of the work's own modules."""
        self._steps += 1
        source = self.sources.get(".".join(path[:-1]))
        if not source or self.is_own_module(path) or self._steps > _MAX_STEPS:
            return Meaning(paths={path})
        return self._global(source, path[-1], _AT_THE_END)

    def is_own_module(self, path: Dotted) -> bool:
        """Say whether a dotted name is one of the work's modules or packages."""
        return any(f"{module}.".startswith(".".join(path) + ".") for module in self.sources)


def attribute_of(node: ast.AST) -> ast.Attribute | None:
    """Give the attribute that a node reads, whether with a dot or by its name in a string."""
    match node:
        case ast.Attribute():
            return node
        case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]):
            return ast.Attribute(owner, name, ast.Load())
        case ast.Subscript(ast.Name("__builtins__") as owner, ast.Constant(str(name))):
            return ast.Attribute(owner, name, ast.Load())
    return None


def _parts(maker: Located, values: list[ast.AST]) -> list[Located]:
    """Give a statement, or just the definitions and imports that it wraps in an `if` or `try`."""
    inner = [value for value in values if isinstance(value, Definition | Import)]
    is_block = isinstance(maker.node, ast.If | ast.Try)
    return [replace(maker, node=node) for node in inner] if is_block and inner else [maker]


def _gives_code(node: ast.stmt, name: str, bound: list[ast.AST]) -> bool:
    """Say whether a statement gives a function a new meaning, as `cost = cost(X)` does not."""
    if not bound or any(isinstance(value, Definition | Import) for value in bound):
        return bool(bound)
    read = {n.id for value in bound for n in ast.walk(value) if isinstance(n, ast.Name)}
    wraps = isinstance(node, ast.Assign) and name in read - called_in(node)
    return wraps or replaces_a_definition(node, [])


def _changed_by(statement: ast.stmt) -> set[str]:
    names = assigned_by(statement)
    for node in top_level_nodes(statement):
        match node:
            case ast.Call(ast.Attribute(owner, method), keywords=keywords):
                if method in _CHANGES_IN_PLACE or any(k.arg == "inplace" for k in keywords):
                    names.add(root_of(owner))
    return names


def _package(node: ast.ImportFrom, source: SourceFile) -> Dotted:
    """Give the absolute name of the module that a statement imports from."""
    return (*package_of(source, node.level), *(node.module.split(".") if node.module else ()))


def _joined(meanings: list[Meaning]) -> Meaning:
    return Meaning(
        [statement for meaning in meanings for statement in meaning.statements],
        {path for meaning in meanings for path in meaning.paths},
        [value for meaning in meanings for value in meaning.values],
    )

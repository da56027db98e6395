"""A student's work as syntax trees, with what each imported name stands for."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.judge.portability.syntax import LaterSyntax, filled_in, later_syntax
from autograder.model.assignment import Assignment
from autograder.model.work import SourceFile, Work
from autograder.source.nodes import Definition, Import, is_main_guard, lines_of
from autograder.source.statements import parsed


@dataclass(frozen=True)
class Piece:
    """One top-level statement, parsed even if it needs a later Python."""

    module: int  # its place among the work's sources, where the main file comes last
    source: SourceFile
    node: ast.stmt
    inside: list[ast.AST]  # its `evaluated_nodes`
    later: dict[int, LaterSyntax]  # by line


@dataclass(frozen=True)
class Imported:
    """One thing that an import statement asks for."""

    piece: Piece
    node: Import
    path: str  # "scipy.special.expit"
    name: str  # what it is bound to, or "*"
    meaning: str  # what that name stands for: `import a.b` binds `a`

    @property
    def library(self) -> str:
        """Give the top-level module."""
        return self.path.partition(".")[0]


class Survey:
    """Reads a work once, for all the questions that this package asks of it."""

    def __init__(self, work: Work, assignment: Assignment) -> None:
        self.work = work
        sources = [*work.helpers, work.main]
        self.pieces: list[Piece] = []
        for module, source in enumerate(sources):
            self.pieces += _pieces(module, source, assignment)
        names = [*(source.module for source in sources), *assignment.files, assignment.name]
        # `check` is the release's own, and a helper may import the main file by its file name.
        self.own_modules = {_first_part(name) for name in [*names, work.main.name, "check"]}
        self.imports = [imported for piece in self.pieces for imported in _imports(piece)]
        self._meanings: dict[str, set[str]] = {}
        for imported in self.imports:
            self._meanings.setdefault(imported.name, set()).add(imported.meaning)
        self.assigned = {name for piece in self.pieces for name in assigned_in(piece.inside)}

    def meanings(self, node: ast.AST) -> set[str]:
        """Give the dotted names that an expression may stand for: `numpy.exp` for `np.exp`."""
        tail = ""
        while isinstance(node, ast.Attribute):
            tail = f".{node.attr}{tail}"
            node = node.value
        if not isinstance(node, ast.Name):
            return set()
        if node.id in self._meanings:
            return {meaning + tail for meaning in self._meanings[node.id]}
        if node.id in self.assigned:
            return set()
        starred = {star.replace("*", node.id + tail) for star in self._meanings.get("*", ())}
        return starred | {f"builtins.{node.id}{tail}"} if hasattr(builtins, node.id) else starred

    def is_undefined(self, name: str) -> bool:
        """Say whether nothing but an `import *` could bind a name."""
        return not (name in self.assigned or name in self._meanings or hasattr(builtins, name))


def assigned_in(nodes: list[ast.AST]) -> Iterator[str]:
    """Give the names that these nodes assign or define, in any scope. Imports are left out."""
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, Definition):
            yield node.name
        elif isinstance(node, ast.arg):
            yield node.arg


def _first_part(name: str) -> str:
    return name.replace("/", ".").partition(".")[0]


def _pieces(module: int, source: SourceFile, assignment: Assignment) -> Iterator[Piece]:
    uses = later_syntax(source.text)
    by_line, line, position = {}, 1, 0
    for use in uses:
        line += source.text.count("\n", position, use.start)
        by_line[line], position = use, use.start
    readable = replace(source, text=filled_in(source.text, uses))
    for node in parsed(readable, assignment.exercises):
        if not is_main_guard(node):  # which grading never enters
            later = {line: by_line[line] for line in lines_of(node) if line in by_line}
            yield Piece(module, source, node, evaluated_nodes(node), later)


def evaluated_nodes(statement: ast.stmt) -> list[ast.AST]:
    """List every node of a statement but those of annotations, which are never evaluated."""
    nodes: list[ast.AST] = [statement]
    for node in nodes:
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        nodes += [child for child in ast.iter_child_nodes(node) if child is not annotation]
    return nodes


def _imports(piece: Piece) -> Iterator[Imported]:
    for node in piece.inside:
        if isinstance(node, ast.Import):
            for alias in node.names:
                meaning = alias.name if alias.asname else _first_part(alias.name)
                yield Imported(piece, node, alias.name, alias.asname or meaning, meaning)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                path = f"{node.module}.{alias.name}"
                yield Imported(piece, node, path, alias.asname or alias.name, path)

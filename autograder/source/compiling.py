"""Compiles one top-level statement, and notes which names it binds, uses and changes."""

import __future__

import ast
import marshal
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from types import CodeType

from autograder.model.work import SourceFile
from autograder.source.nodes import (
    Definition,
    assigned_by,
    bound_by,
    called_on,
    decorators_of,
    imported_by,
    is_main_guard,
    only_binds_a_name,
)
from autograder.source.spares import spares_in


class StatementKind(StrEnum):
    """What sort of top-level statement it is, which decides how a guest runs it."""

    DEFINITION = "definition"
    IMPORT = "import"
    FALLBACK = "fallback"  # a definition that gives way to a working one before it
    SPARE = "spare"  # part of a block, which only binds what the block left unbound
    OTHER = "other"


@dataclass(frozen=True)
class Statement:
    """One compiled top-level statement, with the names that it binds, uses and changes."""

    module: int
    lines: range
    kind: StatementKind
    code: bytes
    defines: tuple[str, ...]
    uses: frozenset[str]
    is_plain: bool = False  # a definition that evaluates nothing, and so cannot fail
    changes: frozenset[str] = frozenset()  # the names whose values it may change in place
    imports: frozenset[str] = frozenset()  # the names that a block imports, as under `try`
    spares: tuple["Statement", ...] = ()
    decorated: Definition | None = field(default=None, compare=False)  # if it has decorators
    node: ast.stmt | None = field(default=None, compare=False)  # unless we wrote it ourselves

    @property
    def can_run(self) -> bool:
        """Say whether it is anything but a block under `if __name__ == "__main__":`."""
        node = self.node
        return not (isinstance(node, ast.If) and is_main_guard(node) and not node.orelse)

    @property
    def line(self) -> int:
        """Give the number of its first line."""
        return self.lines.start


def compiled(module: int, source: SourceFile, node: ast.stmt) -> Statement:
    """Compile a statement of `source`, which has this place among the program's modules."""
    flags = __future__.annotations.compiler_flag  # annotations are never evaluated
    code = compile(ast.Module([node], []), source.name, "exec", flags, dont_inherit=True)
    lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
    defines, uses = tuple(sorted(bound_by(node))), frozenset(names_in(code))
    kind = StatementKind.OTHER
    statement = Statement(module, lines, kind, marshal.dumps(code), defines, uses, node=node)
    if isinstance(node, Definition):
        kind, decorated = StatementKind.DEFINITION, node if decorators_of(node) else None
        return replace(statement, kind=kind, is_plain=only_binds_a_name(node), decorated=decorated)
    if isinstance(node, ast.Import | ast.ImportFrom):
        return replace(statement, kind=StatementKind.IMPORT)
    spares = (compiled(module, source, part) for part in spares_in(node, source.text))
    is_block = hasattr(node, "body") or isinstance(node, ast.Match)
    return replace(
        statement,
        changes=frozenset(assigned_by(node) | called_on(node)),
        imports=frozenset(imported_by(node) if is_block else ()),
        spares=tuple(replace(spare, kind=StatementKind.SPARE) for spare in spares),
    )


def names_in(code: CodeType) -> Iterator[str]:
    """Give every global name and attribute that compiled code mentions, at any depth."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)

"""Small mechanical changes to the solution regions of a reference."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.authoring.reference import Reference
from autograder.source.nodes import Definition

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitXor: (ast.BitOr,),
    ast.LShift: (ast.RShift,),
    ast.RShift: (ast.LShift,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_PAIRS = [("min", "max"), ("any", "all")]
_METHOD_PAIRS = [
    *_PAIRS,
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("sum", "mean"),
    ("floor", "ceil"),
    ("lower", "upper"),
]
_FUNCTIONS = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_METHODS = dict(_METHOD_PAIRS) | {second: first for first, second in _METHOD_PAIRS}
_UNCHANGED = ast.Import | ast.ImportFrom | ast.Pass | ast.Global | ast.Nonlocal | ast.Assert
_ANNOTATIONS = ("annotation", "returns")


@dataclass(frozen=True)
class Mutation:
    """One change, named by its code so that the name outlasts edits to the rest of the file."""

    function: str
    original: str  # a simple statement, or an expression at the head of a compound one
    mutant: str


@dataclass(frozen=True)
class Mutant:
    """The whole reference with one change made."""

    change: Mutation
    line: int
    source: str


def mutants(reference: Reference) -> list[Mutant]:
    """List the distinct mutants of a reference's solution regions."""
    found: dict[str, Mutant] = {}
    tops = reference.tree.body
    texts = [ast.unparse(top) for top in tops]
    for region in reference.regions:
        for statement in region.statements:
            names = [scope.name for scope in region.scopes]
            at = next(at for at, top in enumerate(tops) if statement in ast.walk(top))
            for function, site in _sites(statement, names or _defined_by(statement)):
                for variant in _variants_of_site(site):
                    changed = ast.unparse(_replacing(tops[at], site, variant))
                    source = "\n\n".join([*texts[:at], changed, *texts[at + 1 :]])
                    change = Mutation(function, ast.unparse(site), ast.unparse(variant))
                    if change.original != change.mutant:
                        found.setdefault(source, Mutant(change, site.lineno, source))
    return list(found.values())


def _replacing(node: ast.AST, site: ast.AST, variant: ast.AST) -> ast.AST:
    """Give `node` with `variant` in place of `site`. Only the path to it is copied."""
    if node is site:
        return variant
    for field, index, child in _children(node):
        changed = _replacing(child, site, variant)
        if changed is not child:
            return _with_child(node, field, index, changed)
    return node


def _with_child(node: ast.AST, field: str, index: int | None, child: ast.AST) -> ast.AST:
    old = getattr(node, field)
    return _with(
        node, **{field: child if index is None else [*old[:index], child, *old[index + 1 :]]}
    )


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, Definition):
        return []
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)][:1]


def _sites(node: ast.AST, names: list[str]) -> Iterator[tuple[str, ast.stmt | ast.expr]]:
    if isinstance(node, Definition):
        names = [*names, node.name]
    if isinstance(node, ast.expr) or (isinstance(node, ast.stmt) and not _is_compound(node)):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_docstring and not isinstance(node, _UNCHANGED):
            yield ".".join(names), node
    elif not isinstance(node, ast.pattern):
        for _, _, child in _children(node):
            yield from _sites(child, names)


def _is_compound(node: ast.stmt) -> bool:
    return hasattr(node, "body") or isinstance(node, ast.Match)


def _children(node: ast.AST) -> Iterator[tuple[str, int | None, ast.AST]]:
    for field, value in ast.iter_fields(node):
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(child, ast.AST) and field not in _ANNOTATIONS:
                yield field, index, child


def _variants_of_site(site: ast.stmt | ast.expr) -> Iterator[ast.AST]:
    if isinstance(site, ast.stmt):
        yield ast.Pass()
    if not isinstance(site, ast.Raise):  # the wording of an error is the student's own
        yield from _variants(site)


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    """Give copies of `node`, each with one change somewhere inside it."""
    yield from _replacements(node)
    for field, index, child in _children(node):
        for variant in _variants(child) if field != "format_spec" else ():
            yield _with_child(node, field, index, variant)


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    yield from (operator() for operator in _OPERATORS.get(type(node), ()))
    match node:
        case ast.Constant(value):
            yield from map(ast.Constant, _other_constants(value))
        case ast.UnaryOp(ast.USub() | ast.Not() | ast.Invert(), operand):
            yield operand
        case ast.Attribute(value, "T"):
            yield value
        case ast.Call(ast.Name(name) as function) if name in _FUNCTIONS:
            yield _with(node, func=_with(function, id=_FUNCTIONS[name]))
        case ast.Call(ast.Attribute(attr=name) as function) if name in _METHODS:
            yield _with(node, func=_with(function, attr=_METHODS[name]))
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
    if isinstance(node, ast.Call) and any(keyword.arg == "axis" for keyword in node.keywords):
        yield _with(node, keywords=[keyword for keyword in node.keywords if keyword.arg != "axis"])


def _other_constants(value: object) -> list[Any]:
    match value:
        case bool():
            return [not value]
        case int():
            return [value + 1, value - 1] if value else [1]
        case float():
            return [value * 2 or 1.0]
        case str():
            return [value + "?"]
    return []


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed

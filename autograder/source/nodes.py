"""Answers questions about one parsed statement."""

import ast
import copy
import re
from collections.abc import Sequence
from functools import lru_cache

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom

_NOT_ENTERED = (
    ast.Name,
    ast.Constant,
    ast.FunctionDef,
    ast.AsyncFunctionDef,
    ast.ClassDef,
    ast.Lambda,
)
_LEFT_TO_DO = re.compile(r"#\s*(TODO|YOUR CODE HERE)", re.IGNORECASE)


def lines_of(node: ast.stmt) -> range:
    """Give the numbers of a statement's lines, its decorators' included."""
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or node.lineno) + 1)


@lru_cache(maxsize=256)  # each statement is asked several questions
def top_level_nodes(statement: ast.AST) -> Sequence[ast.AST]:
    """List a statement's nodes, without entering a definition or a comprehension's variable."""
    nodes = [statement]
    for node in nodes:
        if isinstance(node, ast.comprehension):
            nodes += [node.iter, *node.ifs]
        elif not isinstance(node, _NOT_ENTERED):
            nodes += ast.iter_child_nodes(node)
    return nodes


def bound_by(statement: ast.AST) -> set[str]:
    """Give the names that a top-level statement may bind."""
    names = set()
    for node in top_level_nodes(statement):
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(_imported_as(node))
        elif isinstance(node, Definition):
            names.add(node.name)
    return names


def imported_by(statement: ast.AST) -> set[str]:
    """Give the names that a top-level statement may import, with "*" for all of a module's."""
    aliases = (node for node in top_level_nodes(statement) if isinstance(node, ast.alias))
    return set(map(_imported_as, aliases))


def _imported_as(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def assigned_by(statement: ast.stmt) -> set[str]:
    """Give the names that a top-level statement assigns to or deletes, whole or in part."""
    names = set()
    for node in top_level_nodes(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            names.add(root_of(node))
        elif isinstance(node, ast.ExceptHandler):
            names.add(node.name or "")
    return names - {""}


def called_on(statement: ast.stmt) -> set[str]:
    """Give the names on which a top-level statement calls a method, as in `model.fit(X)`."""
    calls = (node.value for node in top_level_nodes(statement) if isinstance(node, ast.Expr))
    methods = (call.func for call in calls if isinstance(call, ast.Call))
    return {root_of(method) for method in methods if isinstance(method, ast.Attribute)} - {""}


def root_of(node: ast.AST) -> str:
    """Give the name that an expression such as `a.b[0](1)` starts from, or ""."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def made_global_by(definition: Definition) -> set[str]:
    """Give the names that a function declares `global` at the top of its body."""
    declarations = (node for node in definition.body if isinstance(node, ast.Global))
    return {name for declaration in declarations for name in declaration.names}


def called_in(statement: ast.stmt) -> set[str]:
    """Give the names that a statement calls, at any depth."""
    called = set()
    nodes: list[ast.AST] = [statement]
    for node in nodes:  # by hand, since this runs for every student and `ast.walk` is slow
        if type(node) is ast.Call and type(node.func) is ast.Name:
            called.add(node.func.id)
        for field in node._fields:
            if type(child := getattr(node, field)) is list:
                nodes += [item for item in child if isinstance(item, ast.AST)]
            elif isinstance(child, ast.AST) and type(child) is not ast.Name:
                nodes.append(child)
    return called


def decorators_of(definition: Definition) -> set[str]:
    """Give the names that the decorators of a definition, or of its methods, start from."""
    methods = definition.body if isinstance(definition, ast.ClassDef) else []
    marked = (node for node in (definition, *methods) if isinstance(node, Definition))
    return {root_of(mark) for node in marked for mark in node.decorator_list}


def undecorated(definition: Definition, names: set[str]) -> Definition:
    """Copy a definition, less the decorators that start from these names."""
    bare = copy.copy(definition)
    bare.decorator_list = [mark for mark in bare.decorator_list if root_of(mark) not in names]
    if isinstance(bare, ast.ClassDef):
        bare.body = [undecorated(n, names) if isinstance(n, Definition) else n for n in bare.body]
    return bare


def only_binds_a_name(node: ast.stmt) -> bool:
    """Say whether a statement is a definition that evaluates nothing, and so cannot fail."""
    if not isinstance(node, ast.FunctionDef) or node.decorator_list:
        return False
    defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
    return all(isinstance(default, ast.Constant) for default in defaults)


def is_unwritten(node: ast.stmt, lines: list[str]) -> bool:
    """Say whether a definition is still a stub. `lines` are those of its file."""
    if isinstance(node, ast.ClassDef) and node.bases and all(map(_does_nothing, node.body)):
        # An exception class needs no body, so only the stub's comment shows that it is untouched.
        return any(_LEFT_TO_DO.search(lines[number - 1]) for number in lines_of(node))
    return _is_empty(node)


def left_blank(node: ast.stmt) -> str:
    """Give the name of the variable if a statement is still the stub's `name = ...`, or else ""."""
    match node:
        case ast.Assign([ast.Name(name)], ast.Constant(value)) if value is Ellipsis:
            return name
    return ""


def replaces_a_definition(node: ast.stmt, lines: list[str]) -> bool:
    """Say whether a statement counts in place of an earlier definition of the same name.

    A leftover stub does not, and nor does scratch such as `cost = cost(...)`.
    """
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return isinstance(node.value, ast.Name | ast.Attribute | ast.Lambda)
    return isinstance(node, Definition) and not is_unwritten(node, lines)


def _is_empty(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(_is_empty, body))
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return _does_nothing(node)


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False


def is_main_guard(node: ast.stmt) -> bool:
    """Say whether a statement is `if __name__ == "__main__":`."""
    match node:
        case ast.If(ast.Compare(left, [ast.Eq()], [right])):
            sides = {getattr(side, "id", getattr(side, "value", "")) for side in (left, right)}
            return sides == {"__name__", "__main__"}
    return False


def is_self_check(node: ast.stmt) -> bool:
    """Say whether a statement is a notebook's `check("cost")`, which is no part of the work."""
    match node:
        case ast.ImportFrom("check", [ast.alias("check")]):
            return True
        case ast.Expr(ast.Call(ast.Name("check"), [] | [ast.Constant() | ast.Name()])):
            return True
    return False


def only_tries_out(node: ast.stmt) -> bool:
    """Say whether a statement is text, or a call such as `print(...)` whose result is unused."""
    match node:
        case ast.Expr(ast.Call(ast.Name())):
            return True
    return _does_nothing(node) or is_main_guard(node)


def one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """Cut an import up, so that in `import missing, numpy` the second survives the first."""
    parts: list[ast.stmt]
    if isinstance(node, ast.Import):
        parts = [ast.Import([alias]) for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        parts = [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
    else:
        return [node]
    return [ast.copy_location(part, node) for part in parts]

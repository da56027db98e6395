"""Finds the names of a program whose values can change while it runs."""

import ast

from autograder.source.compiling import Statement, StatementKind
from autograder.source.nodes import Definition, assigned_by, root_of
from autograder.source.program import CompiledWork

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Constant = (
    ast.Constant | ast.UnaryOp | ast.BinOp | ast.Tuple | ast.operator | ast.unaryop | ast.Load
)
_Container = ast.List | ast.Dict | ast.Set | ast.Call | ast.comprehension
_PLAIN_DECORATORS = ("dataclass", "dataclasses", "staticmethod", "classmethod", "property")
_OWN_CLASS = ("cls", "type")
# No call of these libraries leaves anything behind for a later one, unless it is a setting or seed.
_WITHOUT_STATE = frozenset(
    {"numpy", "scipy", "pandas", "sklearn", "math", "time", "timeit", "random", "statistics"}
    | {"itertools", "functools", "collections", "heapq", "copy", "operator", "typing", "csv"}
    | {"dataclasses", "json", "re", "bisect", "fractions", "numbers", "string", "__future__"}
)
_DRAWS_WITH_MATPLOTLIB = ("pylab", "seaborn", "mpl_toolkits")


def changeable_names(program: CompiledWork) -> set[str]:
    """Give the variables that are no constants, and the definitions that remember something."""
    names = set(program.made_global)
    imported = program.defined_by(StatementKind.IMPORT)
    for statement in program.statements:
        node = statement.node
        if node is None or statement.kind is StatementKind.IMPORT:
            continue
        if statement.kind is StatementKind.OTHER and not _binds_a_constant(node):
            names |= assigned_by(node).union(statement.defines)
        written = _stored_into(node) if isinstance(node, Definition) else set()
        names |= written & statement.uses & (program.functions | imported)
        if isinstance(node, Definition) and (_remembers(node) or written.intersection(_OWN_CLASS)):
            names.add(node.name)
    return names


def libraries_with_state(statement: Statement) -> set[str]:
    """Give the packages that an import brings in, apart from those which keep no state."""
    roots = {"matplotlib" if r in _DRAWS_WITH_MATPLOTLIB else r for r in packages_of(statement)}
    return roots - _WITHOUT_STATE


def packages_of(statement: Statement) -> set[str]:
    """Give the top-level packages that an import names."""
    match statement.node:
        case ast.Import(aliases):
            return {alias.name.partition(".")[0] for alias in aliases}
        case ast.ImportFrom(module):
            return {(module or "").partition(".")[0]}
    return {name.partition(".")[0] for name in statement.uses}


def _binds_a_constant(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), value=ast.expr() as value):
            return all(isinstance(part, _Constant) for part in ast.walk(value))
    return False


def _stored_into(definition: Definition) -> set[str]:
    """Give the names whose attributes a definition sets."""
    attributes = (node for node in ast.walk(definition) if type(node) is ast.Attribute)
    return {root_of(node) for node in attributes if type(node.ctx) is not ast.Load}


def _remembers(definition: Definition) -> bool:
    """Say whether a definition has a cache, a mutable default or a mutable class attribute."""
    if any(root_of(mark) not in _PLAIN_DECORATORS for mark in definition.decorator_list):
        return True
    held: list[ast.AST]
    if isinstance(definition, _Function):
        held = [*definition.args.defaults, *filter(None, definition.args.kw_defaults)]
    else:
        inner = [node for node in definition.body if isinstance(node, Definition)]
        held = [node for node in definition.body if not isinstance(node, Definition)]
        names = (getattr(node, "attr", "") for node in ast.walk(definition))
        if any(map(_remembers, inner)) or "__class__" in names:
            return True
    return any(isinstance(node, _Container) for part in held for node in ast.walk(part))

"""Tweaks that rewrite one formula as a right solution has it, in the student's own variables."""

import ast
import copy
import re
from collections.abc import Iterator
from itertools import permutations

from autograder.source.routines import Routine
from autograder.source.tweaks.draft import Draft, Tweak

_COST = 2.9
_MAX_VARIABLES = 2  # of the student's own, in one formula
_MAX_PARTS = 8
_MAX_CHARACTERS = 400
_SIZE = re.compile(r"len\(\w+\)|\w+\.(shape(\[\d\])?|size)")


def borrowed_formulas(draft: Draft) -> list[list[str]]:
    """List each formula of the solution in terms of the parameters alone, and then its parts."""
    solution = draft.vocabulary.namesake(draft.routine)
    if not solution or len(solution.parameters) != len(draft.routine.parameters):
        return []
    ours = map(ast.Name, draft.routine.parameters)
    known: dict[str, ast.expr] = dict(zip(solution.parameters, ours, strict=True))
    formulas = []
    for statement in solution.node.body:
        if isinstance(statement, ast.Assign | ast.Return) and statement.value:
            value = _Inliner(known).visit(copy.deepcopy(statement.value))
            nodes = (
                n for n in ast.walk(value) if isinstance(n, ast.Call | ast.BinOp | ast.Subscript)
            )
            parts = list(dict.fromkeys([ast.unparse(value), *map(ast.unparse, nodes)]))
            if len(parts[0]) > _MAX_CHARACTERS:
                break
            formulas.append(parts[: _MAX_PARTS + 1])
            match statement:
                case ast.Assign([ast.Name(name)]):
                    known[name] = value
    return formulas


class _Inliner(ast.NodeTransformer):
    def __init__(self, known: dict[str, ast.expr]) -> None:
        self._known = known

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._known.get(node.id, node) if isinstance(node.ctx, ast.Load) else node


def of_formula(draft: Draft, node: ast.expr, formulas: list[list[str]]) -> Iterator[Tweak]:
    """Give the tweaks that put one of the formulas in place of an expression.

    Each still uses every earlier result that the expression did. Otherwise the whole solution, put
    on the last line, would mend a slip on any other.
    """
    routine = draft.routine
    names = dict.fromkeys(n.id for n in ast.walk(node) if isinstance(n, ast.Name))
    inner = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    defined = [s.name for s in routine.statements if isinstance(s, ast.FunctionDef)]
    free = {*routine.parameters, *inner, *_sizes(draft, routine)}
    earlier = [name for name in names if name in routine.variables and name not in free]
    called = [name for name in names if name in (*draft.functions, *defined)]
    if len(earlier) > _MAX_VARIABLES or isinstance(node, ast.Name | ast.Constant | ast.List):
        return
    texts = [] if earlier else [part for parts in formulas for part in parts]
    for whole, *parts in formulas if earlier else ():
        for chosen in permutations(parts, len(earlier)):
            text = whole
            for part, name in zip(chosen, earlier, strict=True):
                text = text.replace(part, name) if part in text else ""
            texts.append(text)
    for text in dict.fromkeys(texts):
        if text and all(f"{name}(" in text for name in called):
            yield draft.put(node, text, _COST)


def _sizes(draft: Draft, routine: Routine) -> set[str]:
    """Give the variables that only hold a length."""
    sizes, others = set[str](), set[str]()
    for statement in routine.statements:
        if isinstance(statement, ast.Assign | ast.AugAssign):
            names = (n for n in ast.walk(statement) if isinstance(n, ast.Name))
            is_size = isinstance(statement, ast.Assign) and _SIZE.fullmatch(
                draft.of(statement.value)
            )
            (sizes if is_size else others).update(n.id for n in names if type(n.ctx) is ast.Store)
    return sizes - others

"""Finds the parts of a block that the exercises may need, though the block never reaches them."""

import ast
import re
from functools import lru_cache

from autograder.source.nodes import (
    Definition,
    bound_by,
    is_main_guard,
    is_self_check,
    is_unwritten,
    one_import_each,
)

_Supplies = ast.Import | ast.ImportFrom | Definition


def spares_in(block: ast.stmt, text: str) -> list[ast.stmt]:
    """Give what follows the first line of a `try`, and the imports and definitions of a guard.

    A guard's variables are left out: a function that reads one has a slip, which should show.
    """
    if isinstance(block, ast.Try):
        parts = [part for node in block.body for part in one_import_each(node)][1:]
        spares = [part for part in parts if isinstance(part, _Supplies | ast.Assign)]
        return [part for part in spares if not bound_by(part) & _optional_in(text)]
    if isinstance(block, ast.If) and is_main_guard(block):
        nodes = (n for n in block.body if isinstance(n, _Supplies) and not _is_no_work(n))
        return [p for node in nodes for p in one_import_each(node) if "*" not in bound_by(p)]
    return []


def _is_no_work(node: ast.stmt) -> bool:
    return is_self_check(node) or (isinstance(node, ast.FunctionDef) and is_unwritten(node, []))


@lru_cache(maxsize=1)
def _optional_in(text: str) -> set[str]:
    """Give the names that the work tests before it uses them, and so can manage without."""
    return set(re.findall(r"\b(?:if|not) +(\w+) *(?::|else\b|and\b|or\b|is\b|[=!]= *None)", text))

"""Turns a student's wrong function into the draft of an entry for `mistakes.py`."""

import ast
import copy
import hashlib
from collections.abc import Collection

from autograder.model.work import Work
from autograder.source.excerpts import Excerpt, excerpts
from autograder.source.nodes import Definition

_SAYS = "TODO: say in plain words what goes wrong."
_NUDGE = "TODO: a question that points the way."


def draft_entry(work: Work, exercise: str, exercises: Collection[str], module: str) -> str | None:
    """Draft an entry from a student's function, or give None if it cannot stand alone.

    `module` is the reference's name. The entry calls the reference's other exercises. Its helpers
    come along under new names, so that they replace nothing in the catalogue.
    """
    others = set(exercises) - {exercise}
    found = excerpts(work, [exercise], without=others)
    entry = next((excerpt.node for excerpt in found if excerpt.name == exercise), None)
    if not isinstance(entry, Definition) or any(_imports_own_file(e, work) for e in found):
        return None
    try:
        name = f"{exercise}_{hashlib.sha256(ast.dump(entry).encode()).hexdigest()[:4]}"
        imports = {ast.unparse(e.node): None for e in found if _is_import(e.node)}
        helpers = [e for e in found if not _is_import(e.node) and e.node is not entry]
        renaming = {e.name: f"{name}_{e.name.strip('_')}" for e in helpers} | {exercise: name}
        entry = copy.deepcopy(entry)
        nodes = [*(copy.deepcopy(helper.node) for helper in helpers), entry]
        for node in nodes:
            _rename(node, renaming)
        body = entry.body[1:] if ast.get_docstring(entry) else entry.body
        entry.body = [ast.Expr(ast.Constant(_SAYS)), *body]
        *support, code = map(ast.unparse, nodes)
    except (RecursionError, ValueError):  # too deep, or a number too long to write
        return None
    names = {n.id for node in nodes for n in ast.walk(node) if isinstance(n, ast.Name)}
    if called := sorted(names & others):
        imports[f"from {module} import {', '.join(called)}"] = None
    decorated = f'@mistake("{exercise}", nudge="{_NUDGE}")\n{code}'
    return "\n\n\n".join(filter(None, ["\n".join(imports), *support, decorated])) + "\n"


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _imports_own_file(excerpt: Excerpt, work: Work) -> bool:
    match excerpt.node:
        case ast.Import(aliases):
            modules = [alias.name for alias in aliases]
        case ast.ImportFrom(module):
            modules = [module or ""]
        case _:
            return False
    own = {"", *(helper.module.partition(".")[0] for helper in work.helpers)}
    return any(module.partition(".")[0] in own for module in modules)


def _rename(statement: ast.stmt, renaming: dict[str, str]) -> None:
    """Rename a statement's names in place, and drop annotations, which only lengthen an entry."""
    parameters = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    if isinstance(statement, Definition):
        statement.name = renaming[statement.name]
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and node.id not in parameters:
            node.id = renaming.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None

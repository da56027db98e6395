"""Makes a stub from a solution, for an imported suite that comes without one."""

import ast
import copy
import re
from collections.abc import Collection
from pathlib import Path

from autograder.authoring.reference import BEGIN, read_reference
from autograder.source.catalogue import read_source_file
from autograder.source.nodes import Definition, Import, bound_by
from autograder.suites.foreign.trimming import words_in

_UNWRITTEN = ast.parse("raise NotImplementedError").body


def stub_of(solution: Path, tested: Collection[str], *, with_doctests: bool) -> str:
    """Give the headings of what the tests use. `tested` has every name that they mention."""
    text, tree = read_source_file(solution)
    if BEGIN in text:
        return read_reference(solution).stub()
    kept = [
        _hollow(node, tested, with_doctests)
        for node in tree.body
        if not isinstance(node, Import) and bound_by(node).intersection(tested)
    ]
    headings = [part for parts in kept for part in parts]
    used = words_in("\n".join(map(ast.unparse, headings)))
    lacking = used - {name for node in headings for name in bound_by(node)}
    before = [
        part
        for node in tree.body
        if bound_by(node) & {*lacking, "annotations"}
        or (isinstance(node, Import) and _is_reexport(node, tested))
        for part in ([node] if isinstance(node, Import) else _hollow(node, tested, with_doctests))
    ]
    body = sorted([*_docstring(tree, with_doctests), *before, *headings], key=lambda n: n.lineno)
    first_line = text.partition("\n")[0] + "\n" if text.startswith("#!") else ""
    blocks = [("\n\n" if isinstance(node, Definition) else "") + _written(node) for node in body]
    return first_line + ("\n".join(blocks).strip() or "# Write your program here.") + "\n"


def _is_reexport(node: Import, tested: Collection[str]) -> bool:
    return isinstance(node, ast.ImportFrom) and bool(
        node.level and bound_by(node).intersection(tested)
    )


def _written(node: ast.stmt) -> str:
    return ast.unparse(ast.Module([node], []))


def _docstring(node: ast.Module | Definition, with_doctests: bool) -> list[ast.stmt]:
    text = ast.get_docstring(node, clean=False) or ""
    if ">>>" in text and not with_doctests:
        text = text.partition(">>>")[0].rstrip()
    return [ast.Expr(ast.Constant(text), lineno=0, col_offset=0)] if text.strip() else []


def _hollow(node: ast.stmt, tested: Collection[str], with_doctests: bool) -> list[ast.stmt]:
    """Give a definition with no code in it, or a variable with no value."""
    if not isinstance(node, Definition):
        is_assignment = isinstance(node, ast.Assign | ast.AnnAssign)
        names = sorted(bound_by(node)) if is_assignment else []
        blanks = [ast.parse(f"{name} = None").body[0] for name in names]
        if isinstance(node, ast.AnnAssign) and not node.value:
            blanks = [node]
        return [ast.copy_location(blank, node) for blank in blanks]
    shell = copy.copy(node)
    shell.body = _docstring(node, with_doctests)
    if not isinstance(node, ast.ClassDef):
        shell.body += _UNWRITTEN
        return [shell]
    is_enum = bool(re.search(r"Enum|Flag", " ".join(map(ast.unparse, node.bases))))
    for member in node.body:
        # An enumeration's members and a record's fields are part of its heading.
        if isinstance(member, ast.AnnAssign) or (is_enum and isinstance(member, ast.Assign)):
            shell.body.append(member)
        elif any(name in tested or name == "__init__" for name in bound_by(member)):
            shell.body += _hollow(member, tested, with_doctests)
    shell.body = shell.body or [ast.Pass()]
    return [shell]

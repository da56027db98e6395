"""Says which lines of a file may be shown as the place of an error."""

import ast
from collections.abc import Collection

from autograder.model.work import SourceFile
from autograder.source.nodes import lines_of
from autograder.source.statements import Unparsed, split


def statement_starts(source: SourceFile, exercises: Collection[str]) -> dict[int, int]:
    """Map each line on which code can run to the first line of its statement."""
    lines = source.text.split("\n")
    starts: dict[int, int] = {}
    for piece in split(source, exercises):
        if isinstance(piece, Unparsed):
            starts[piece.line] = piece.line
            continue
        for node in ast.walk(piece):
            if isinstance(node, ast.stmt | ast.ExceptHandler):
                starts |= {n: node.lineno for n in _own_lines(node) if _has_code(lines[n - 1])}
    return starts


def _own_lines(node: ast.stmt | ast.ExceptHandler) -> range:
    """Give a statement's lines, without those of the statements inside it."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return range(0)  # a docstring never runs
    lines = lines_of(node) if isinstance(node, ast.stmt) else range(node.lineno, node.lineno + 1)
    body = node.cases[0].body if isinstance(node, ast.Match) else getattr(node, "body", None)
    return range(lines.start, max(lines_of(body[0]).start, node.lineno + 1)) if body else lines


def _has_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")

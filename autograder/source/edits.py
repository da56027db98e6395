"""Edits a work's text so that every line keeps its number."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.model.work import Work


@dataclass(frozen=True, order=True)
class TextEdit:
    """Text to put at one place in a work."""

    module: int
    line: int
    column: int  # in bytes, as `ast` counts
    text: str
    replaces: int = 0  # how many bytes go


def wrapped(module: int, node: ast.expr, function: str) -> list[TextEdit]:
    """Give the edits that pass an expression through a function."""
    return [
        TextEdit(module, node.lineno, node.col_offset, f"{function}("),
        TextEdit(module, node.end_lineno or 0, node.end_col_offset or 0, ")"),
    ]


def edited(work: Work, edits: Iterable[TextEdit]) -> Work:
    """Give a copy of the work with the edits made."""
    sources = [*work.helpers, work.main]
    by_module = defaultdict(list)
    for edit in sorted(edits, reverse=True):
        by_module[edit.module].append(edit)
    for module, own in by_module.items():
        lines = sources[module].text.encode().split(b"\n")
        for edit in own:
            line = lines[edit.line - 1]
            rest = line[edit.column + edit.replaces :]
            lines[edit.line - 1] = line[: edit.column] + edit.text.encode() + rest
        sources[module] = replace(sources[module], text=b"\n".join(lines).decode())
    return replace(work, main=sources[-1], helpers=tuple(sources[:-1]))

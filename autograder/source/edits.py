"""Edits source text so that every line keeps its number."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.model.work import SourceFile, Work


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
    lines = [source.text.split("\n") for source in sources]
    for edit in sorted(edits, reverse=True):
        line = lines[edit.module][edit.line - 1].encode()
        before, after = line[: edit.column], line[edit.column + edit.replaces :]
        lines[edit.module][edit.line - 1] = before.decode() + edit.text + after.decode()
    *helpers, main = map(with_lines, sources, lines)
    return replace(work, main=main, helpers=tuple(helpers))


def commented_out(source: SourceFile, spans: Iterable[range]) -> SourceFile:
    """Give a copy of a file in which these lines are comments."""
    gone = {number for span in spans for number in span}
    lines = enumerate(source.text.split("\n"), 1)
    return with_lines(source, (f"# {line}" if number in gone else line for number, line in lines))


def with_lines(source: SourceFile, lines: Iterable[str]) -> SourceFile:
    """Give a copy of a file with these lines, each in place of the line of the same number."""
    return replace(source, text="\n".join(lines))

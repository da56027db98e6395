"""Rewrites work that cannot be imported, so that each accident costs only what it touched."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from autograder.model.work import SourceFile, Work
from autograder.source.compiling import StatementKind
from autograder.source.edits import with_lines
from autograder.source.nodes import lines_of
from autograder.source.program import CompiledWork
from autograder.source.statements import Unparsed, split

_MAX_METHODS = 5
_METHOD = re.compile(r"([ \t]+)(?:async +)?def +([A-Za-z_]\w*)")


@dataclass(frozen=True)
class _Cut:
    lines: range
    says: str
    instead: str = ""  # one line, which goes at `line`
    line: int = 0


def without_accidents(
    work: Work, wanted: Mapping[str, Mapping[str, bool]], *, experiments: bool
) -> Work:
    """Give the work less its syntax errors, and perhaps its experiments. `notes` says what went.

    `wanted` has the names that the tests take from each file, and whether each is a function or
    a class. One of those that is broken or absent becomes a function that raises an error. Every
    line keeps its number.
    """
    names = {name for some in wanted.values() for name in some}
    sources, notes = [], list[str]()
    *helpers, main = (_without_broken_methods(each, notes) for each in (*work.helpers, work.main))
    program = CompiledWork(replace(work, main=main, helpers=tuple(helpers)), names)
    for module, source in enumerate(program.sources):
        cuts = list(_broken(program, module, names)) if source.name.endswith(".py") else []
        if experiments and wanted.get(source.name):  # in a script, they are the work
            cuts += _experiments(program, module)
        lines = source.text.split("\n")
        for cut in sorted(cuts, key=lambda cut: cut.lines.start):
            for number in cut.lines:
                lines[number - 1] = cut.instead if number == (cut.line or cut.lines.start) else ""
            notes.append(f"{source.label(cut.line or cut.lines.start)}: {cut.says}")
        defined = {name for s in program.statements if s.module == module for name in s.defines}
        definitions = {name for name, is_one in wanted.get(source.name, {}).items() if is_one}
        for name in () if "*" in defined else sorted(definitions - defined):
            lines.append(_raising(name, "NotImplementedError", f"{name} is not written yet"))
            notes.append(f"{source.name} has no `{name}`.")
        sources.append(with_lines(source, lines))
    *helpers, main = sources
    return replace(work, main=main, helpers=tuple(helpers), notes=tuple(notes))


def _raising(name: str, error: str, says: str) -> str:
    return f"def {name}(*args, **kwargs): raise {error}({says!r})"


def _without_broken_methods(source: SourceFile, notes: list[str]) -> SourceFile:
    """Make each method with a syntax error raise it, so that the rest of its class can load."""
    lines = source.text.split("\n")
    for _ in range(_MAX_METHODS if source.name.endswith(".py") else 0):
        pieces = (p for p in split(with_lines(source, lines), ()) if isinstance(p, Unparsed))
        found = ((piece, _method_at(lines, piece)) for piece in pieces)
        piece, span = next(((piece, span) for piece, span in found if span), (None, range(0)))
        heading = next(filter(None, (_METHOD.match(lines[number - 1]) for number in span)), None)
        if not piece or not heading:
            break
        for number in span:
            lines[number - 1] = ""
        lines[piece.line - 1] = heading[1] + _raising(heading[2], piece.kind, piece.message)
        says = f"skipped the method `{heading[2]}`. {piece.kind}: {piece.message}."
        notes.append(f"{source.label(piece.line)}: {says}")
    return with_lines(source, lines)


def _method_at(lines: list[str], piece: Unparsed) -> range:
    """Give the lines of the method that holds a syntax error, or none if it is in no method."""
    before = lines[piece.first_line - 1 : piece.line]
    headings = [
        (n, m) for n, line in enumerate(before, piece.first_line) if (m := _METHOD.match(line))
    ]
    if not headings or not any(line.startswith("class ") for line in before):
        return range(0)
    indent = headings[0][1][1]
    start = max(number for number, heading in headings if heading[1] == indent)
    ends = re.compile(rf"[^\s#)\]}}\"']|{indent}(@|def |async def )")
    stop = next(
        (n for n in range(start + 1, len(lines) + 1) if ends.match(lines[n - 1])), len(lines) + 1
    )
    while lines[start - 2].startswith(f"{indent}@"):
        start -= 1
    return range(start, stop) if piece.line < stop else range(0)


def _broken(program: CompiledWork, module: int, names: set[str]) -> Iterator[_Cut]:
    source = program.sources[module]
    starts = sorted({*_starts(source, names), source.text.count("\n") + 2})
    spans = [range(start, stop) for start, stop in pairwise(starts)]
    for piece in (piece for home, piece in program.unparsed if home == module):
        lines = next((span for span in spans if piece.first_line in span), spans[-1])
        what = f"this definition of `{piece.name}`" if piece.name else "this statement"
        says = f"{piece.kind}: {piece.message}"
        is_name = re.fullmatch(r"[A-Za-z_]\w*", piece.name)
        instead = _raising(piece.name, piece.kind, piece.message) if is_name else ""
        yield _Cut(
            lines, f"skipped {what}. {says}.", instead, piece.line if piece.line in lines else 0
        )


def _starts(source: SourceFile, names: set[str]) -> Iterator[int]:
    for piece in split(source, names):
        yield piece.first_line if isinstance(piece, Unparsed) else lines_of(piece).start


def _experiments(program: CompiledWork, module: int) -> Iterator[_Cut]:
    """Give the statements that neither make nor change anything that the tests draw on."""
    own = [statement for statement in program.statements if statement.module == module]
    text = program.sources[module].text.split("\n")
    idle = [s for s in own if _is_idle("\n".join(text[s.lines.start - 1 : s.lines.stop - 1]))]
    fillers = idle + [s for s in program.statements if s.changes & program.needed]
    needed = program.reach(program.needed.union(*(statement.uses for statement in fillers)))
    kept = {
        line
        for s in own
        if s.kind not in (StatementKind.OTHER, StatementKind.IMPORT)
        or s in fillers
        or {*needed, "*", "annotations"}.intersection(s.defines)
        for line in s.lines
    }
    for lines in dict.fromkeys(statement.lines for statement in own):
        if lines and kept.isdisjoint(lines):
            yield _Cut(lines, "skipped this statement, which the tests do not need.")


def _is_idle(statement: str) -> bool:
    """Say whether a statement does nothing on import, so that to skip it would only confuse."""
    try:
        match ast.parse(statement).body:
            case [ast.Expr(ast.Constant())] | [ast.If(ast.Compare(ast.Name("__name__")))]:
                return True
    except SyntaxError:
        return False
    return False

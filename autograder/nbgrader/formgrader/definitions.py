"""Divides a student's code into the definition that was graded for each exercise, and the rest."""

import ast
from bisect import bisect
from collections.abc import Collection
from itertools import pairwise

from autograder.model.work import Work
from autograder.source.compiling import StatementKind
from autograder.source.excerpts import excerpts
from autograder.source.nodes import Definition, bound_by, lines_of
from autograder.source.program import CompiledWork
from autograder.source.statements import Unparsed, split

# A written definition beats anything else that binds its name, and a leftover stub beats nothing.
_RANKS = {StatementKind.FALLBACK: -1, StatementKind.DEFINITION: 1}


def divide(work: Work, exercises: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """Give the text of each exercise's graded definition, and what is left of each file."""
    sources = [*work.helpers, work.main]
    statements = [split(source, exercises) for source in sources]
    bindings = [
        (name, (module, piece.line if isinstance(piece, Unparsed) else piece.lineno))
        for module, pieces in enumerate(statements)
        for piece in pieces
        for name in ([piece.name] if isinstance(piece, Unparsed | Definition) else bound_by(piece))
        if name in exercises
    ]
    graded = dict(bindings)
    if len(graded) < len(bindings):  # compiling takes several times as long, and is seldom needed
        graded = _graded_lines(work, exercises)
    definitions: dict[str, str] = {}
    rest = []
    for module, (source, pieces) in enumerate(zip(sources, statements, strict=True)):
        lines = source.text.split("\n")
        firsts = {p.first_line if isinstance(p, Unparsed) else lines_of(p).start for p in pieces}
        cuts = sorted({1, *firsts, len(lines) + 1})
        texts = ["\n".join(lines[start - 1 : end - 1]) for start, end in pairwise(cuts)]
        shown = {n: bisect(cuts, line) - 1 for n, (home, line) in graded.items() if home == module}
        definitions |= {name: texts[index] for name, index in shown.items()}
        if left := [text for index, text in enumerate(texts) if index not in shown.values()]:
            rest.append("\n".join([f"# {source.name}", *left]))
    return definitions, rest


def _graded_lines(work: Work, exercises: Collection[str]) -> dict[str, tuple[int, int]]:
    """Give the module and line of the statement that counts, where several bind one name."""
    program = CompiledWork(work, exercises)
    ranked = sorted(program.statements, key=lambda statement: _RANKS.get(statement.kind, 0))
    graded = {name: (s.module, s.line) for s in ranked for name in s.defines if name in exercises}
    for excerpt in excerpts(work, exercises):
        if excerpt.name in exercises and isinstance(excerpt.node, ast.Assign | ast.AnnAssign):
            # `cost = faster_cost` replaces a definition, which `cost = cost(...)` does not.
            graded[excerpt.name] = program.sources.index(excerpt.source), excerpt.node.lineno
    return graded

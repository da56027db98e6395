"""Divides a student's code into the definition that was graded for each exercise, and the rest."""

import ast
from bisect import bisect
from collections.abc import Collection
from itertools import pairwise

from autograder.model.work import Work
from autograder.source.compiling import StatementKind
from autograder.source.excerpts import excerpts
from autograder.source.nodes import lines_of
from autograder.source.program import CompiledWork
from autograder.source.statements import Unparsed, split

# A written definition beats anything else that binds its name, and a leftover stub beats nothing.
_RANKS = {StatementKind.FALLBACK: -1, StatementKind.DEFINITION: 1}


def divide(work: Work, exercises: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """Give the text of each exercise's graded definition, and what is left of each file."""
    program = CompiledWork(work, exercises)
    ranked = sorted(program.statements, key=lambda statement: _RANKS.get(statement.kind, 0))
    graded = {name: (s.module, s.line) for s in ranked for name in s.defines if name in exercises}
    for excerpt in excerpts(work, exercises):
        if excerpt.name in exercises and isinstance(excerpt.node, ast.Assign | ast.AnnAssign):
            # `cost = faster_cost` replaces a definition, which `cost = cost(...)` does not.
            graded[excerpt.name] = program.sources.index(excerpt.source), excerpt.node.lineno
    definitions: dict[str, str] = {}
    rest = []
    for module, source in enumerate(program.sources):
        lines, pieces = source.text.split("\n"), split(source, exercises)
        firsts = {p.first_line if isinstance(p, Unparsed) else lines_of(p).start for p in pieces}
        cuts = sorted({1, *firsts, len(lines) + 1})
        texts = ["\n".join(lines[start - 1 : end - 1]) for start, end in pairwise(cuts)]
        shown = {n: bisect(cuts, line) - 1 for n, (home, line) in graded.items() if home == module}
        definitions |= {name: texts[index] for name, index in shown.items()}
        if left := [text for index, text in enumerate(texts) if index not in shown.values()]:
            rest.append("\n".join([f"# {source.name}", *left]))
    return definitions, rest

"""copydetect's fingerprints of the code that a student wrote for the exercises."""

import ast
import copy
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, groupby

import numpy as np
from copydetect.utils import filter_code, hashed_kgrams
from numpy.typing import NDArray

from autograder.model.work import Work
from autograder.source.excerpts import Excerpt, excerpts
from autograder.source.nodes import Definition
from autograder.source.statements import parsed

# Characters in a fingerprint, after every name has become one letter.
LENGTH = 15
# Some fifty times a whole solution. Code past this is not compared.
_MAX_CHARACTERS = 100_000
_BLOCKS = ("body", "orelse", "handlers", "finalbody", "cases")
_NOT_LOGIC = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Pass


@dataclass(frozen=True)
class Passage:
    """The fingerprints of one definition.

    `lines[i]` spans the statement that the i-th character of the filtered code comes from.
    """

    excerpt: Excerpt
    hashes: NDArray[np.int64]
    lines: list[range]

    def lines_with(self, wanted: NDArray[np.int64]) -> set[int]:
        """Give the lines of each statement that these fingerprints cover at least half of."""
        covered = np.convolve(np.isin(self.hashes, wanted), np.ones(LENGTH))
        hits, sizes = Counter(compress(self.lines, covered)), Counter(self.lines)
        return {line for span in hits if 2 * hits[span] >= sizes[span] for line in span}


class Fingerprinter:
    """Takes the fingerprints of what students added to the starter file.

    Every fingerprint is kept. Winnowing would choose among them by `hash()`, which Python salts
    anew in each process, and so the leads would change from run to run.
    """

    def __init__(self, exercises: Collection[str] | None, starter: Work) -> None:
        """`exercises` name the functions to compare. With None, all the code is compared."""
        self._exercises = exercises
        given = self._excerpts(starter)
        self._starter = {(e.name, text) for e in given for _, text in _statements(e.node)}

    def passages(self, work: Work) -> Iterator[Passage]:
        """Give a passage for each definition that has enough of the student's own code."""
        room = _MAX_CHARACTERS
        for excerpt in self._excerpts(work):
            filtered: list[str] = []
            lines: list[range] = []
            for span, text in _statements(excerpt.node):
                if (excerpt.name, text) not in self._starter and len(text) <= room:
                    room -= len(text)
                    filtered.append(_filtered(text))
                    lines += [span] * len(filtered[-1])
            if len(lines) >= LENGTH:
                yield Passage(excerpt, hashed_kgrams("".join(filtered), LENGTH), lines)

    def _excerpts(self, work: Work) -> list[Excerpt]:
        if self._exercises is not None:
            return excerpts(work, self._exercises)
        found = []
        for source in (*work.helpers, work.main):
            nodes = parsed(source, ())
            for is_loose, run in groupby(nodes, lambda node: not isinstance(node, Definition)):
                for node in [_as_one(list(run))] if is_loose else run:
                    found.append(Excerpt(getattr(node, "name", "top level"), source, node))
        return found


def _as_one(statements: list[ast.stmt]) -> ast.stmt:
    """Make one statement that holds these, and adds no fingerprint of its own."""
    block = ast.Pass(lineno=statements[0].lineno, end_lineno=statements[-1].end_lineno)
    vars(block)["body"] = statements
    return block


def _statements(definition: ast.stmt) -> Iterator[tuple[range, str]]:
    """Give each statement's lines and its text, without its blocks, layout or comments."""
    waiting: list[ast.AST] = [definition]
    while waiting:
        node = copy.copy(waiting.pop())
        inner = [child for block in _BLOCKS for child in getattr(node, block, [])]
        waiting += reversed(inner)
        vars(node).update((block, []) for block in _BLOCKS if hasattr(node, block))
        is_string = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node, ast.stmt) and not isinstance(node, _NOT_LOGIC) and not is_string:
            last = node.lineno if inner else node.end_lineno or node.lineno
            try:
                yield range(node.lineno, last + 1), ast.unparse(node)
            except (RecursionError, ValueError):  # too deep, or a number too long to write
                continue


@lru_cache(maxsize=4096)
def _filtered(statement: str) -> str:
    return str(filter_code(statement, "", language="python")[0]) + ";"

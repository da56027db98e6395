"""Finds the work that a notebook has in text cells, or in cells that are out of order."""

import ast
import re
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, replace

from autograder.base.wording import listed
from autograder.intake.lifting import without_repeats
from autograder.intake.mending import Mended, with_plain_spaces
from autograder.intake.stub import Stub
from autograder.intake.text import NotebookCell, join_cells
from autograder.model.work import Sighting, SourceFile, Work
from autograder.source.edits import commented_out
from autograder.source.nodes import Import, bound_by, lines_of, replaces_a_definition
from autograder.source.program import CompiledWork
from autograder.source.scanning import cell_spans
from autograder.source.statements import parsed

_FENCE = re.compile(r"(?m)^ {0,3}(?:```|~~~).*")
_OPENS_AS_CODE = re.compile(r"(?:\s*+#.*+)*+\s*+(?:(?:def|class|import|from) |@|\w+ *=)")
_MAX_NOTES = 20


def with_text_cells(code: SourceFile, cells: list[NotebookCell], stub: Stub) -> Mended:
    """Add the Markdown and raw cells that are nothing but code, if one has a missing exercise."""
    texts = [replace(c, text=with_plain_spaces(c.text)) for c in cells if not c.is_code]
    holding = [cell for cell in texts if "def " in cell.text or "class " in cell.text]
    missing = set(stub.exercises) - stub.answers_in(code.text).keys() if holding else set()
    notes, sightings, added = [], [], []
    for cell in holding:
        found = [name for name in stub.answers_in(_as_code(cell).text) if name in missing]
        where = f"{code.name}, cell {cell.number}"
        if found and _is_only_code(cell.text):
            notes.append(
                f"{where} is not a code cell. Its {listed(found)} was graded all the same."
            )
            added.append(cell)
        else:
            sightings += [Sighting(name, where) for name in found]
    if not added:
        return Mended(code, (), tuple(sightings))
    taken = {cell.number for cell in added}
    added += _supporting(code, [cell for cell in texts if cell.number not in taken], stub)
    everything = [*(cell for cell in cells if cell.is_code), *map(_as_code, added)]
    source = join_cells(code.name, code.module, sorted(everything, key=lambda cell: cell.number))
    numbers = {cell.number for cell in added}
    spans = [span for number, span in cell_spans(source).items() if number in numbers]
    return Mended(without_repeats(source, spans, stub), tuple(notes[:_MAX_NOTES]), tuple(sightings))


def _as_code(cell: NotebookCell) -> NotebookCell:
    return replace(cell, text=_FENCE.sub("#", cell.text))


def _is_only_code(text: str) -> bool:
    """Say whether a text cell has no prose. Code amid prose may be the handout's own example."""
    pieces = _FENCE.split(text)
    if len(pieces) == 1:
        return bool(_OPENS_AS_CODE.match(text))
    return not "".join(pieces[::2]).strip()


def _supporting(code: SourceFile, texts: list[NotebookCell], stub: Stub) -> list[NotebookCell]:
    """List the text cells with imports, helpers and constants that no code cell has."""
    bound = {name for node in parsed(code, stub.exercises) for name in bound_by(node)}
    found = []
    for cell in filter(lambda cell: _is_only_code(cell.text), texts):
        nodes = parsed(join_cells("", "", [_as_code(cell)]), ())
        names = {name for node in nodes for name in bound_by(node)}
        values = {name for node in nodes if not isinstance(node, Import) for name in bound_by(node)}
        if names - bound and not values & bound:
            found.append(cell)
    return found


@dataclass(frozen=True)
class LastRun:
    """Holds a notebook without the definitions that a cell further up has since replaced."""

    mended: Mended
    is_sure: bool  # the counts are of one session, and each such cell has one


@dataclass(frozen=True)
class _Copy:
    """One of several statements that define the same name."""

    cell: int
    ran: int
    lines: range
    text: str


def as_last_run(mended: Mended, cells: list[NotebookCell], stub: Stub) -> LastRun | None:
    """Read a notebook by its execution counts. Give None if that makes no difference."""
    ran = {cell.number: cell.ran for cell in cells if cell.is_code}
    if [*ran.values()] == sorted(ran.values()):
        return None
    source, stale, notes = mended.source, [], []
    by_name = _copies(source, ran, stub).items()
    repeated = {name: copies for name, copies in by_name if _latest(copies).text != copies[-1].text}
    needed = CompiledWork(Work(source), stub.exercises).needed if repeated else set()
    for name in sorted(needed & repeated.keys()):
        latest = _latest(repeated[name])
        stale += [copy for copy in repeated[name] if copy.cell > latest.cell]
        notes.append(
            f"{source.name}, cell {repeated[name][-1].cell}: left out this `{name}`, because the "
            f"one in cell {latest.cell} was run last."
        )
    if not stale:
        return None
    counts = [count for count in ran.values() if count]
    is_sure = len(counts) == len(set(counts)) and all(copy.ran for copy in stale)
    trimmed = replace(mended, source=commented_out(source, (copy.lines for copy in stale)))
    return LastRun(trimmed.after(notes[:_MAX_NOTES]), is_sure)


def _latest(copies: list[_Copy]) -> _Copy:
    return max(reversed(copies), key=lambda copy: copy.ran)


def _copies(source: SourceFile, ran: dict[int, int], stub: Stub) -> dict[str, list[_Copy]]:
    lines, firsts = source.text.split("\n"), [first for first, _ in source.cells]
    copies = defaultdict(list)
    for node in parsed(source, stub.exercises):
        is_value = isinstance(node, ast.Assign | ast.AnnAssign)
        if is_value or replaces_a_definition(node, lines):
            cell, span = source.cells[bisect(firsts, node.lineno) - 1][1], lines_of(node)
            text = "\n".join(lines[span.start - 1 : span.stop - 1])
            for name in bound_by(node):
                # `cost = cost(...)` is scratch, and no version of the exercise.
                if not is_value or name not in stub.exercises:
                    copies[name].append(_Copy(cell, ran.get(cell, 0), span, text))
    return copies

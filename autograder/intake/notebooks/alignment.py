"""Works out which of a student's cells is which cell of the release.

Metadata settles it where that survives. But students copy, delete and retype cells, and editors
strip metadata, so the cells' ids, text and order are evidence too.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from autograder.intake.notebooks.saved import SavedCell

_COPIES_TRIED = 6
_LARGEST_GAP = 10_000  # pairs of cells that are compared line by line
_BY_NAME, _BY_ID, _BY_TEXT = 8, 4, 2


@dataclass(frozen=True)
class Aligned:
    """A student's cell with the released cell that it is. Either may be missing."""

    theirs: SavedCell | None
    released: SavedCell | None

    @property
    def is_untouched(self) -> bool:
        """Say whether the student left the released cell as it was."""
        return bool(self.theirs and self.released and self.theirs.words == self.released.words)


@dataclass(frozen=True)
class _Chain:
    """A run of pairs that is in order in both notebooks, from its last pair backwards."""

    weight: int = 0
    released: int = -1
    theirs: int = -1
    earlier: "_Chain | None" = None


def align(released: list[SavedCell], theirs: list[SavedCell]) -> list[Aligned]:
    """List the student's cells in their order, with each deleted cell where it belongs."""
    theirs = _without_stale_stubs(released, theirs)
    pairs = _surest_pairs(released, theirs)
    for guess in (_alike, _in_place):
        pairs |= dict(pair for gap in _gaps(pairs, released, theirs) for pair in guess(*gap))
    places = dict(pairs)  # a moved cell says nothing about where its neighbours belong
    pairs |= _moved(pairs, released, theirs)

    before: dict[int, list[Aligned]] = defaultdict(list)
    ends = sorted({-1: -1, **places, len(released): len(theirs)}.items())
    for (first, start), (last, end) in pairwise(ends):
        is_setup = True
        for index in range(first + 1, last):
            # A test goes after whatever the student added, and a cell that sets up goes before.
            is_setup &= not (released[index].is_answer or released[index].grading.get("grade"))
            if index not in pairs:
                before[start + 1 if is_setup else end].append(Aligned(None, released[index]))
    origins = {position: released[index] for index, position in pairs.items()}
    found = []
    for position, cell in enumerate(theirs):
        found += [*before[position], Aligned(cell, origins.get(position))]
    return found + before[len(theirs)]


def _without_stale_stubs(released: list[SavedCell], theirs: list[SavedCell]) -> list[SavedCell]:
    """Leave out an untouched answer cell if the cell next to it is its copy, with work in it."""
    stubs = {cell.words for cell in released if cell.is_answer and cell.is_code and cell.lines}
    given = {cell.words for cell in released}

    def is_stale(at: int, stub: SavedCell) -> bool:
        neighbours = (cell for cell in theirs[max(at - 1, 0) : at + 2] if cell.words not in given)
        return any(stub.lines <= c.lines and c.grade_id in ("", stub.grade_id) for c in neighbours)

    return [c for at, c in enumerate(theirs) if c.words not in stubs or not is_stale(at, c)]


def _surest_pairs(released: list[SavedCell], theirs: list[SavedCell]) -> dict[int, int]:
    """Give the pairs, by position, that have the most evidence and keep their order."""
    holders: dict[tuple[int, str], list[int]] = defaultdict(list)
    for position, cell in enumerate(theirs):
        for sign in _signs(cell):
            holders[sign].append(position)
    best: list[_Chain] = [_Chain()]  # ascending both in `theirs` and in weight
    for index, cell in enumerate(released):
        weights: dict[int, int] = defaultdict(int)
        for weight, value in _signs(cell):
            expected = bisect_left(holders[weight, value], best[-1].theirs)
            nearby = slice(max(expected - _COPIES_TRIED, 0), expected + _COPIES_TRIED)
            for position in holders[weight, value][nearby]:
                weights[position] += weight
        for position in sorted(weights, reverse=True):
            other = theirs[position]
            if cell.is_answer and other.grade_id == cell.grade_id and other.words != cell.words:
                weights[position] += _BY_ID + _BY_TEXT + 1  # of two copies, the one with work in it
            at = bisect_left(best, position, key=lambda chain: chain.theirs)
            chain = _Chain(best[at - 1].weight + weights[position], index, position, best[at - 1])
            if at < len(best) and best[at].theirs == position and best[at].weight >= chain.weight:
                continue
            best[at:] = [chain, *(later for later in best[at:] if later.weight > chain.weight)]
    pairs, last = {}, best[-1]
    while last.earlier:
        pairs[last.released] = last.theirs
        last = last.earlier
    return pairs


def _signs(cell: SavedCell) -> list[tuple[int, str]]:
    signs = [(_BY_NAME, cell.grade_id), (_BY_ID, cell.id), (_BY_TEXT, cell.words)]
    return [(weight, value) for weight, value in signs if value]


_Gap = dict[int, SavedCell]


def _gaps(
    pairs: dict[int, int], released: list[SavedCell], theirs: list[SavedCell]
) -> Iterator[tuple[_Gap, _Gap]]:
    """Give the cells of both notebooks between one pair and the next, unless metadata has them."""
    ours, kept = {cell.grade_id for cell in released}, {cell.grade_id for cell in theirs}
    named = (ours & kept) - {""}
    ends = sorted({-1: -1, **pairs, len(released): len(theirs)}.items())
    for (first, start), (last, end) in pairwise(ends):
        lost = {i: released[i] for i in range(first + 1, last) if released[i].grade_id not in named}
        spare = {i: theirs[i] for i in range(start + 1, end) if theirs[i].grade_id not in named}
        if 0 < len(lost) * len(spare) <= _LARGEST_GAP:
            yield lost, spare


def _alike(lost: _Gap, spare: _Gap) -> Iterator[tuple[int, int]]:
    """Pair each released cell with the next cell that has most of its lines."""
    lines = {position: cell.lines for position, cell in spare.items()}
    for index, cell in lost.items():
        wanted = cell.lines
        shared = {position: len(wanted & own) for position, own in lines.items()}
        position = max(shared, key=shared.__getitem__, default=-1)
        # A test is replaced, so a cell that also holds the student's own code is not taken for one.
        if position < 0 or (cell.is_fixed and not lines[position] <= wanted):
            continue
        if shared[position] and 2 * shared[position] >= len(wanted):
            yield index, position
            lines = {later: own for later, own in lines.items() if later > position}


def _in_place(lost: _Gap, spare: _Gap) -> Iterator[tuple[int, int]]:
    """Pair each answer cell with the next cell that stands in its place, best of its own type."""
    waiting = [position for position, cell in spare.items() if cell.words]
    answers = [index for index, cell in lost.items() if cell.is_answer]
    for number, index in enumerate(answers):
        same_type = [at for at in waiting if spare[at].is_code == lost[index].is_code]
        is_retyped = all(lost[i].is_code == lost[index].is_code for i in answers[number:])
        for position in (same_type or waiting * is_retyped)[:1]:
            yield index, position
            waiting = [later for later in waiting if later > position]


def _moved(
    pairs: dict[int, int], released: list[SavedCell], theirs: list[SavedCell]
) -> dict[int, int]:
    taken = set(pairs.values())
    free = {cell.grade_id: at for at, cell in enumerate(theirs) if at not in taken}
    return {
        index: free[cell.grade_id]
        for index, cell in enumerate(released)
        if index not in pairs and cell.grade_id and cell.grade_id in free
    }

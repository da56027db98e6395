"""Finds students who share code that is rare in their class. Leads never change a score."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from autograder.pages.report.fingerprints import Passage

# A fingerprint is rare if at most a seventh of the class has it. That count is kept within these
# bounds. The upper one makes time grow linearly: no fingerprint joins more than 45 pairs.
_FEWEST_HOLDERS, _MOST_HOLDERS = 3, 10
_MIN_SHARE = 0.45
# One unusual function in common is often chance, so a lead needs three...
_MIN_FUNCTIONS, _MIN_IN_FUNCTION, _MIN_SHARED = 3, 5, 40
# ...or, in work that has fewer, much more code.
_MIN_SHARED_IN_SHORT_WORK = 150
# However ordinary each function is, two students seldom agree in every one of this many.
_MIN_IDENTICAL_FUNCTIONS = 8
_MAX_LINES_SHOWN = 80
_MAX_FUNCTIONS_SHOWN = 30

Hashes = NDArray[np.int64]


@dataclass(frozen=True)
class Lead:
    """Students whose code is alike enough for staff to look at it."""

    students: list[str]  # two, unless their code is identical
    share: float  # of their rare fingerprints
    shared: Hashes
    identical: bool = False


@dataclass(frozen=True)
class Side:
    """One student's function in a comparison, with the shared lines marked."""

    label: str
    first: int
    lines: list[str]
    marked: set[int]


@dataclass(frozen=True)
class _Code:
    """One piece of work and all who handed it in.

    Identical work counts once, so that a widely shared file does not pass for common code.
    """

    students: list[str]
    functions: list[Hashes]


class Index:
    """Gathers a class's fingerprints, to find the leads among them."""

    def __init__(self) -> None:
        self._codes: dict[bytes, _Code] = {}

    def add(self, student: str, passages: Iterable[Passage]) -> None:
        """Take in one student's passages."""
        if functions := [np.unique(passage.hashes) for passage in passages]:
            key = hashlib.sha256(_union(functions).tobytes()).digest()
            self._codes.setdefault(key, _Code([], functions)).students.append(student)

    def leads(self) -> list[Lead]:
        """List the leads, the strongest first."""
        if not self._codes:
            return []
        codes = list(self._codes.values())
        rare = _rare([_union(code.functions) for code in codes])
        leads = [
            Lead(code.students, 1, _union(code.functions), identical=True)
            for code, own in zip(codes, rare, strict=True)
            if len(code.students) > 1
            and (len(code.functions) >= _MIN_IDENTICAL_FUNCTIONS or _is_enough(own, code))
        ]
        for one, other, share in _overlapping(rare):
            shared = np.intersect1d(rare[one], rare[other], assume_unique=True)
            if _is_enough(shared, codes[one]) and _is_enough(shared, codes[other]):
                students = sorted([codes[one].students[0], codes[other].students[0]])
                leads.append(Lead(students, share, shared))
        return sorted(leads, key=lambda lead: (-lead.share, -len(lead.shared), lead.students))


def side_by_side(lead: Lead, works: list[list[Passage]]) -> list[tuple[Side, Side]]:
    """Pair each function that has shared code with the one that it shares the most with."""
    rows = []
    owned = ((left, np.intersect1d(left.hashes, lead.shared)) for left in works[0])
    sharing = (pair for pair in owned if len(pair[1]) >= _MIN_IN_FUNCTION)
    for left, own in islice(sharing, _MAX_FUNCTIONS_SHOWN):
        right = max(works[1], key=lambda passage: np.isin(own, passage.hashes).sum())
        shared = np.intersect1d(own, right.hashes)
        rows.append((_side(left, shared), _side(right, shared)))
    return rows


def _union(functions: list[Hashes]) -> Hashes:
    return np.unique(np.concatenate(functions))


def _rare(held: list[Hashes]) -> list[Hashes]:
    limit = min(max(len(held) // 7, _FEWEST_HOLDERS), _MOST_HOLDERS)
    values, holders = np.unique(np.concatenate(held), return_counts=True)
    return [own[holders[np.searchsorted(values, own)] <= limit] for own in held]


def _overlapping(rare: list[Hashes]) -> Iterable[tuple[int, int, float]]:
    """Give the two indices and the share of each pair that has enough fingerprints in common.

    The sparse product meets only pairs that share a fingerprint, so it stays quick.
    """
    sizes = np.array([len(own) for own in rare])
    values, columns = np.unique(np.concatenate(rare), return_inverse=True)
    rows = np.repeat(np.arange(len(rare)), sizes)
    holds = csr_array((np.ones(len(rows), np.int32), (rows, columns)), (len(rare), len(values)))
    pairs = triu(holds @ holds.T, k=1)
    shares = pairs.data / np.sqrt(sizes[pairs.row] * sizes[pairs.col])
    kept = shares >= _MIN_SHARE
    return zip(pairs.row[kept], pairs.col[kept], shares[kept].tolist(), strict=True)


def _is_enough(shared: Hashes, code: _Code) -> bool:
    if len(code.functions) < _MIN_FUNCTIONS:
        return len(shared) >= _MIN_SHARED_IN_SHORT_WORK
    touched = sum(np.isin(own, shared).sum() >= _MIN_IN_FUNCTION for own in code.functions)
    return len(shared) >= _MIN_SHARED and touched >= _MIN_FUNCTIONS


def _side(passage: Passage, shared: Hashes) -> Side:
    """Show a function from the student's first own statement, without the starter's docstring."""
    source, first = passage.excerpt.source, passage.lines[0].start
    last = min(passage.excerpt.node.end_lineno or first, first + _MAX_LINES_SHOWN)
    lines = [line[:200] for line in source.text.split("\n")[first - 1 : last]]
    label = f"{passage.excerpt.name} ({source.label(first)})"
    return Side(label, first, lines, passage.lines_with(shared))

"""Finds the known mistakes in code that has two, from what each of them does alone.

Where only one of two mistakes fails a check, the code must fail it in just that way. Where both
do, their numbers combine. Only a mistake that is in every pair that fits is named.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.judge.explain.symptoms import Symptom, alike, telling_numbers

# Thousands of combinations are tried, so they must fit more closely than one mistake need.
_RELATIVE, _ABSOLUTE = 5e-5, 2e-5
_ENOUGH_NUMBERS = 2
_MOST_SHARING = 2  # mistakes that may share a symptom which is still to count as proof
_ENOUGH_FOR_A_GUESS = 3  # where a factor had to be found as well


@dataclass(frozen=True)
class Suspect:
    """One form of a known mistake, and how it fails each public check."""

    id: str
    symptoms: list[Symptom]


@dataclass(frozen=True)
class _Fit:
    """How well two suspects together account for what was seen."""

    ids: frozenset[str]
    unexplained: int  # checks that both fail, and that the code fails in a third way


def mistakes_among_two(
    seen: list[Symptom], right: Sequence[Any], suspects: list[Suspect]
) -> set[str]:
    """Give the ids that are surely in the code, though it behaves like no one mistake.

    `right` has what each check's failed comparison expected, or None.
    """
    reasons = Counter(symptom.reason for symptom in seen if symptom.reason)
    if max(reasons.values(), default=0) > max(2, len(seen) / 2):
        return set()  # one fault throughout is likelier to be one unlisted slip than two known
    numbers = _Numbers(seen, right, suspects)
    fits = list(_fits(seen, suspects, numbers))
    if not fits:
        return _beside_an_unknown(seen, suspects, numbers)
    fewest = min(fit.unexplained for fit in fits)
    return set(frozenset.intersection(*(fit.ids for fit in fits if fit.unexplained == fewest)))


class _Numbers:
    """The numbers that the code got wrong, beside the right ones and each suspect's."""

    def __init__(self, seen: list[Symptom], right: Sequence[Any], suspects: list[Suspect]) -> None:
        self.got: dict[int, NDArray[np.float64]] = {}  # each of these is by check
        self.right: dict[int, NDArray[np.float64]] = {}
        self.theirs: dict[int, NDArray[np.float64]] = {}  # a row for each suspect; nan if unknown
        for check, symptom in enumerate(seen):
            got, wanted = _array(symptom.value), _array(right[check])
            if got is not None and wanted is not None and got.shape == wanted.shape:
                self.got[check], self.right[check] = got.ravel(), wanted.ravel()
                rows = [_at_step(each.symptoms[check], symptom.step, wanted) for each in suspects]
                self.theirs[check] = np.array(rows).reshape(len(suspects), got.size)

    def telling(self, checks: Sequence[int]) -> int:
        """Count the wrong numbers in these checks that no chance would match."""
        wrong = (self.got[c][~_near(self.got[c], self.right[c])] for c in checks if c in self.got)
        return telling_numbers(each.tolist() for each in wrong)

    def combined(self) -> dict[tuple[int, int], set[int]]:
        """Give the checks whose numbers each pair of suspects makes, if there are enough.

        Two errors may add up, as in two terms, or multiply, as a wrong sign and a wrong base do.
        """
        found: dict[tuple[int, int], set[int]] = {}
        for combine in (_added, _multiplied) if self.got else ():
            with np.errstate(all="ignore"):
                made = {c: combine(self.theirs[c], self.right[c]) for c in self.got}
                agrees = {c: np.asarray(_near(made[c], self.got[c]).all(axis=-1)) for c in made}
            fits = np.all([agrees[c] | np.isnan(made[c]).any(axis=-1) for c in made], axis=0)
            for one, other in np.argwhere(np.triu(fits, 1)).tolist():
                checks = [check for check in agrees if agrees[check][one, other]]
                if self.telling(checks) >= _ENOUGH_NUMBERS:
                    found[one, other] = set(checks)
        return found

    def scaled(self, suspect: int) -> list[int]:
        """List the checks whose numbers are a multiple of this suspect's, and not of the right."""
        return [
            check
            for check, got in self.got.items()
            if _is_multiple(got, self.theirs[check][suspect])
            and not _is_multiple(got, self.right[check])
        ]


def _fits(seen: list[Symptom], suspects: list[Suspect], numbers: _Numbers) -> Iterator[_Fit]:
    failed = {check for check, symptom in enumerate(seen) if symptom.failure}
    changed = {key for symptom in seen for key in symptom.changed}
    fails = [{c for c, symptom in enumerate(s.symptoms) if symptom.failure} for s in suspects]
    shows = [_shown(seen, suspect) for suspect in suspects]
    changes = [{key for symptom in s.symptoms for key in symptom.changed} for s in suspects]
    combined = numbers.combined()
    ids_by_check = [
        {s.id for s, own in zip(suspects, shows, strict=True) if c in own} for c in range(len(seen))
    ]

    def is_proof(checks: set[int]) -> bool:
        """Say whether these failures point at one mistake, as "it is a leaf" does not."""
        is_rare = any(len(ids_by_check[check]) <= _MOST_SHARING for check in checks)
        return is_rare or numbers.telling(list(checks)) >= _ENOUGH_NUMBERS

    for one, other in combinations(range(len(suspects)), 2):
        if suspects[one].id == suspects[other].id or changes[one] | changes[other] != changed:
            continue
        made = combined.get((one, other), set())
        both = fails[one] & fails[other]
        explained = shows[one] | shows[other] | made
        unexplained = (failed | fails[one] | fails[other]) - explained
        if unexplained - both:
            continue
        if unexplained and numbers.telling(list(explained)) < _ENOUGH_NUMBERS:
            continue
        # Each must account for something that the other does not.
        needed = [
            suspects[it].id
            for it, partner in ((one, other), (other, one))
            if is_proof((shows[it] | made) - shows[partner]) or changes[it] - changes[partner]
        ]
        yield _Fit(frozenset(needed), len(unexplained))


def _beside_an_unknown(seen: list[Symptom], suspects: list[Suspect], numbers: _Numbers) -> set[str]:
    """Give the one mistake that shows in full, in code that also has a slip that is not known."""
    ids = set()
    for index, suspect in enumerate(suspects):
        fails = {check for check, symptom in enumerate(suspect.symptoms) if symptom.failure}
        shown, scaled = _shown(seen, suspect), numbers.scaled(index)
        if fails <= shown and telling_numbers(seen[c].value for c in shown) >= _ENOUGH_NUMBERS:
            ids.add(suspect.id)
        if fails == set(scaled) and numbers.telling(scaled) - len(scaled) >= _ENOUGH_FOR_A_GUESS:
            ids.add(suspect.id)
    return ids if len(ids) == 1 else set()


def _shown(seen: list[Symptom], suspect: Suspect) -> set[int]:
    """Give the checks that the code fails just as the suspect does."""
    return {
        check
        for check, (ours, theirs) in enumerate(zip(seen, suspect.symptoms, strict=True))
        if ours.failure and alike(ours.failure, theirs.failure)
    }


def _added(theirs: NDArray[np.float64], right: NDArray[np.float64]) -> NDArray[np.float64]:
    return theirs[:, None] + theirs[None, :] - right


def _multiplied(theirs: NDArray[np.float64], right: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.where(right == 0, _added(theirs, right), theirs[:, None] * theirs[None, :] / right)


def _at_step(symptom: Symptom, step: int, right: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give the numbers that a suspect gave to a check's comparison number `step`."""
    if not symptom.failure or symptom.step > step:
        return right
    value = _array(symptom.value) if symptom.step == step else None
    return value if value is not None and value.shape == right.shape else right * np.nan


def _array(value: Any) -> NDArray[np.float64] | None:
    try:
        return np.array(value, dtype=float) if isinstance(value, float | list) else None
    except (TypeError, ValueError):
        return None


def _near(one: Any, other: Any) -> NDArray[np.bool_]:
    return np.asarray(np.abs(one - other) <= _ABSOLUTE + _RELATIVE * np.abs(other))


def _is_multiple(got: NDArray[np.float64], of: NDArray[np.float64]) -> bool:
    with np.errstate(all="ignore"):
        return bool(_near(of * (got @ of) / (of @ of), got).all())

"""Finds the first difference between two pandas Series or DataFrames, by label."""

from collections import defaultdict, deque
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from autograder.sandbox.describe import show

_AXES = ("row", "column")
_WRONG_LABELS = "The result has the wrong labels."


@dataclass(frozen=True)
class Difference:
    """How a table differs from the expected one."""

    detail: str  # ends the sentence "The result ...", and may quote either table
    kind: str  # in our own fixed words


@dataclass(frozen=True, eq=False)
class Labelled:
    """A table inside another value. Its labels count against another table, but not a list."""

    labels: list[list[Any]]
    cells: list[Any]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Labelled):
            return (self.labels, self.cells) == (other.labels, other.cells)
        return self.cells == other


def first_difference(
    actual: Any, expected: Any, ordered: tuple[bool, bool], rtol: float, atol: float
) -> Difference | None:
    """Compare the columns' labels, then the rows', then the cells. `ordered` is for each axis."""
    for axis in reversed(range(expected.ndim)):
        got, wanted = (_labels(table.axes[axis]) for table in (actual, expected))
        positions = _positions(got, wanted, _AXES[axis])
        if isinstance(positions, Difference):
            return positions
        if ordered[axis] and got != wanted:
            at = next(at for at, label in enumerate(wanted) if got[at] != label)
            return Difference(
                f"has its {_AXES[axis]}s in the wrong order: {show(got[at])} is where "
                f"{show(wanted[at])} should be",
                f"The result has its {_AXES[axis]}s in the wrong order.",
            )
        actual = actual.take(positions, axis=axis)
    return _first_wrong_cell(actual, expected, rtol, atol)


def _labels(index: Any) -> list[Any]:
    """nan equals nothing, so a missing label becomes None."""

    def plain(label: Any) -> Any:
        if isinstance(label, tuple):
            return tuple(map(plain, label))
        return None if _is_missing(label) else label

    return [plain(label) for label in index.tolist()]


def _positions(got: list[Any], wanted: list[Any], axis: str) -> list[int] | Difference:
    """Say where each wanted label is. Labels that repeat are paired in their order."""
    places: defaultdict[Any, deque[int]] = defaultdict(deque)
    for position, label in enumerate(got):
        places[label].append(position)
    positions = []
    for label in wanted:
        if not places[label]:
            lack = "too few" if label in got else "no"
            return Difference(f"has {lack} {axis} {show(label)}", _WRONG_LABELS)
        positions.append(places[label].popleft())
    for label, left in places.items():
        if left:
            return Difference(f"has a {axis} {show(label)} that should not be there", _WRONG_LABELS)
    return positions


def _first_wrong_cell(actual: Any, expected: Any, rtol: float, atol: float) -> Difference | None:
    got, wanted = (table.to_numpy(dtype=object) for table in (actual, expected))
    for at in np.ndindex(wanted.shape):
        mine, theirs = got[at], wanted[at]
        if not _matches(mine, theirs, rtol, atol):
            labels = (f"{name} {show(axis[n])}" for name, axis, n in zip(_AXES, expected.axes, at))  # noqa: B905
            digits = next((n for n in (6, 9, 12) if show(mine, n) != show(theirs, n)), 17)
            says = f"at {', '.join(labels)} is {show(mine, digits)}"
            return Difference(
                f"{says}, but should be {show(theirs, digits)}", "The result is not right."
            )
    return None


def _matches(mine: Any, theirs: Any, rtol: float, atol: float) -> bool:
    if _is_missing(mine) or _is_missing(theirs):
        return _is_missing(mine) and _is_missing(theirs)
    if np.array_equal(mine, theirs) if isinstance(theirs, np.ndarray) else np.all(mine == theirs):
        return np.shape(mine) == np.shape(theirs) if isinstance(mine, np.ndarray) else True
    are_numbers = isinstance(mine, Real) and isinstance(theirs, Real) and np.isfinite(float(theirs))
    return bool(are_numbers and abs(mine - theirs) <= atol + rtol * abs(theirs))


def _is_missing(value: Any) -> bool:
    import pandas as pd

    return pd.isna(value) is True or pd.isna(value) is np.True_

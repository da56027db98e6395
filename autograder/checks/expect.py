"""Comparisons for checks. Each raises on a difference, and says what the difference is.

They compare in order: missing, type, shape, kind of number, value. Lists, booleans and floats
pass for arrays of equal numbers, and an array of one element passes for a number.

`what` names the piece of the result under test, such as "the costs". The student reads it, and
any `reason`, for public checks only.
"""

import math
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.checks import _tables
from autograder.model.judgement import Curves, TreeNode
from autograder.sandbox.describe import is_table, name_kind, show

__all__ = ["TreeNode", "array", "close", "equal", "integer", "number", "sequence", "table", "that"]

_WRONG_VALUE = "The result is not right."
_PLAIN_NUMBERS = frozenset([int, float, bool, np.float64, np.int64])
_NAN = object()  # equals itself


@dataclass(frozen=True)
class Comparison:
    what: str
    actual: Any
    expected: Any


# The comparisons of the running check, for the example shown to the student.
comparisons: ContextVar[list[Comparison]] = ContextVar("comparisons")


class Mismatch(AssertionError):
    """A failed expectation. `kind` is in our own fixed words, so a hidden check may show it."""

    def __init__(self, reason: str, kind: str, behaviour: object) -> None:
        super().__init__(reason)
        self.kind = kind
        self.behaviour = behaviour  # what any code with the same mistake would also do
        self.comparison: Comparison | None = None
        self.curves: Curves | None = None
        self.tree: TreeNode | None = None
        self.mistake = ""  # its id, if the check itself can tell which mistake this is


def that(
    condition: object, reason: str, *, tree: TreeNode | None = None, mistake: str = ""
) -> None:
    """Check that a property holds. `reason` is a fixed sentence for when it does not.

    `tree` draws the student's tree beside the reason; mark the first wrong node.
    `mistake` is an id for the feedback to give, when a public check proves that very mistake.
    """
    if not condition:
        mismatch = Mismatch(reason, "The result does not have this property.", reason)
        mismatch.tree, mismatch.mistake = tree, mistake
        raise mismatch


def close(
    actual: Any,
    expected: ArrayLike,
    *,
    rtol: float = 1e-6,
    atol: float = 1e-9,
    what: str = "",
    over: tuple[str, ArrayLike] | None = None,
) -> None:
    """Check that numbers are within `atol + rtol * |expected|`, or are both nan.

    Two Series or DataFrames are compared as `table` does, with their labels.
    `over=("z", z)` draws the student's curve over the right one, against those x values.
    """
    if is_table(expected) and is_table(actual):
        table(actual, expected, rtol=rtol, atol=atol, what=what)
        return
    wanted = np.asarray(expected, dtype=float)
    with _Compared(what, actual, expected):
        got = array(actual, wanted.shape, what=what)
        if got.tobytes() == wanted.tobytes():  # as it often is, and far quicker to see
            return
        with np.errstate(all="ignore"):
            near = np.abs(got - wanted) <= atol + rtol * np.abs(wanted)
        right = (near & np.isfinite(wanted)) | (got == wanted)
        right |= np.isnan(got) & np.isnan(wanted)
        if not right.all():
            mismatch = _wrong_values(got, wanted, right, what)
            if over:
                x = np.asarray(over[1], dtype=float).ravel().tolist()
                mismatch.curves = Curves(over[0], x, _points(got), _points(wanted))
            raise mismatch


def equal(actual: Any, expected: Any, *, what: str = "") -> None:
    """Check that values are equal: as numbers if either is an array, and otherwise by `==`."""
    if is_table(expected) and (is_table(actual) or not is_numeric(expected)):
        table(actual, expected, rtol=0, atol=0, what=what)
        return
    if (_is_array(actual) or _is_array(expected)) and is_numeric(expected):
        close(actual, expected, rtol=0, atol=0, what=what)
        return
    with _Compared(what, actual, expected):
        if actual is None and expected is not None:
            raise _wrong_type(actual, name_kind(expected), what)
        if _plain(actual) != _plain(expected):
            if not isinstance(actual, type(expected)) and not is_numeric(actual):
                raise _wrong_type(actual, name_kind(expected), what)
            raise Mismatch(f"{_subject(what)} is not right.", _WRONG_VALUE, [what, actual])


def table(
    actual: Any,
    expected: Any,
    *,
    row_order: bool = True,
    column_order: bool = True,
    rtol: float = 1e-6,
    atol: float = 1e-9,
    what: str = "",
) -> None:
    """Check that a Series or DataFrame has the expected labels, and the value under each.

    With `row_order=False` or `column_order=False`, the labels may come in any order. Numbers are
    compared as by `close`, whatever their type, and one missing value matches another.
    """
    if not is_table(expected):
        raise TypeError("`expect.table` takes a Series or a DataFrame as the expected value")
    with _Compared(what, actual, expected):
        if not is_table(actual) or actual.ndim != expected.ndim:
            raise _wrong_type(actual, name_kind(expected), what)
        found = _tables.first_difference(actual, expected, (row_order, column_order), rtol, atol)
        if found:
            raise Mismatch(f"{_subject(what)} {found.detail}.", found.kind, [what, actual])


def array(actual: Any, shape: tuple[int | None, ...], *, what: str = "") -> NDArray[np.float64]:
    """Give `actual` as a float array of this shape, where None is any length. It may hold nan."""
    if not (type(actual) is np.ndarray and actual.dtype.kind in "biuf") and not is_numeric(actual):
        raise _wrong_type(actual, "an array of numbers" if shape else "a number", what)
    got = np.array(actual, dtype=float)
    if got.shape == shape or (len(shape) == got.ndim == shape.count(None)):
        return got
    if shape == () and got.size == 1:
        return got.reshape(())
    if got.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, got.shape)):  # noqa: B905
        has = f"has shape {got.shape}" if got.ndim else "is a single number"
        should = f"have shape {shape}".replace("None", "any") if shape else "be a single number"
        reason = f"{_subject(what)} {has}, but should {should}."
        raise Mismatch(reason, "The result has the wrong shape.", [what, got])
    return got


def number(actual: Any, *, what: str = "") -> float:
    """Give `actual` as a finite float."""
    value = float(actual if type(actual) in (float, np.float64) else array(actual, (), what=what))
    if not math.isfinite(value):
        raise Mismatch(f"{_subject(what)} is {value}.", _WRONG_VALUE, [what, value])
    return value


def integer(actual: Any, *, what: str = "") -> int:
    """Give `actual` as an int. A float with a whole value will do."""
    value = number(actual, what=what)
    if not value.is_integer():
        reason = f"{_subject(what)} is {value:g}, but should be a whole number."
        raise Mismatch(reason, _WRONG_VALUE, [what, value])
    return int(value)


def sequence(actual: Any, length: int | None = None, *, what: str = "") -> list[Any]:
    """Give the items of a list, tuple or array, such as a returned pair or a list of models."""
    wanted = "a list or tuple" + ("" if length is None else f" of {length} items")
    if _is_array(actual):
        actual = np.asarray(actual)
    if not (isinstance(actual, list | tuple) or (isinstance(actual, np.ndarray) and actual.ndim)):
        raise _wrong_type(actual, wanted, what)
    if length not in (None, len(actual)):
        reason = f"{_subject(what)} has {len(actual)} items, but should have {length}."
        raise Mismatch(reason, "The result has the wrong length.", reason)
    return list(actual)


class _Compared(Comparison):
    """Notes a comparison, and attaches it to any mismatch that it raises."""

    def __enter__(self) -> None:
        comparisons.get([]).append(self)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, Mismatch):
            error.comparison = self


def _subject(what: str) -> str:
    return f"The value for {what}" if what else "The result"


def _is_array(value: Any) -> bool:
    """An array, or anything that can be one, such as a Series or a tensor."""
    return hasattr(type(value), "__array__")


def is_numeric(value: Any) -> bool:
    """Say whether a value is a real number, or a regular array of them in any container."""
    if type(value) is float:
        return True
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind != "O":
        return value.dtype.kind in "biuf"

    def only_numbers(item: Any) -> bool:
        if isinstance(item, list | tuple):
            return _PLAIN_NUMBERS.issuperset(map(type, item)) or all(map(only_numbers, item))
        if isinstance(item, range):
            return not item[10**6 :]
        if isinstance(item, int | float):
            return True
        if not _is_array(item):
            return False
        array = np.asarray(item)
        return (
            only_numbers(array.tolist()) if array.dtype.kind == "O" else array.dtype.kind in "biuf"
        )

    if not only_numbers(value):
        return False
    try:
        np.asarray(value, dtype=float)
    except (OverflowError, ValueError):  # too large for a float, or ragged
        return False
    return True


def _plain(value: Any) -> Any:
    if is_table(value):
        return _tables.Labelled([_plain(axis) for axis in value.axes], _plain(value.to_numpy()))
    if _is_array(value):
        items = np.asarray(value).tolist()
        return _plain(items) if isinstance(items, list | float) else items
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return _NAN if isinstance(value, float) and value != value else value


def _wrong_type(actual: Any, wanted: str, what: str) -> Mismatch:
    found = name_kind(actual)
    if isinstance(actual, list | tuple | np.ndarray) and "number" in wanted:
        found += " that is ragged or holds something other than real numbers"
    told = found if found in ("None", "a generator") else "of the wrong type"
    reason = f"{_subject(what)} is {found}, but should be {wanted}."
    return Mismatch(reason, f"The result is {told}.", [what, actual])


def _wrong_values(got: np.ndarray, wanted: np.ndarray, right: np.ndarray, what: str) -> Mismatch:
    first = tuple(int(index) for index in np.argwhere(~right)[0])
    mine, theirs = got[first], wanted[first]
    digits = next((n for n in (6, 9, 12) if show(mine, n) != show(theirs, n)), 17)
    at = f" at {list(first)}" if first else ""
    reason = f"{_subject(what)}{at} is {show(mine, digits)}, but should be {show(theirs, digits)}."
    kind = _WRONG_VALUE if np.isfinite(got[~right]).all() else "The result holds nan or inf."
    return Mismatch(reason, kind, [what, got])


def _points(values: np.ndarray) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.ravel().tolist()]

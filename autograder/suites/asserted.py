"""Finds the two values that a failed check compared, however the check was written."""

import traceback
from typing import Any

from autograder.checks.expect import Comparison, Mismatch, comparisons

# The assertions of `unittest` and `numpy.testing`, with the names of the two sides in each.
_SIDES = {
    **dict.fromkeys(("assertEqual", "assertAlmostEqual", "assertCountEqual"), ("first", "second")),
    "assertSequenceEqual": ("seq1", "seq2"),
    "assertDictEqual": ("d1", "d2"),
    "assertSetEqual": ("set1", "set2"),
    "assertIs": ("expr1", "expr2"),
    **dict.fromkeys(("assert_allclose", "assert_array_equal"), ("actual", "desired")),
    **dict.fromkeys(("assert_almost_equal", "assert_array_almost_equal"), ("actual", "desired")),
}


class _Asserted(Comparison):
    """The left and right of a failed `assert`."""


def pytest_assertrepr_compare(op: str, left: object, right: object) -> None:
    """Note the sides of a failed `assert a == b`."""
    if op in ("==", "is"):
        comparisons.get([]).append(_Asserted("", left, right))


def failed_comparison(
    error: BaseException | None, noted: list[Comparison], result: object
) -> Comparison | None:
    """Give what a check failed on. An assertion counts only if `result` is one of its sides."""
    if isinstance(error, Mismatch):
        return error.comparison
    if not isinstance(error, AssertionError):
        return None
    pairs = [(each.actual, each.expected) for each in noted[-1:] if isinstance(each, _Asserted)]
    for frame, _ in traceback.walk_tb(error.__traceback__):
        names = _SIDES.get(frame.f_code.co_name, ())
        if names and all(name in frame.f_locals for name in names):
            pairs.append((frame.f_locals[names[0]], frame.f_locals[names[1]]))
    for one, other in pairs:
        if one is result or other is result:
            return Comparison("", result, _bare(other if one is result else one))
    return None


def _bare(expected: Any) -> Any:
    return expected.expected if type(expected).__name__.startswith("Approx") else expected

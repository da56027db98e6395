"""Finds the two values that a failed check compared, however the check was written."""

import traceback
from typing import Any

from autograder.checks.expect import Comparison, Mismatch, comparisons
from autograder.sandbox.host.oversight import Call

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
    error: BaseException | None, noted: list[Comparison], calls: list[Call]
) -> tuple[Comparison | None, Call | None]:
    """Give what a check failed on, and the call whose result or argument is one of its sides.

    An assertion counts only if there is such a call.
    """
    if isinstance(error, Mismatch):
        return error.comparison, None
    if not isinstance(error, AssertionError):
        return None, None
    pairs = [(each.actual, each.expected) for each in noted[-1:] if isinstance(each, _Asserted)]
    for frame, _ in traceback.walk_tb(error.__traceback__):
        names = _SIDES.get(frame.f_code.co_name, ())
        if names and all(name in frame.f_locals for name in names):
            pairs.append((frame.f_locals[names[0]], frame.f_locals[names[1]]))
    for call in reversed(calls):
        # Two of these may be one object by chance, so only the last call's counts.
        is_telling = call is calls[-1] or not isinstance(call.value, int | str | None)
        results = [call.value] if call.returned and is_telling else []
        for result in (*results, *call.altered):
            for one, other in pairs:
                if one is result or other is result:
                    return Comparison("", result, _bare(other if one is result else one)), call
    return None, None


def _bare(expected: Any) -> Any:
    return expected.expected if type(expected).__name__.startswith("Approx") else expected

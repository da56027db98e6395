"""The expected value is found in each style of assertion, on whichever side it stands."""

import unittest
from types import SimpleNamespace

import numpy as np
import pytest

from autograder.checks.expect import comparisons
from autograder.sandbox.host.oversight import Call
from autograder.suites.asserted import failed_comparison, pytest_assertrepr_compare
from autograder.suites.disclosure import _public_reason

RESULT = [1.5]


def plain_assert(left, right):
    pytest_assertrepr_compare("==", left, right)
    raise AssertionError


@pytest.mark.parametrize(
    ("assertion", "sides", "expected"),
    [
        (plain_assert, (RESULT, [2]), [2]),
        (plain_assert, (pytest.approx([2]), RESULT), [2]),
        (plain_assert, (len(RESULT), 2), None),
        (unittest.TestCase().assertEqual, ([2], RESULT), [2]),
        (np.testing.assert_array_equal, (RESULT, [2]), [2]),
    ],
)
def test_the_side_that_is_not_the_result_is_expected(assertion, sides, expected):
    noted = []
    token = comparisons.set(noted)
    with pytest.raises(AssertionError) as failure:
        assertion(*sides)
    comparisons.reset(token)
    later = Call("call", (), {}, value=[2], returned=True)  # as one that builds an expected item
    for call in (Call("call", (), {}, RESULT, True), Call("call", (), {}, altered=[RESULT])):
        found, culprit = failed_comparison(failure.value, noted, [call, later])
        assert (found and found.expected) == expected
        assert culprit is (call if expected else None)


def test_an_assertion_that_is_merely_false_is_written_out():
    output = "Hello"
    with pytest.raises(AssertionError) as failure:
        assert output.endswith("x")
    reason = _public_reason(SimpleNamespace(error=failure.value), None, {})
    assert reason == "This should hold, but does not: `'Hello'.endswith('x')`"

"""The expected value is found in each style of assertion, on whichever side it stands."""

import unittest

import numpy as np
import pytest

from autograder.checks.expect import comparisons
from autograder.suites.asserted import failed_comparison, pytest_assertrepr_compare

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
    found = failed_comparison(failure.value, noted, RESULT)
    assert (found and found.expected) == expected

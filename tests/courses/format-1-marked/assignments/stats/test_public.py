import numpy as np
import pytest

from autograder.checks import expect


@pytest.mark.exercise("mean")
@pytest.mark.parametrize(("x", "expected"), [([1.0, 3.0], 2), ([2.0, 4.0, 9.0], 5)])
def test_mean_of_a_few(student, x, expected):
    """The mean of a few numbers."""
    expect.close(student.mean(np.array(x)), expected)


@pytest.mark.exercise("variance")
@pytest.mark.parametrize(("x", "expected"), [([1.0, 5.0], 4), ([0.0, 3.0, 6.0], 6)])
def test_variance_of_a_few(student, x, expected):
    """The variance of a few numbers."""
    expect.close(student.variance(np.array(x)), expected)

import numpy as np
import pytest

from autograder.checks import expect

# Tests look for this number wherever a hidden input must not appear.
SECRET = 7654321.0


@pytest.mark.exercise("mean")
def test_mean_of_secret_numbers(student, rng):
    """The mean of seven numbers."""
    x = np.array([SECRET, *rng.uniform(1e5, 1e6, size=6)])
    expect.close(student.mean(x), np.mean(x))


@pytest.mark.exercise("variance")
def test_variance_of_secret_numbers(student, rng):
    """The variance of seven numbers."""
    x = np.array([SECRET, *rng.uniform(1e5, 1e6, size=6)])
    expect.close(student.variance(x), np.var(x))

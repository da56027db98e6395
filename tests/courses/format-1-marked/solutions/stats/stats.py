"""Two statistics."""

import numpy as np


def mean(x: np.ndarray) -> float:
    """The sum over the count."""
    ### BEGIN SOLUTION
    return float(np.sum(x) / len(x))
    ### END SOLUTION


def variance(x: np.ndarray) -> float:
    """The mean squared distance from the mean."""
    ### BEGIN SOLUTION
    return mean((x - mean(x)) ** 2)
    ### END SOLUTION

"""Two statistics."""

import numpy as np


def mean(x: np.ndarray) -> float:
    """The sum over the count."""
    # TODO: replace the next line with your code.
    raise NotImplementedError


def variance(x: np.ndarray) -> float:
    """The mean squared distance from the mean."""
    # TODO: replace the next line with your code.
    raise NotImplementedError

import numpy as np

from autograder.checks.catalogue import mistake


@mistake("mean", nudge="What should happen if every number appears twice?")
def sum_instead_of_mean(x):
    """The numbers are added up, not averaged."""
    return np.sum(x)


@mistake("variance", nudge="How many distances are there?")
def divides_by_one_fewer(x):
    """It divides by one fewer than the count."""
    return np.var(x, ddof=1)

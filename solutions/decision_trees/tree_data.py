"""Gains, and tables for the hidden checks.

The tables are built so that likely slips show. The seed disguises them in ways that change
no best split, so what a check catches does not depend on the seed.
"""

import numpy as np

# Room for an epsilon of up to 1e-5 inside a logarithm.
BITS = 3e-5


N_LOG_N = np.arange(400) * np.log2(np.arange(400).clip(1))


def total_bits(ones, size):
    """A node's entropy times its size."""
    return N_LOG_N[size] - N_LOG_N[ones] - N_LOG_N[size - ones]


def information_gains(y, masks):
    """The gain of each mask's split."""
    m, ones, sizes, ones_left = len(y), y.sum(), masks.sum(axis=-1), masks @ y
    after = total_bits(ones_left, sizes) + total_bits(ones - ones_left, m - sizes)
    return (total_bits(ones, m) - after) / m


def variance_reductions(y, masks):
    """The reduction of each mask's split, from how far its left side lies off the mean."""
    m, sizes = len(y), masks.sum(axis=-1)
    return (masks @ (y - y.sum() / m)) ** 2 / np.maximum(sizes * (m - sizes), 1)


def all_splits(X):
    """A mask for every threshold on every column. One that sends all rows left gains 0."""
    return (X.T[:, None, :] <= X.T[:, :, None]).reshape(-1, len(X))


def labels(rng, ones, zeros):
    return rng.permutation(np.repeat([1, 0], [ones, zeros]))


def spread(rng, ranks):
    """Values in the order of `ranks`: a tight cluster about zero, with the largest far off.

    No mean, grid or rounded threshold can part the cluster.
    """
    distinct = sorted(set(ranks))
    values = rng.uniform(1e-4, 2e-4, len(distinct)).cumsum()
    values -= values.mean()
    values[-1] += rng.uniform(10, 20)
    return values[np.searchsorted(distinct, ranks)]


def disguised(rng, columns, y):
    X = np.column_stack([spread(rng, column) for column in columns])
    rows = rng.permutation(len(y))
    return X[rows], np.asarray(y)[rows]


def repeats(rng):
    """Features that look best cut inside a run of equal values, however a sort orders the run."""
    x = np.repeat(spread(rng, range(3)), [2, 4, 2])
    for odd in range(2, 6):
        y = np.repeat([0, 1], [2, 6])
        y[odd] = 0
        yield x, y


def columns_with(rng, counts):
    """7 ones and 12 zeros as labels, and a column that is 1 on each pair of counts of those."""
    X = np.array([np.r_[np.arange(7) < ones, np.arange(12) < zeros] for ones, zeros in counts]).T
    rows = rng.permutation(19)
    return X[rows].astype(int), np.repeat([1, 0], [7, 12])[rows]


# Three columns of ranks, and targets. The right tree is deep, needs every column and uses one
# twice. Each wrong score (Gini, accuracy, wrong weights, ddof=1, standard or absolute deviation)
# prefers a clearly worse split at some node.
TRICKY_LABELS = (
    [
        [8, 9, 0, 8, 5, 6, 6, 1, 7, 0, 3, 7, 7, 8, 7, 0],
        [6, 5, 6, 2, 4, 1, 4, 5, 0, 1, 3, 0, 4, 0, 9, 4],
        [5, 5, 0, 4, 0, 0, 8, 4, 7, 5, 2, 5, 4, 0, 1, 0],
    ],
    [1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0],
)
TRICKY_TARGETS = (
    [
        [2, 1, 0, 4, 6, 4, 1, 0, 3, 3, 6],
        [3, 2, 6, 5, 3, 6, 2, 9, 0, 3, 5],
        [0, 0, 7, 2, 4, 2, 6, 1, 3, 1, 5],
    ],
    [9, 2, 4, 1, 5, 9, 9, 2, 5, 6, 4],
)

"""Checks of a tree's splits and leaves, which a builder passes whatever stopping rule it lacks.

Where splits are judged, every mixed node has one that gains, so only purity ends a branch.
"""

from functools import cache

import numpy as np
import tree_stops
from tree_data import TRICKY_LABELS, TRICKY_TARGETS, disguised, labels, repeats, spread
from tree_judge import depth_of, passes, unless

# The first, middle and last rows are all of the minority, which is a large one.
NARROW = np.array([0, 1, 1, 1, 0, 1, 1, 0, 0])


def are_right(judge):
    """Say whether the builder chooses its splits well, whatever its leaves hold."""
    checks = check_a_deep_tree, check_awkward_columns
    return all(passes(check, judge.without_values()) for check in checks)


def check_a_deep_tree(judge):
    """Check every node of a tree in which each wrong score prefers a worse split."""
    columns, y = TRICKY_TARGETS if judge.regression else TRICKY_LABELS
    X, y = disguised(judge.rng, columns, judge.clear_targets(y))
    tree = judge.grow(X, y)

    def stops_by_a_rule_of_its_own():
        begins_well = passes(judge.check_splits, tree, X, y, 2)
        return begins_well and not passes(tree_stops.check_no_other_rule, judge)

    with unless(stops_by_a_rule_of_its_own):
        judge.check_splits(tree, X, y)


def check_awkward_columns(judge):
    """Check splits on columns that are constant, repeat, or are best cut at zero or at an end."""
    rng, tables = judge.rng, []
    for x, y in repeats(rng):
        # A weaker column parts the rows that share a value but not a label.
        weaker = (x == x[-1]) | ((x == x[2]) & (y == 0))
        tables.append((np.column_stack([x, weaker]), y))
    for low in 0.0, -1.0:
        X = np.repeat([[3.0, low, 5.0], [3.0, 1.0, 5.0]], 5, axis=0)
        tables.append((X, np.repeat(labels(rng, 1, 1), 5)))
    # The first column is best twice running, though the second has something to gain.
    columns = [np.repeat(range(3), [3, 4, 2]), [0, 0, 1, 0, 0, 1, 1, 1, 1]]
    tables.append(disguised(rng, columns, np.repeat([0, 1, 0], [3, 4, 2])))
    for size, cut in (30, 1), (5, 4):
        ranks = rng.permutation(size)
        tables.append((spread(rng, ranks)[:, None], (ranks < cut).astype(int)))
    for X, y in tables:
        y = judge.clear_targets(y)
        judge.check_splits(judge.grow(X, y), X, y, levels=1)


def check_leaves(judge):
    """Check the value of whatever leaves appear as each stopping rule is called on."""
    stops_rightly = cache(lambda: tree_stops.are_right(judge))
    for X, y, limits in _leaves(judge):
        try:
            tree = judge.grow(X, y, **limits)
            depth_of(tree)
        except Exception:
            # A builder that lacks this rule may well crash without it.
            if stops_rightly():
                raise
        else:
            judge.check_splits(tree, X, y, levels=0)


def _leaves(judge):
    """Tables and limits for each rule in turn, as each may make its leaf on a line of its own."""
    # Equal rows must not be split for a rounding error, nor for ever by a builder that splits them.
    rng, shallow = judge.rng, {"max_depth": 3, "min_gain": 1e-6}
    for y in NARROW, 1 - NARROW:
        X = rng.normal() + (np.arange(9) < 4)[:, None]
        for limits in {"max_depth": 0}, {"min_samples": 10}, {"min_gain": 100}:
            yield X, judge.targets(y), shallow | limits
        yield X[[0] * 9], judge.targets(y), shallow
    X, y = np.repeat([[0.0], [1.0]], 9, axis=0), judge.clear_targets([*NARROW, *[0] * 8, 1])
    for limits in {"max_depth": 1}, {"min_samples": 12}, {}:
        yield X, y, shallow | limits
    for y in [0], [1, 1, 1, 1], [0, 1, 1, 0]:
        yield np.ones((len(y), 2)), judge.targets(y), shallow
    if judge.regression:
        yield X[:9], NARROW / 1024, {"max_depth": 0}

"""Checks of the stopping rules.

An exact check follows the tree node by node, so it needs the right splits. A rough one looks only
at how deep the tree is, and holds however splits are found and scored.
"""

import numpy as np
from tree_data import all_splits, columns_with, disguised
from tree_judge import depth_of, passes

from autograder.checks import expect

# Halves and quarters only, so that every formula gives the very same gain.
SQUARE = [[0, 0, 1, 1], [0, 1, 0, 1]]


def are_right(judge):
    """Say whether every rule makes a leaf where it should."""
    checks = (
        check_rows_that_are_alike,
        check_pure_nodes,
        check_max_depth,
        check_min_samples,
        check_min_gain,
    )
    return all(passes(check, judge) for check in checks)


def check_max_depth(judge):
    """Check the limit on depth, from 0 up."""
    X, y = _balanced(judge)
    for max_depth in range(4):
        judge.check_stops(X, y, max_depth=max_depth)


def check_min_samples(judge):
    """Check both sides of the limit on rows, at the root and below it."""
    X, y = _balanced(judge)
    for rows in len(y), len(y) // 2:
        judge.check_stops(X, y, min_samples=rows)
        judge.check_stops(X, y, min_samples=rows + 1)
    judge.check_stops(judge.rng.normal(size=(2, 1)), judge.targets([0, 1]), min_samples=2)


def check_min_gain(judge):
    """Check both sides of the limit on gain, at the root and below it."""
    X, y = _balanced(judge)
    half = X[:, 0] == X[0, 0]
    root, branch = (judge.gains(y[rows], all_splits(X[rows])).max() for rows in (slice(None), half))
    for min_gain in 1.01 * root, 0.99 * root, 1.01 * branch, 0.99 * branch:
        judge.check_stops(X, y, min_gain=min_gain)


def check_exactly_min_gain(judge):
    """Check a best gain that equals the limit, at 0 and above it."""
    judge.check_stops(*_without_gain(judge), exact=True)
    X, y = disguised(judge.rng, SQUARE, judge.targets([0, 0, 1, 1]))
    judge.check_stops(X, y, min_gain=y.var() if judge.regression else 1, exact=True)


def check_pure_nodes(judge):
    """Check that a pure root is a leaf."""
    for y in [0], [1, 1, 1, 1]:
        judge.check_stops(judge.rng.normal(size=(len(y), 2)), judge.targets(y))


def check_rows_that_are_alike(judge):
    """Check that mixed rows which no split can part make a leaf."""
    X = np.tile(judge.rng.normal(size=2), (4, 1))
    for y in [0, 1, 1, 1], [0, 1, 1, 0]:
        judge.check_stops(X, judge.targets(y), max_depth=3, exact=True)


def check_no_other_rule(judge):
    """Check that a tree grows on when it is deep, or when it gains very little."""
    # Alternating labels take a level for each row.
    X, y = judge.rng.normal() + np.arange(8.0)[:, None], np.arange(8) % 2
    judge.check_stops(X, y * 4096.0 if judge.regression else y)
    X, y = columns_with(judge.rng, [(2, 3)])
    judge.check_stops(X.astype(float), judge.targets(y), max_depth=1)


def check_close_targets(judge):
    """Check that a regression tree takes only equal targets for pure."""
    # Exact in binary, squares included. The tiny ones gain 2.4e-7, well above a rounding guard.
    rng, halves = judge.rng, np.array([0, 0, 1, 1])
    steps = halves + rng.integers(1, 4)
    for y in steps / 1024, rng.choice([-1, 1]) * (steps + 2.0**20), halves - 0.5, halves * 2.0:
        judge.check_stops(*disguised(rng, [range(4)], y))


def _on_either_table(check):
    """Try a rough check on a second table if it fails on the first, which a wrong search may spoil.

    In both, the root gains much more than either half, and each half can be split in turn.
    """

    def on_either(judge):
        rows = np.arange(16.0)
        y = judge.clear_targets((rows >= 8) ^ np.isin(rows, [3, 12]).astype(int))
        ordered = np.column_stack([rows + 1] * 3)
        yes_or_no = np.column_stack([rows >= 8, rows % 8 >= 4, rows >= 8]).astype(float)
        if not passes(check, judge, ordered, y):
            check(judge, yes_or_no, y)

    return on_either


@_on_either_table
def check_max_depth_roughly(judge, X, y):
    """Check that the tree is just as deep as it may be."""
    for max_depth in range(3):
        expect.equal(depth_of(judge.grow(X, y, max_depth)), max_depth)


@_on_either_table
def check_min_samples_roughly(judge, X, y):
    """Check that only a node with all the rows is split, when all the rows are asked for."""
    expect.equal(depth_of(judge.grow(X, y, 2, min_samples=len(y) + 1)), 0)
    expect.equal(depth_of(judge.grow(X, y, 2, min_samples=len(y))), 1)


@_on_either_table
def check_min_gain_roughly(judge, X, y):
    """Check that some limit lets the root split and stops its branches, in any unit of gain."""
    low, high = 1e-4, 1e4
    for _ in range(8):
        middle = (low * high) ** 0.5
        depth = depth_of(judge.grow(X, y, 2, min_gain=middle))
        if depth == 1:
            break
        low, high = (middle, high) if depth else (low, middle)
    expect.equal(depth, 1)


def check_exactly_min_gain_roughly(judge):
    """Check that a limit of 0 does what a tiny one does, on rows where nothing is gained."""
    X, y = _without_gain(judge)
    expect.equal(depth_of(judge.grow(X, y, 1)), depth_of(judge.grow(X, y, 1, min_gain=1e-6)))


def _without_gain(judge):
    return disguised(judge.rng, SQUARE, judge.targets([0, 1, 1, 0]))


def _balanced(judge):
    """Rows whose root splits in half. The halves gain alike, less than it, and split twice."""
    half = [0, 5, 3, 4] if judge.regression else [0, 0, 1, 0, 0, 0, 0]
    y = [*half, *(12 + t if judge.regression else 1 - t for t in reversed(half))]
    columns = [np.repeat([0, 1], len(half)), [*range(len(half))] * 2]
    return disguised(judge.rng, columns, judge.targets(y))

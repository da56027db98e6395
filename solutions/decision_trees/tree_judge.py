"""Judges a tree node by node: either where it splits, or where it stops."""

from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from tree_data import BITS, all_splits, information_gains, variance_reductions

from autograder.checks import expect

DEEP = 30  # more levels than any tree here needs


def passes(check, *arguments):
    """Say whether a check passes."""
    try:
        check(*arguments)
    except Exception:
        return False
    return True


@contextmanager
def unless(excuse):
    """Let a failure in the body stand, unless `excuse()` is true. Right work never calls it."""
    try:
        yield
    except Exception:
        if not excuse():
            raise


def is_leaf(node):
    """Say whether a node has no branches, whatever else may be wrong with it."""
    return not isinstance(node, dict) or (node.get("left") is None and node.get("right") is None)


def depth_of(node):
    """Count the levels of splits, in a tree that must have a node at the end of every branch."""
    expect.that(node is not None, "A node is missing.")
    if isinstance(node, dict) and node.get("threshold") is not None and node.get("value") is None:
        expect.that(not is_leaf(node), "A split has no branches.")
    return 0 if is_leaf(node) else 1 + max(depth_of(node.get("left")), depth_of(node.get("right")))


@dataclass(frozen=True)
class Judge:
    """A judge has the student grow one kind of tree, and checks the rules at each node."""

    build: Callable
    regression: bool
    rng: np.random.Generator
    checks_values: bool = True

    @classmethod
    def of(cls, student, name, rng):
        """Make the judge of the exercise `name`."""
        return cls(getattr(student, name), name == "build_regression_tree", rng)

    def without_values(self):
        """Make a judge that does not mind what the leaves hold."""
        return replace(self, checks_values=False)

    def gains(self, y, masks):
        """Work out the gain of each mask's split."""
        return (variance_reductions if self.regression else information_gains)(y, masks)

    def targets(self, y):
        """Keep labels as they are, or make close targets that are exact in binary."""
        return np.asarray(y) / 8 - self.rng.integers(1, 4) if self.regression else np.asarray(y)

    def clear_targets(self, y):
        """Keep labels as they are, or make targets that no test of purity could take for equal."""
        y = np.asarray(y)
        return 4 * y - self.rng.integers(1, 4) + 0.125 if self.regression else y

    def grow(self, X, y, max_depth=DEEP, min_samples=0, min_gain=0.0):
        """Have the student grow a tree. By default no limit matters, even if it is off by one."""
        return self.build(X, y, int(max_depth), int(min_samples), float(min_gain))

    def check_splits(self, node, X, y, levels=DEEP):
        """Check the form, splits and values of a tree that may stop anywhere below `levels`."""
        expect.that(isinstance(node, dict), "A node is not a dictionary.")
        if is_leaf(node):
            expect.that(levels <= 0 or _is_pure(y), "A leaf should have been split.")
            if self.checks_values:
                self._check_value(node.get("value"), y)
            return
        best = self._best_gain(X, y)
        if best > self._rounding(y):  # or else it should be a leaf, which is a stopping rule
            for branch, rows in self._branches(node, X, y, best):
                self.check_splits(branch, X[rows], y[rows], levels - 1)

    def check_stops(self, X, y, max_depth=DEEP, min_samples=1, min_gain=0.0, exact=False):
        """Check that a node is a leaf when a rule says so, and only then.

        Unless `exact`, a gain within rounding of `min_gain` may count as more or as less.
        """
        waiting = [(self.grow(X, y, max_depth, min_samples, min_gain), X, y, 0)]
        while waiting:
            node, X, y, depth = waiting.pop()
            expect.that(node is not None, "A node is missing.")
            if depth == max_depth or len(y) < min_samples or _is_pure(y):
                expect.that(is_leaf(node), "Should be a leaf.")
                continue
            best, doubt = self._best_gain(X, y), 0 if exact else self._rounding(y)
            if is_leaf(node):
                expect.that(best <= min_gain + doubt, "A leaf should have been split.")
                continue
            expect.that(best > min_gain - doubt, "Should be a leaf.")
            for branch, rows in self._branches(node, X, y, best):
                waiting.append((branch, X[rows], y[rows], depth + 1))

    def _best_gain(self, X, y):
        return self.gains(y, all_splits(X)).max()

    def _rounding(self, y):
        return 1e-7 * y.var() + 1e-20 if self.regression else 2 * BITS

    def _branches(self, node, X, y, best):
        """Each branch with its rows, once the split is known to be a best one."""
        feature = expect.integer(node.get("feature"))
        expect.that(0 <= feature < X.shape[1], "A feature is not a column.")
        left = X[:, feature] <= expect.number(node.get("threshold"))
        expect.that(0 < np.count_nonzero(left) < len(y), "A side is empty.")
        expect.that(self.gains(y, left) >= best - self._rounding(y), "Another split gains more.")
        return (node.get("left"), left), (node.get("right"), ~left)

    def _check_value(self, value, y):
        value, targets = expect.number(value), y.tolist()
        if self.regression:
            mean = sum(targets) / len(y)
            expect.that(abs(value - mean) <= 1e-6 * abs(mean) + 1e-9, "Not the mean.")
        else:
            expect.that(2 * targets.count(value) >= len(y), "Not a majority label.")


def _is_pure(y):
    return len(set(y.tolist())) == 1

"""Ready-made learners to build your ensembles from. There is nothing to write here.

    learner = tree_learner(max_depth=3)
    model = learner(X, y)
    predictions = model(X)

These trees are rougher than the ones of the decision-tree assignment. They try a few evenly
spaced cuts and count mistakes, and a tree is just a function. An ensemble does not mind.
"""

import numpy as np

CUTS_PER_FEATURE = 16


def tree_learner(max_depth):
    """Make learner(X, y, pick_features=None) for class labels. At depth 1 it learns stumps.

    If it is given `pick_features`, it calls it at every node and cuts only on those columns.
    """

    def learner(X, y, pick_features=None):
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=int)
        return _classifier(X, y, max_depth, pick_features or (lambda: range(X.shape[1])))

    return learner


def gradient_learner(leaf_weight, split_gain, max_depth=2, lam=1.0, gamma=0.0):
    """Make learner(X, g, h) for gradient boosting, out of your own two functions."""

    def fit(X, g, h, levels):
        cuts = _cuts(X, range(X.shape[1])) if levels else []
        gains = [split_gain(g, h, low, lam, gamma) for _, _, low in cuts]
        if not cuts or np.max(gains) <= 0:
            return _constant(leaf_weight(g, h, lam))
        column, at, low = cuts[np.argmax(gains)]
        return _fork(column, at, *(fit(X[s], g[s], h[s], levels - 1) for s in (low, ~low)))

    def learner(X, g, h):
        return fit(np.asarray(X), np.asarray(g), np.asarray(h), max_depth)

    return learner


def _classifier(X, y, levels, pick_features):
    labels = set(y.tolist())

    def guess(side):
        """(mistakes, label) of the constant guess that is wrong least often on these rows."""
        return min((np.count_nonzero(side & (y != label)), label) for label in labels)

    def badness(cut):
        # Many cuts make equally many mistakes. The most even one leaves the least to do.
        low = cut[2]
        return guess(low)[0] + guess(~low)[0], abs(2 * np.count_nonzero(low) - len(y))

    cuts = _cuts(X, pick_features()) if levels and len(labels) > 1 else []
    if not cuts:
        return _constant(guess(True)[1])
    column, at, low = min(cuts, key=badness)
    sides = (_classifier(X[s], y[s], levels - 1, pick_features) for s in (low, ~low))
    return _fork(column, at, *sides)


def _cuts(X, columns):
    """The cuts worth trying, each as (column, position, mask of the rows below it)."""
    return [
        (column, at, X[:, column] < at)
        for column in map(int, columns)
        if np.ptp(X[:, column]) > 0
        for at in np.linspace(X[:, column].min(), X[:, column].max(), CUTS_PER_FEATURE + 2)[1:-1]
    ]


def _constant(value):
    return lambda X: np.full(len(np.atleast_2d(X)), value)


def _fork(column, at, below, above):
    return lambda X: np.where(np.atleast_2d(X)[:, column] < at, below(X), above(X))

"""Decision trees, from entropy to regression. README.md explains each exercise.

A tree is a leaf, {"value": v}, or a split, {"feature": j, "threshold": t, "left": ...,
"right": ...}, whose two branches are trees. Rows with x[j] <= t go left.
No function may change its arguments.
"""

from typing import Any

import numpy as np

Tree = dict[str, Any]


def entropy(y: np.ndarray) -> float:
    """How mixed the 0/1 labels y are, in bits.

        H = -p log2(p) - (1 - p) log2(1 - p),  where p is the fraction of ones

    It is 0 when all labels are the same, and 0 when y is empty.
    """
    ### BEGIN SOLUTION
    ones = np.count_nonzero(y)
    shares = [count / len(y) for count in (ones, len(y) - ones) if count]
    return float(sum(-share * np.log2(share) for share in shares))
    ### END SOLUTION


def information_gain(y: np.ndarray, left: np.ndarray) -> float:
    """The entropy that a split removes. left is a boolean mask: True sends that row left.

        gain = H(node) - (w_left H(left side) + w_right H(right side))

    Each w is the fraction of the node's rows on that side. The gain is 0 when a side is empty.
    """
    ### BEGIN SOLUTION
    return _reduction(entropy, y, left)
    ### END SOLUTION


def best_split(X: np.ndarray, y: np.ndarray) -> int | None:
    """The index of the column of X with the most information gain. X is (m, n), all 0 or 1.

    Any of several equally good columns is right. Returns None when no column gains anything.
    """
    ### BEGIN SOLUTION
    gains = [information_gain(y, column) for column in np.transpose(X).astype(bool)]
    return int(np.argmax(gains)) if max(gains) > 0 else None
    ### END SOLUTION


def one_hot(values: np.ndarray, categories: list[str]) -> np.ndarray:
    """An (m, k) array of 0/1: entry [i, j] is 1 when values[i] is categories[j].

    values holds m strings, each of which is among the k categories.
    The columns are in the order of categories.
    """
    ### BEGIN SOLUTION
    return (values[:, np.newaxis] == np.array(categories)).astype(int)
    ### END SOLUTION


def best_threshold(x: np.ndarray, y: np.ndarray) -> float | None:
    """A threshold t for which the split x <= t has the most information gain.

    x is one numeric feature, shape (m,), in any order and perhaps with repeats.
    Returns None when all x are equal, and only then: a best gain of 0 still has a threshold.
    """
    ### BEGIN SOLUTION
    return _best_cut(x, y, information_gain)
    ### END SOLUTION


def build_tree(
    X: np.ndarray, y: np.ndarray, max_depth: int, min_samples: int, min_gain: float
) -> Tree:
    """Grow a classification tree on the numeric features X, (m, n), and the 0/1 labels y.

    A node is a leaf that holds its majority label (either, in a tie) when it
      - is pure, or
      - is at depth max_depth (the root is at depth 0), or
      - has fewer than min_samples rows, or
      - has no split that gains more than min_gain.
    Any other node takes the feature and threshold with the most information gain on its rows.
    """
    ### BEGIN SOLUTION
    limits = max_depth, min_samples, min_gain
    return _grow(X, y, limits, best_threshold, information_gain, _majority)
    ### END SOLUTION


def predict_tree(tree: Tree, X: np.ndarray) -> np.ndarray:
    """For each row of X, the value of the leaf that it reaches. Returns shape (m,).

    A row that equals a threshold goes left. A leaf may hold any number, not only 0 or 1.
    """
    ### BEGIN SOLUTION
    predictions = []
    for row in X:
        node = tree
        while "value" not in node:
            node = node["left"] if row[node["feature"]] <= node["threshold"] else node["right"]
        predictions.append(node["value"])
    return np.array(predictions)
    ### END SOLUTION


def variance_reduction(y: np.ndarray, left: np.ndarray) -> float:
    """The variance of the numeric targets y that a split removes. left is a boolean mask.

        reduction = Var(node) - (w_left Var(left side) + w_right Var(right side))

    Var is the population variance (ddof=0), and each w is the fraction of the node's rows on
    that side. The reduction is 0 when a side is empty.
    """
    ### BEGIN SOLUTION
    return _reduction(_variance, y, left)
    ### END SOLUTION


def build_regression_tree(
    X: np.ndarray, y: np.ndarray, max_depth: int, min_samples: int, min_gain: float
) -> Tree:
    """Grow a regression tree on the numeric features X, (m, n), and the numeric targets y.

    The rules are those of build_tree, with variance reduction as the gain.
    A node is pure when all its targets are equal. A leaf holds the mean of its targets.
    """
    ### BEGIN SOLUTION
    limits = max_depth, min_samples, min_gain
    return _grow(X, y, limits, _regression_threshold, variance_reduction, _mean)
    ### END SOLUTION


### BEGIN SOLUTION
def _reduction(impurity, y, left):
    # Lists are taken too: these functions stand in for a student's own, whoever calls them.
    y, left = np.asarray(y), np.asarray(left, dtype=bool)
    before, sides = impurity(y), (y[left], y[~left])
    # Summed side by side, so that a side as mixed as its node adds exactly 0.
    return float(sum(len(side) / len(y) * (before - impurity(side)) for side in sides if len(side)))


def _variance(y):
    deviations = y - _mean(y)
    return deviations @ deviations / len(y)


def _best_cut(x, y, gain_of):
    distinct = np.unique(x)
    midpoints = (distinct[:-1] + distinct[1:]) / 2
    return max(midpoints.tolist(), key=lambda cut: gain_of(y, np.less_equal(x, cut)), default=None)


def _regression_threshold(x, y):
    return _best_cut(x, y, variance_reduction)


def _majority(y):
    return int(np.bincount(y).argmax())


def _mean(y):
    return float(y.sum()) / len(y)


def _grow(X, y, limits, threshold_of, gain_of, value_of):
    depth_left, min_samples, min_gain = limits
    leaf = {"value": value_of(y)}
    if np.all(y == y[0]) or depth_left == 0 or len(y) < min_samples:
        return leaf
    cuts = {j: cut for j, x in enumerate(X.T) if (cut := threshold_of(x, y)) is not None}
    gains = {j: gain_of(y, X[:, j] <= cut) for j, cut in cuts.items()}
    if not any(gain > min_gain for gain in gains.values()):
        return leaf
    feature = max(gains, key=gains.get)
    left = X[:, feature] <= cuts[feature]
    rules = (depth_left - 1, min_samples, min_gain), threshold_of, gain_of, value_of
    return {
        "feature": feature,
        "threshold": cuts[feature],
        "left": _grow(X[left], y[left], *rules),
        "right": _grow(X[~left], y[~left], *rules),
    }


### END SOLUTION

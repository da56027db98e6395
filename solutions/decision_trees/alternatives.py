"""Right answers in other styles. Each must get full marks."""

import math
import statistics
from collections import Counter

import numpy as np
from decision_trees import best_split, best_threshold, entropy, information_gain, variance_reduction

from autograder.checks.catalogue import alternative

# Plain loops and lists. Thresholds are data values, and every tie goes to the last candidate.


@alternative("entropy", style="loops")
def entropy_by_counting(y):
    ones = 0
    for label in y:
        ones += int(label)
    if ones == 0 or ones == len(y):
        return 0
    p = ones / len(y)
    return -p * math.log(p, 2) - (1 - p) * math.log(1 - p, 2)


def _parted(rows, left):
    pairs = list(zip(rows, left, strict=True))
    return [row for row, goes in pairs if goes], [row for row, goes in pairs if not goes]


@alternative("information_gain", style="loops")
def gain_of_lists(y, left):
    a, b = _parted(y, left)
    if not a or not b:
        return 0
    return entropy(y) - (len(a) * entropy(a) + len(b) * entropy(b)) / len(y)


@alternative("best_split", style="loops")
def last_best_column(X, y):
    best, most = None, 0
    for j in range(len(X[0])):
        gain = information_gain(y, [row[j] == 1 for row in X])
        if gain > 0 and gain >= most:
            best, most = j, gain
    return best


@alternative("one_hot", style="loops")
def one_hot_as_lists(values, categories):
    return [[1 if value == category else 0 for category in categories] for value in values]


@alternative("best_threshold", style="loops")
def last_best_data_value(x, y):
    if min(x) == max(x):
        return None
    best, most = None, -1
    for value in x:
        gain = information_gain(y, [other <= value for other in x])
        if gain >= most:
            best, most = value, gain
    return best


def _grow_lists(X, y, depth, limits, gain_of, leaf):
    max_depth, min_samples, min_gain = limits
    if len(set(y)) == 1 or depth >= max_depth or len(y) < min_samples:
        return {"value": leaf(y)}
    best, most = None, min_gain
    for j in range(len(X[0])):
        for row in X:
            left = [other[j] <= row[j] for other in X]
            gain = gain_of(y, left)
            if gain > min_gain and gain >= most:
                best, most = (j, row[j], left), gain
    if best is None:
        return {"value": leaf(y)}
    node = {"feature": best[0], "threshold": best[1]}
    for side, rows, labels in zip(
        ["left", "right"], _parted(X, best[2]), _parted(y, best[2]), strict=True
    ):
        node[side] = _grow_lists(rows, labels, depth + 1, limits, gain_of, leaf)
    return node


@alternative("build_tree", style="loops")
def tree_of_lists(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _grow_lists(X, y, 0, limits, information_gain, lambda y: int(2 * sum(y) >= len(y)))


@alternative("predict_tree", style="loops")
def predict_by_recursion(tree, X):
    def walk(node, row):
        if "feature" not in node:
            return node["value"]
        return walk(node["right" if row[node["feature"]] > node["threshold"] else "left"], row)

    return [walk(tree, row) for row in X]


def _spread(values):
    mean = sum(values) / len(values)
    return sum((value - mean) ** 2 for value in values) / len(values)


@alternative("variance_reduction", style="loops")
def reduction_of_lists(y, left):
    a, b = _parted(y, left)
    if not a or not b:
        return 0
    return _spread(y) - len(a) / len(y) * _spread(a) - len(b) / len(y) * _spread(b)


@alternative("build_regression_tree", style="loops")
def regression_tree_of_lists(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _grow_lists(X, y, 0, limits, variance_reduction, statistics.fmean)


# Arrays throughout: other formulas, numpy numbers, size-1 arrays, and extra keys in the nodes.


@alternative("entropy", style="arrays")
def entropy_of_bincount(y):
    p = np.bincount(y) / len(y)
    p = p[p > 0]
    return -np.sum(p * np.log(p), keepdims=True) / np.log(2)


@alternative("information_gain", style="arrays")
def mutual_information(y, left):
    joint = np.bincount(2 * left + y, minlength=4).reshape(2, 2)
    apart = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    seen = joint > 0
    return np.sum(joint[seen] * np.log2(len(y) * joint[seen] / apart[seen])) / len(y)


@alternative("best_split", style="arrays")
def column_by_sorting(X, y):
    gains = np.apply_along_axis(lambda column: information_gain(y, column == 0), 0, X)
    return np.argsort(gains)[-1] if gains.max() > 1e-12 else None


@alternative("one_hot", style="arrays")
def rows_of_the_identity(values, categories):
    return np.eye(len(categories))[[categories.index(value) for value in values]]


@alternative("best_threshold", style="arrays")
def threshold_by_best_split(x, y):
    cuts = np.unique(x)[:-1]
    if cuts.size == 0:
        return None
    return cuts[best_split((x[:, None] <= cuts).astype(int), y) or 0]


@alternative("build_tree", style="arrays")
def tree_with_extra_keys(X, y, max_depth, min_samples, min_gain, depth=0):
    node = {"value": y.mean() > 0.5, "samples": len(y), "depth": depth}
    if np.ptp(y) == 0 or depth == max_depth or len(y) < min_samples:
        return node
    options = [(j, best_threshold(X[:, j], y)) for j in np.flatnonzero(np.ptp(X, axis=0))]
    scored = [(information_gain(y, X[:, j] <= t), j, t) for j, t in options]
    gain, j, t = max(scored, default=(0, None, None))
    if gain > min_gain + 1e-12:
        node.update(feature=j, threshold=t, gain=gain)
        for side, rows in [("left", X[:, j] <= t), ("right", X[:, j] > t)]:
            node[side] = tree_with_extra_keys(
                X[rows], y[rows], max_depth, min_samples, min_gain, depth + 1
            )
    return node


@alternative("predict_tree", style="arrays")
def predict_all_rows_at_once(tree, X):
    if "left" not in tree:
        return np.full(len(X), tree["value"], dtype=float)
    left, right = (predict_all_rows_at_once(tree[side], X) for side in ("left", "right"))
    return np.where(X[:, tree["feature"]] <= tree["threshold"], left, right)


@alternative("variance_reduction", style="arrays")
def distance_between_means(y, left):
    w = left.mean()
    return w * (1 - w) * (y[left].mean() - y[~left].mean()) ** 2 if 0 < w < 1 else -0.0


@alternative("build_regression_tree", style="arrays")
def regression_by_running_sums(X, y, max_depth, min_samples, min_gain):
    m = len(y)
    if max_depth < 1 or m < min_samples or y.var() < 1e-12:
        return {"value": y.mean(keepdims=True)}
    order = np.argsort(X, axis=0)
    ranked = np.take_along_axis(X, order, axis=0)
    sizes = np.arange(1, m)[:, None]
    gains = np.cumsum((y - y.mean())[order], axis=0)[:-1] ** 2 / (sizes * (m - sizes))
    gains[ranked[:-1] == ranked[1:]] = -1
    i, j = np.unravel_index(gains.argmax(), gains.shape)
    if gains[i, j] <= min_gain + 1e-8:
        return {"value": y.mean(keepdims=True)}
    t = ranked[i : i + 2, j].mean()
    left, right = (
        regression_by_running_sums(X[rows], y[rows], max_depth - 1, min_samples, min_gain)
        for rows in (X[:, j] <= t, X[:, j] > t)
    )
    return {"feature": j, "threshold": t, "left": left, "right": right}


# The textbook's formulas with an epsilon in the logarithm, and trees grown from a work list,
# in which every node has all five keys.


@alternative("entropy", style="textbook")
def entropy_with_an_epsilon(y):
    if len(y) == 0:
        return 0.0
    p = np.mean(y)
    return -p * np.log2(p + 1e-5) - (1 - p) * np.log2(1 - p + 1e-5)


@alternative("information_gain", style="textbook")
def gain_without_a_guard(y, left):
    w = np.mean(left)
    return entropy(y) - (w * entropy(y[left]) + (1 - w) * entropy(y[~left]))


@alternative("best_split", style="textbook")
def column_from_a_dictionary(X, y):
    gains = {j: information_gain(y, X[:, j].astype(bool)) for j in range(X.shape[1])}
    return max((j for j in gains if gains[j] > 0), key=gains.get, default=None)


@alternative("one_hot", style="textbook")
def one_hot_as_booleans(values, categories):
    return np.column_stack([values == category for category in categories])


@alternative("best_threshold", style="textbook")
def threshold_by_a_sorted_scan(x, y):
    order = np.argsort(x)
    x, y = x[order], y[order]
    gaps = [i for i in range(1, len(x)) if x[i - 1] != x[i]]
    if not gaps:
        return None
    i = max(gaps, key=lambda i: information_gain(y, np.arange(len(x)) < i))
    return (x[i - 1] + x[i]) / 2


def _grow_from_a_list(X, y, limits, candidates, gain_of, leaf):
    max_depth, min_samples, min_gain = limits
    root = {}
    waiting = [(root, X, y, 0)]
    while waiting:
        node, X, y, depth = waiting.pop()
        node.update(dict.fromkeys(["feature", "threshold", "left", "right", "value"]))
        cuts = [(j, t) for j, x in enumerate(X.T) for t in candidates(x, y) if t is not None]
        gains = [gain_of(y, X[:, j] <= t) for j, t in cuts]
        stop = y.min() == y.max() or depth == max_depth or len(y) < min_samples
        if stop or max(gains, default=0) <= min_gain:
            node["value"] = leaf(y)
            continue
        j, t = cuts[np.argmax(gains)]
        node.update(feature=j, threshold=t, left={}, right={})
        for side, rows in [("left", X[:, j] <= t), ("right", X[:, j] > t)]:
            waiting.append((node[side], X[rows], y[rows], depth + 1))
    return root


@alternative("build_tree", style="textbook")
def tree_from_a_work_list(X, y, max_depth, min_samples, min_gain):
    def commonest(y):
        return float(Counter(y).most_common(1)[0][0])

    limits = max_depth, min_samples, min_gain
    return _grow_from_a_list(
        X, y, limits, lambda x, y: [best_threshold(x, y)], information_gain, commonest
    )


@alternative("predict_tree", style="textbook")
def predict_from_a_work_list(tree, X):
    predictions = np.empty(len(X))
    waiting = [(tree, np.arange(len(X)))]
    while waiting:
        node, rows = waiting.pop()
        if node.get("value") is not None:
            predictions[rows] = node["value"]
        else:
            left = X[rows, node["feature"]] <= node["threshold"]
            waiting += [(node["left"], rows[left]), (node["right"], rows[~left])]
    return predictions


@alternative("variance_reduction", style="textbook")
def reduction_by_moments(y, left):
    def variance(y):
        return np.mean(y**2) - np.mean(y) ** 2 if len(y) else 0.0

    w = np.mean(left)
    return variance(y) - (w * variance(y[left]) + (1 - w) * variance(y[~left]))


@alternative("build_regression_tree", style="textbook")
def regression_tree_from_a_work_list(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _grow_from_a_list(X, y, limits, lambda x, y: np.unique(x), variance_reduction, np.mean)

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
    # TODO: replace the next line with your code.
    raise NotImplementedError


def information_gain(y: np.ndarray, left: np.ndarray) -> float:
    """The entropy that a split removes. left is a boolean mask: True sends that row left.

        gain = H(node) - (w_left H(left side) + w_right H(right side))

    Each w is the fraction of the node's rows on that side. The gain is 0 when a side is empty.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def best_split(X: np.ndarray, y: np.ndarray) -> int | None:
    """The index of the column of X with the most information gain. X is (m, n), all 0 or 1.

    Any of several equally good columns is right. Returns None when no column gains anything.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def one_hot(values: np.ndarray, categories: list[str]) -> np.ndarray:
    """An (m, k) array of 0/1: entry [i, j] is 1 when values[i] is categories[j].

    values holds m strings, each of which is among the k categories.
    The columns are in the order of categories.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def best_threshold(x: np.ndarray, y: np.ndarray) -> float | None:
    """A threshold t for which the split x <= t has the most information gain.

    x is one numeric feature, shape (m,), in any order and perhaps with repeats.
    Returns None when all x are equal, and only then: a best gain of 0 still has a threshold.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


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
    # TODO: replace the next line with your code.
    raise NotImplementedError


def predict_tree(tree: Tree, X: np.ndarray) -> np.ndarray:
    """For each row of X, the value of the leaf that it reaches. Returns shape (m,).

    A row that equals a threshold goes left. A leaf may hold any number, not only 0 or 1.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def variance_reduction(y: np.ndarray, left: np.ndarray) -> float:
    """The variance of the numeric targets y that a split removes. left is a boolean mask.

        reduction = Var(node) - (w_left Var(left side) + w_right Var(right side))

    Var is the population variance (ddof=0), and each w is the fraction of the node's rows on
    that side. The reduction is 0 when a side is empty.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def build_regression_tree(
    X: np.ndarray, y: np.ndarray, max_depth: int, min_samples: int, min_gain: float
) -> Tree:
    """Grow a regression tree on the numeric features X, (m, n), and the numeric targets y.

    The rules are those of build_tree, with variance reduction as the gain.
    A node is pure when all its targets are equal. A leaf holds the mean of its targets.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


# In the experiment, deeper trees fit the training penguins better and better. What
# happens on the held-out penguins, and why? How would you choose `max_depth`?
why_not_deeper = r"""
YOUR ANSWER HERE
"""


# Four rows have the features (0, 0), (0, 1), (1, 0) and (1, 1), and the labels 0, 1, 1
# and 0. A tree of depth 2 can get all four right. What does `build_tree` return, and why?
greedy = r"""
YOUR ANSWER HERE
"""

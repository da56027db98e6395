"""Hidden checks. Gains are worked out here, and trees are judged by the rules at each node.

The tables below are built so that likely slips show. The seed disguises them in ways that change
no best split, so what a check catches does not depend on the seed.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

from autograder.checks import expect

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


# entropy


@pytest.mark.exercise("entropy")
def test_mixed_nodes(student, rng):
    """The entropy of small and large nodes, from nearly pure to evenly mixed."""
    large = rng.integers(200, 300)
    for ones, zeros in [(1, 1), (1, 2), (1, large), (large, 1), *rng.integers(2, 40, (4, 2))]:
        y = labels(rng, ones, zeros)
        expect.close(student.entropy(y), total_bits(ones, len(y)) / len(y), atol=BITS)


@pytest.mark.exercise("entropy")
def test_pure_and_empty_nodes(student, rng):
    """A pure node of either class has entropy 0, and so has an empty node."""
    size = rng.integers(5, 30)
    for ones, zeros in [(size, 0), (0, size), (1, 0), (0, 1), (0, 0)]:
        expect.close(student.entropy(labels(rng, ones, zeros)), 0, atol=BITS)


# information_gain


@pytest.mark.exercise("information_gain")
def test_gains(student, rng):
    """The gain of even and uneven splits, whether the node and its sides are mixed or pure."""
    a, b, c, d = rng.integers([1, 6, 15, 4], [4, 11, 20, 8])
    # Ones and zeros on the left, then ones and zeros on the right.
    for counts in [
        (a, b, c, d),
        (d, c, b, a),
        (1, 0, b, c),
        (b, c, 0, 1),
        (a, 0, 0, c),
        (a, 0, b, 0),
        (1, 0, 0, 1),
        (2, 3, 5, 9),
    ]:
        rows = rng.permutation(np.repeat(range(4), counts))
        y, left = 1 - rows % 2, rows < 2
        expect.close(student.information_gain(y, left), information_gains(y, left), atol=BITS)


@pytest.mark.exercise("information_gain")
def test_gain_with_an_empty_side(student, rng):
    """The gain is 0 when either side is empty."""
    y = labels(rng, *rng.integers(2, 12, 2))
    for side in True, False:
        expect.close(student.information_gain(y, np.full(len(y), side)), 0, atol=BITS)


# best_split


def columns_with(rng, counts):
    """7 ones and 12 zeros as labels, and a column that is 1 on each pair of counts of those."""
    X = np.array([np.r_[np.arange(7) < ones, np.arange(12) < zeros] for ones, zeros in counts]).T
    rows = rng.permutation(19)
    return X[rows].astype(int), np.repeat([1, 0], [7, 12])[rows]


@pytest.mark.exercise("best_split")
def test_the_best_column(student, rng):
    """The column with the most gain is found wherever it stands, even when another comes close."""
    # The first is best. Gini and accuracy prefer the third, and wrong weights the fifth.
    X, y = columns_with(rng, [(0, 6), (2, 3), (6, 3), (7, 12), (3, 0), (4, 3)])
    for shift, table in zip(rng.permutation(6), [X, 1 - X] * 3, strict=True):
        expect.close(student.best_split(np.roll(table, shift, axis=1), y), shift)


@pytest.mark.exercise("best_split")
def test_small_gains_and_ties(student, rng):
    """A small gain still counts, any of several best columns will do, and X may have any shape."""
    tiny = columns_with(rng, [(0, 0), (7, 12), (2, 3)])
    tied = columns_with(rng, [(1, 2), (5, 1), (2, 11), (5, 1)])
    wide = np.array([[0, 1, 1, 0, 1], [0, 1, 1, 0, 0]]), labels(rng, 1, 1)
    for (X, y), best in [
        (tiny, [2]),
        (tied, [1, 2, 3]),
        (wide, [4]),
        (columns_with(rng, [(3, 1)]), [0]),
    ]:
        expect.that(expect.integer(student.best_split(X, y)) in best, "Not a best column.")


@pytest.mark.exercise("best_split")
def test_no_column_gains(student, rng):
    """The answer is None when no column gains anything."""
    # Halves and quarters only, so that every formula gives exactly 0.
    X = rng.permutation([[0, 1, 0, 1], [0, 1, 1, 0], [0, 0, 0, 0], [1, 1, 1, 1], [1, 0, 0, 1]]).T
    for y in [0, 0, 1, 1], [1, 1, 1, 1], [0, 0, 0, 0]:
        expect.that(student.best_split(X, np.array(y)) is None, "Should be None.")


# one_hot


@pytest.mark.exercise("one_hot")
def test_columns_follow_the_categories(student, rng):
    """Each category has its column, in the order given, and matches only the very same string."""
    tag = str(rng.integers(100))
    categories = [tag + word for word in ["red", "Red", "blue", "reddish", "sea green", "amber"]]
    every, some = rng.permutation([*range(6)] * 2), rng.permutation([1, 1, 3, 4, 4, 4])
    for columns in every, some, [2], [0, 0]:
        values = np.array([categories[column] for column in columns])
        expect.close(student.one_hot(values, categories), np.eye(6)[columns])


@pytest.mark.exercise("one_hot")
def test_few_categories(student, rng):
    """One or two categories give one or two columns."""
    for categories in ["only"], ["yes", "no"]:
        columns = rng.permutation(7) % len(categories)
        right = np.eye(len(categories))[columns]
        expect.close(student.one_hot(np.array(categories)[columns], categories), right)


# best_threshold


def check_threshold(student, x, y):
    left = x <= expect.number(student.best_threshold(x, y))
    best = information_gains(y, all_splits(x[:, None])).max()
    expect.that(information_gains(y, left) >= best - 2 * BITS, "Another threshold gains more.")


@pytest.mark.exercise("best_threshold")
def test_the_best_threshold(student, rng):
    """No threshold gains more, with unsorted, negative and closely spaced values."""
    # Gini, accuracy and wrong weights each prefer another cut, and the gain has several peaks.
    peaks = range(12), [0, 1, 0, 1, 0, 0, 1, 1, 0, 1, 1, 1]
    close_call = np.repeat(range(3), [6, 4, 9]), np.repeat([0, 1, 0, 1, 0], [6, 1, 3, 6, 3])
    for ranks, y in peaks, close_call:
        X, y = disguised(rng, [ranks], y)
        check_threshold(student, X[:, 0], y)
        check_threshold(student, -X[:, 0], y)


@pytest.mark.exercise("best_threshold")
def test_every_gap_is_tried(student, rng):
    """The best threshold is found in any gap, including the first and the last."""
    for size, cut in [
        (2, 1),
        (30, 1),
        (30, 29),
        (60, rng.integers(10, 25)),
        *((6, cut) for cut in range(1, 6)),
    ]:
        ranks = rng.permutation(size)
        check_threshold(student, spread(rng, ranks), (ranks < cut).astype(int))
    for x in [0.0, 1.0], [-1.0, 1.0]:  # a threshold of 0 is a threshold
        check_threshold(student, np.array(x), labels(rng, 1, 1))


@pytest.mark.exercise("best_threshold")
def test_equal_values_stay_together(student, rng):
    """No threshold gains more when values repeat with different labels."""
    for x, y in repeats(rng):
        check_threshold(student, x, y)
        check_threshold(student, -x, y)  # a sort may put equal labels on both sides of the best gap


@pytest.mark.exercise("best_threshold")
def test_none_only_without_a_gap(student, rng):
    """The answer is None when all values are equal, and a number otherwise, even with no gain."""
    for y in labels(rng, 3, 2), labels(rng, 1, 0):
        expect.that(student.best_threshold(np.full(len(y), rng.normal()), y) is None, "Not None.")
    for y in [0, 1, 0, 1], [1, 1, 1, 1]:
        check_threshold(student, spread(rng, [0, 0, 1, 1]), np.array(y))


# predict_tree


def tree_with_rows(rng, features, row, gap, draw_value):
    """A full tree that asks about `features` in turn, a row for each leaf, and the leaves' values.

    A row lies `gap` below each threshold at which it goes left, and just above the others.
    """
    if not features:
        value = draw_value()
        return {"value": value}, [row], [value]
    feature, *rest = features
    threshold = float(rng.uniform(-5, 5)) if rest else 0.0
    tree, rows, values = {"feature": feature, "threshold": threshold}, [], []
    for side, offset in ("left", -gap), ("right", 1e-6):
        own = row.copy()
        own[feature] = threshold + offset
        tree[side], more_rows, more_values = tree_with_rows(rng, rest, own, gap, draw_value)
        rows += more_rows
        values += more_values
    return tree, rows, values


def check_full_tree(student, rng, gap, values):
    tree, rows, right = tree_with_rows(
        rng, [2, 0, 3], rng.normal(size=5), gap, iter(values).__next__
    )
    order = [*rng.permutation(8), 7, 0, 7, 1]
    expect.close(student.predict_tree(tree, np.array(rows)[order]), np.array(right)[order])


@pytest.mark.exercise("predict_tree")
def test_rows_reach_their_leaves(student, rng):
    """Each row gets the value of its own leaf, whether the leaves hold labels or other numbers."""
    check_full_tree(student, rng, 1e-6, [0, 1, 1, 0, 1, 0, 0, 1])
    check_full_tree(student, rng, 2.0, [0.0, -1.0, *rng.normal(0, 100, 6).tolist()])


@pytest.mark.exercise("predict_tree")
def test_equal_goes_left(student, rng):
    """A row that equals a threshold goes left."""
    check_full_tree(student, rng, 0.0, [1, 0, 0, 1, 0, 1, 1, 0])


@pytest.mark.exercise("predict_tree")
def test_any_shape_of_tree(student, rng):
    """The tree may be a single leaf, or deep and lopsided, and there may be just one row."""
    values = rng.normal(size=15).tolist()
    for value in 0, values[0]:
        expect.close(student.predict_tree({"value": value}, rng.normal(size=(4, 2))), [value] * 4)
    for sign, deep, shallow in (1, "left", "right"), (-1, "right", "left"):
        tree = {"value": values[0]}
        for step, value in enumerate(values[1:]):
            tree = {
                "feature": 0,
                "threshold": sign * (step + 0.5),
                deep: tree,
                shallow: {"value": value},
            }
        X = sign * np.arange(15.0)[:, None]
        expect.close(student.predict_tree(tree, X), values)
        expect.close(student.predict_tree(tree, X[:1]), values[:1])


# variance_reduction


@pytest.mark.exercise("variance_reduction")
def test_reductions(student, rng):
    """The reduction for even and uneven splits, down to one row on a side."""
    for size, on_left, scale in (12, 4, 1), (9, 8, 300), (7, 1, 0.01), (2, 1, 1), (20, 10, 1):
        left = rng.permutation(size) < on_left
        y = scale * (rng.uniform(-2, 1, size) + 4 * left)
        expect.close(student.variance_reduction(y, left), variance_reductions(y, left))


@pytest.mark.exercise("variance_reduction")
def test_reduction_with_an_empty_side(student, rng):
    """The reduction is 0 when either side is empty, and when all targets are equal."""
    y = rng.normal(size=7)
    for targets, left in (y, y < np.inf), (y, y > np.inf), (np.full(7, 2.5), y > np.median(y)):
        expect.close(student.variance_reduction(targets, left), 0)


# build_tree and build_regression_tree


@dataclass
class Judge:
    """Has the student grow one kind of tree, and checks the rules at each node."""

    build: Callable
    regression: bool
    rng: np.random.Generator

    def gains(self, y, masks):
        return (variance_reductions if self.regression else information_gains)(y, masks)

    def targets(self, y):
        """Labels as they are. Regression targets stay exact in binary, and so do pure nodes."""
        return np.asarray(y) / 8 - self.rng.integers(1, 4) if self.regression else np.asarray(y)

    def check(self, X, y, max_depth=30, min_samples=1, min_gain=0.0, exact=False):
        """Unless `exact`, a gain within rounding of `min_gain` may count as more or as less."""
        limits = int(max_depth), int(min_samples), float(min_gain)
        waiting = [(self.build(X, y, *limits), X, y, 0)]
        while waiting:
            node, X, y, depth = waiting.pop()
            expect.that(isinstance(node, dict), "A node is not a dictionary.")
            stopped = depth == max_depth or len(y) < min_samples or len(set(y.tolist())) == 1
            is_leaf = node.get("left") is None and node.get("right") is None
            expect.that(is_leaf or not stopped, "Should be a leaf.")
            if not stopped:
                best = self.gains(y, all_splits(X)).max()
                rounding = 1e-7 * y.var() if self.regression else 2 * BITS
                doubt = 0 if exact else rounding
            if is_leaf:
                expect.that(stopped or best <= min_gain + doubt, "A leaf should have been split.")
                self.check_value(node.get("value"), y)
                continue
            feature = expect.integer(node.get("feature"))
            expect.that(0 <= feature < X.shape[1], "A feature is not a column.")
            left = X[:, feature] <= expect.number(node.get("threshold"))
            expect.that(0 < np.count_nonzero(left) < len(y), "A side is empty.")
            expect.that(best > min_gain - doubt, "Should be a leaf.")
            expect.that(self.gains(y, left) >= best - rounding, "Another split gains more.")
            for side, rows in ("left", left), ("right", ~left):
                waiting.append((node.get(side), X[rows], y[rows], depth + 1))

    def check_value(self, value, y):
        value, targets = expect.number(value), y.tolist()
        if self.regression:
            mean = sum(targets) / len(y)
            expect.that(abs(value - mean) <= 1e-6 * abs(mean) + 1e-9, "Not the mean.")
        else:
            expect.that(2 * targets.count(value) >= len(y), "Not a majority label.")

    def balanced(self):
        """Rows whose root splits in half. The halves gain alike, less than it, and split twice."""
        half = [0, 5, 3, 4] if self.regression else [0, 0, 1, 0, 0, 0, 0]
        y = [*half, *(12 + t if self.regression else 1 - t for t in reversed(half))]
        columns = [np.repeat([0, 1], len(half)), [*range(len(half))] * 2]
        return disguised(self.rng, columns, self.targets(y))


def for_both_trees(part):
    return pytest.mark.parametrize(
        "judge",
        [
            pytest.param(name, marks=pytest.mark.exercise(name, part=part))
            for name in ("build_tree", "build_regression_tree")
        ],
        indirect=True,
    )


growing, stopping = for_both_trees("the splits and leaves"), for_both_trees("the stopping rules")


@pytest.fixture
def judge(request, student, rng):
    return Judge(getattr(student, request.param), request.param == "build_regression_tree", rng)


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


@growing
def test_every_split_is_a_best_one(judge, rng):
    """With limits too loose to matter, every node is well formed and takes a best split."""
    columns, y = TRICKY_TARGETS if judge.regression else TRICKY_LABELS
    judge.check(*disguised(rng, columns, judge.targets(y)))
    # Alternating labels take a level for each row.
    y = np.arange(8) % 2
    judge.check(
        rng.normal(size=(1, 1)) + np.arange(8.0)[:, None], y * 4096.0 if judge.regression else y
    )


@growing
def test_awkward_columns(judge, rng):
    """Splits are best when columns are constant, repeat, or are cut at zero or at one end."""
    for x, y in repeats(rng):
        judge.check(x[:, None], judge.targets(y))
    for low in 0.0, -1.0:
        X = np.array([[3.0, low, 5.0], [3.0, 1.0, 5.0]])
        y = labels(rng, 1, 1)
        judge.check(X, y - 0.5 if judge.regression else y)  # a mean of 0 is not purity
    ranks = rng.permutation(30)
    judge.check(spread(rng, ranks)[:, None], judge.targets((ranks < 1).astype(int)))


@growing
def test_leaves(judge, rng):
    """Rows that no split can part, and rows that are pure, make a leaf with the right value."""
    X = np.tile(rng.normal(size=2), (4, 1))
    for y in [0, 1, 1, 1], [1, 1, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 1, 1, 0]:
        judge.check(X, judge.targets(y))
    for y in [0], [1, 1, 1, 1]:
        judge.check(rng.normal(size=(len(y), 2)), judge.targets(y))


@pytest.mark.exercise("build_regression_tree", part="the splits and leaves")
def test_close_targets(student, rng):
    """Targets that differ are parted, even when they are tiny, or huge and close together."""
    judge = Judge(student.build_regression_tree, True, rng)
    # Exact in binary, squares included. The tiny ones gain 2.4e-7, well above a rounding guard.
    steps = np.array([0, 0, 1, 1]) + rng.integers(1, 4)
    for y in steps / 1024, rng.choice([-1, 1]) * (steps + 2.0**20):
        judge.check(*disguised(rng, [range(4)], y))


@stopping
def test_max_depth(judge, rng):
    """Both branches stop at max_depth and no sooner, in leaves with the right values."""
    X, y = judge.balanced()
    for max_depth in 1, 2, 3:
        judge.check(X, y, max_depth=max_depth)
    narrow = np.array([0, 1, 1, 1, 0, 1, 1, 0, 0])
    for y in narrow, 1 - narrow:
        judge.check(rng.normal(size=(9, 1)), judge.targets(y), max_depth=0)


@stopping
def test_min_samples(judge, rng):
    """At any depth, a node with fewer than min_samples rows is a leaf, but not one with as many."""
    X, y = judge.balanced()
    for rows in len(y), len(y) // 2:
        judge.check(X, y, min_samples=rows)
        judge.check(X, y, min_samples=rows + 1)
    judge.check(rng.normal(size=(2, 1)), judge.targets([0, 1]), min_samples=2)


@stopping
def test_min_gain(judge, rng):
    """At any depth, a node is split only if its best split gains more than min_gain."""
    X, y = judge.balanced()
    half = X[:, 0] == X[0, 0]
    root, branch = (judge.gains(y[rows], all_splits(X[rows])).max() for rows in (slice(None), half))
    for min_gain in 1.01 * root, 0.99 * root, 1.01 * branch, 0.99 * branch:
        judge.check(X, y, min_gain=min_gain)
    X, y = columns_with(rng, [(2, 3)])  # a tiny gain is still more than 0
    judge.check(X.astype(float), judge.targets(y), max_depth=1)


@stopping
def test_a_gain_of_exactly_min_gain(judge, rng):
    """A best gain of exactly min_gain is not enough, and that holds for 0 too."""
    # Halves and quarters only, so that every formula gives the very same gain.
    square = [[0, 0, 1, 1], [0, 1, 0, 1]]
    judge.check(*disguised(rng, square, judge.targets([0, 1, 1, 0])), exact=True)
    X, y = disguised(rng, square, judge.targets([0, 0, 1, 1]))
    judge.check(X, y, min_gain=y.var() if judge.regression else 1, exact=True)

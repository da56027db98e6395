"""Hidden checks. Gains are worked out afresh, and trees are judged by the rules at each node."""

import numpy as np
import pytest
import tree_splits
import tree_stops
from tree_data import (
    BITS,
    all_splits,
    columns_with,
    disguised,
    information_gains,
    labels,
    repeats,
    spread,
    total_bits,
    variance_reductions,
)
from tree_judge import Judge, passes, unless

from autograder.checks import expect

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
#
# One slip must cost one part. So the splits are judged where no stopping rule matters. And since
# wrong splits upset the exact checks of the stopping rules, a builder that is charged for its
# splits need only pass a rough check of each rule. An excuse always rests on a failure that the
# other part charges for, so no fault goes free.


def for_both_trees(part):
    names = "build_tree", "build_regression_tree"
    marked = [pytest.param(name, marks=pytest.mark.exercise(name, part=part)) for name in names]
    return pytest.mark.parametrize("name", marked)


growing, stopping = for_both_trees("the splits and leaves"), for_both_trees("the stopping rules")


def unless_the_splits_are_to_blame(judge, rough_check=None):
    def excuse():
        roughly_right = not rough_check or passes(rough_check, judge)
        return roughly_right and not tree_splits.are_right(judge)

    return unless(excuse)


@growing
def test_every_split_is_a_best_one(student, rng, name):
    """With limits too loose to matter, every node is well formed and takes a best split."""
    tree_splits.check_a_deep_tree(Judge.of(student, name, rng))


@growing
def test_awkward_columns(student, rng, name):
    """Splits are best when columns are constant, repeat, or are cut at zero or at one end."""
    tree_splits.check_awkward_columns(Judge.of(student, name, rng))


@growing
def test_leaves(student, rng, name):
    """A leaf holds the right value, whichever rule made it a leaf."""
    tree_splits.check_leaves(Judge.of(student, name, rng))


@stopping
def test_max_depth(student, rng, name):
    """Both branches stop at max_depth and no sooner."""
    judge = Judge.of(student, name, rng)
    with unless_the_splits_are_to_blame(judge, tree_stops.check_max_depth_roughly):
        tree_stops.check_max_depth(judge)


@stopping
def test_min_samples(student, rng, name):
    """At any depth, a node with fewer than min_samples rows is a leaf, but not one with as many."""
    judge = Judge.of(student, name, rng)
    with unless_the_splits_are_to_blame(judge, tree_stops.check_min_samples_roughly):
        tree_stops.check_min_samples(judge)


@stopping
def test_min_gain(student, rng, name):
    """At any depth, a node is split only if its best split gains more than min_gain."""
    judge = Judge.of(student, name, rng)
    with unless_the_splits_are_to_blame(judge, tree_stops.check_min_gain_roughly):
        tree_stops.check_min_gain(judge)


@stopping
def test_a_gain_of_exactly_min_gain(student, rng, name):
    """A best gain of exactly min_gain is not enough, and that holds for 0 too."""
    judge = Judge.of(student, name, rng)
    with unless_the_splits_are_to_blame(judge, tree_stops.check_exactly_min_gain_roughly):
        tree_stops.check_exactly_min_gain(judge)


@stopping
def test_nothing_to_split(student, rng, name):
    """A node is a leaf when it is pure, and when its rows are all alike."""
    judge = Judge.of(student, name, rng)
    # A builder may crash here only because it cannot cope with a constant column anywhere.
    with unless(lambda: not passes(tree_splits.check_awkward_columns, judge.without_values())):
        tree_stops.check_pure_nodes(judge)
        tree_stops.check_rows_that_are_alike(judge)


@stopping
def test_no_other_rule(student, rng, name):
    """Nothing else makes a leaf, however deep the node, few its rows or small its gain."""
    judge = Judge.of(student, name, rng)
    with unless_the_splits_are_to_blame(judge):
        tree_stops.check_no_other_rule(judge)


@pytest.mark.exercise("build_regression_tree", part="the stopping rules")
def test_close_targets(student, rng):
    """Targets that differ are not pure, even when they are tiny, or huge and close together."""
    judge = Judge.of(student, "build_regression_tree", rng)
    with unless_the_splits_are_to_blame(judge):
        tree_stops.check_close_targets(judge)

"""Public checks: small examples with stored answers. Run them with `python check.py`."""

from dataclasses import dataclass

import numpy as np
import pytest

from autograder.checks import expect

# The handout's ten animals. Pointy ears, a round face and whiskers are each 1.
EARS = np.array([1, 0, 0, 1, 1, 1, 0, 1, 0, 0])
FACE = np.array([1, 0, 1, 0, 1, 1, 0, 1, 1, 1])
WHISKERS = np.array([1, 1, 0, 1, 1, 0, 0, 0, 0, 0])
WEIGHT = np.array([7.2, 8.8, 15, 9.2, 8.4, 7.6, 11, 10.2, 18, 20])
CAT = np.array([1, 1, 0, 0, 1, 1, 0, 1, 0, 0])
ANIMALS = np.column_stack([EARS, FACE, WHISKERS])

BITS = 3e-5  # how far an entropy or a gain may be off


def ints(*values):
    return np.array(values, dtype=int)


def floats(*values):
    return np.array(values, dtype=float)


# entropy


@pytest.mark.exercise("entropy")
def test_entropy_of_four_cats_and_a_dog(student):
    """Four cats and a dog have 0.7219 bits of entropy."""
    expect.close(student.entropy(ints(1, 0, 1, 1, 1)), 0.721928, atol=BITS)


@pytest.mark.exercise("entropy")
def test_entropy_curve(student):
    """Entropy rises to 1 bit for an even mix and falls again, for 1 to 7 cats among 8 animals."""
    cats = np.arange(1, 8)
    yours = [expect.array(student.entropy((np.arange(8) < n).astype(int)), ()) for n in cats]
    right = [0.543564, 0.811278, 0.954434, 1, 0.954434, 0.811278, 0.543564]
    expect.close(yours, right, atol=BITS, what="1 to 7 cats", over=("fraction of cats", cats / 8))


@pytest.mark.exercise("entropy")
@pytest.mark.parametrize("label", [0, 1])
def test_entropy_of_a_pure_node(student, label):
    """A pure node has entropy 0."""
    expect.close(student.entropy(np.full(6, label)), 0, atol=BITS)


@pytest.mark.exercise("entropy")
def test_entropy_of_an_empty_node(student):
    """An empty node has entropy 0."""
    expect.close(student.entropy(ints()), 0, atol=BITS)


# information_gain


@pytest.mark.exercise("information_gain")
@pytest.mark.parametrize(
    ("feature", "gain"), [(EARS, 0.278072), (FACE, 0.034852)], ids=["ears", "face"]
)
def test_gains_of_the_animals(student, feature, gain):
    """On the ten animals, ear shape gains 0.2781 and face shape 0.0349."""
    expect.close(student.information_gain(CAT, feature == 1), gain, atol=BITS)


@pytest.mark.exercise("information_gain")
def test_gain_of_an_uneven_node(student):
    """The node itself need not be evenly mixed, and a side may be a single row."""
    gain = student.information_gain(ints(1, 0, 1, 1, 1), np.arange(5) == 3)
    expect.close(gain, 0.072906, atol=BITS)


@pytest.mark.exercise("information_gain")
@pytest.mark.parametrize("side", [True, False])
def test_gain_with_an_empty_side(student, side):
    """The gain is 0 when all rows go the same way."""
    expect.close(student.information_gain(ints(1, 0, 1, 1, 0, 1), np.full(6, side)), 0, atol=BITS)


# best_split


def column_in(answer):
    return "None" if answer is None else f"{expect.number(answer):.4g}"


def column_with_boolean_masks(student, X, y):
    """The answer once each mask that `information_gain` is given has been made boolean."""
    gain = getattr(student, "information_gain", None)
    student.information_gain = lambda y, left: gain(y, np.asarray(left, dtype=bool))
    try:
        return column_in(student.best_split(X, y))
    except Exception:
        return ""
    finally:
        student.information_gain = gain


def check_column(student, X, y, best):
    found = column_in(student.best_split(X, y))
    if found != str(best):
        expect.that(
            column_with_boolean_masks(student, X, y) != str(best),
            "`information_gain` is given a mask of 0 and 1, which picks rows by their numbers. "
            "It needs a mask of booleans.",
            mistake="integer-mask",
        )
        expect.that(False, f"The result is {found}, but should be {best}.")


@pytest.mark.exercise("best_split")
@pytest.mark.parametrize("best", [0, 1, 2])
def test_ears_are_best(student, best):
    """Ear shape is the best feature of the ten animals, whichever column it is in."""
    check_column(student, np.roll(ANIMALS, best, axis=1), CAT, best)


@pytest.mark.exercise("best_split")
def test_a_close_contest(student):
    """The columns gain 0.1445, 0.2564, 0.2813 and 0.0058, so the third is best."""
    X = np.column_stack(
        [
            ints(1, 0, 0, 0, 0, 0, 0, 0, 0, 0),
            ints(1, 1, 1, 0, 1, 0, 0, 0, 0, 0),
            ints(0, 0, 0, 0, 1, 1, 1, 0, 0, 0),
            ints(0, 0, 0, 1, 0, 0, 0, 0, 1, 1),
        ]
    )
    check_column(student, X, ints(1, 1, 1, 1, 0, 0, 0, 0, 0, 0), 2)


@pytest.mark.exercise("best_split")
def test_a_small_gain(student):
    """A gain of 0.0058 is small, but it beats a constant column."""
    X = np.column_stack([np.ones(10, dtype=int), ints(0, 0, 0, 1, 0, 0, 0, 0, 1, 1)])
    check_column(student, X, ints(1, 1, 1, 1, 0, 0, 0, 0, 0, 0), 1)


@pytest.mark.exercise("best_split")
def test_no_column_gains(student):
    """The answer is None when no column gains anything."""
    X = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]])
    check_column(student, X, ints(0, 1, 1, 0), None)


# one_hot


@pytest.mark.exercise("one_hot")
def test_three_kinds_of_ear(student):
    """The columns are in the order of the categories."""
    values = np.array(["floppy", "pointy", "oval", "floppy"])
    encoded = student.one_hot(values, ["pointy", "floppy", "oval"])
    expect.close(encoded, [[0, 1, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0]])


@pytest.mark.exercise("one_hot")
def test_a_category_that_never_occurs(student):
    """A category that never occurs keeps its column."""
    encoded = student.one_hot(np.array(["floppy", "pointy"]), ["floppy", "oval", "pointy"])
    expect.close(encoded, [[1, 0, 0], [0, 0, 1]])


@pytest.mark.exercise("one_hot")
def test_only_the_same_string_matches(student):
    """A value matches only the very same string."""
    encoded = student.one_hot(np.array(["not round", "round", "round"]), ["not round", "round"])
    expect.close(encoded, [[1, 0], [0, 1], [0, 1]])


# best_threshold


def effect_of(threshold, x):
    """In words that are the same for a midpoint and for the value below it."""
    below = x[x <= threshold]
    return f"sends values up to {below.max():g} left" if below.size else "is below every value"


def check_threshold(answer, x, *gaps):
    """Each gap is (low, high): a threshold from low up to, but not including, high is right."""
    threshold = expect.number(answer)
    wanted = " or ".join(f"{low:g}" for low, _ in gaps)
    expect.that(
        any(low <= threshold < high for low, high in gaps),
        f"Your threshold {effect_of(threshold, x)}. The best sends values up to {wanted} left.",
    )


@pytest.mark.exercise("best_threshold")
def test_threshold_on_weight(student):
    """On the animals' weights, a threshold near 9 or near 10.6 is best."""
    check_threshold(student.best_threshold(WEIGHT, CAT), WEIGHT, (8.8, 9.2), (10.2, 11))


@pytest.mark.exercise("best_threshold")
@pytest.mark.parametrize(
    ("x", "y", "gap"),
    [
        (floats(3, -2.004, 9, -2.001, 0.5), ints(1, 0, 1, 1, 1), (-2.004, -2.001)),
        (floats(0.2, 5.504, -3, 5.501, 1.5), ints(1, 0, 1, 1, 1), (5.501, 5.504)),
        (floats(1, -1), ints(0, 1), (-1, 1)),
    ],
    ids=["first", "last", "only"],
)
def test_threshold_at_an_end(student, x, y, gap):
    """The best threshold may be in the first gap or in the last, however narrow."""
    check_threshold(student.best_threshold(x, y), x, gap)


@pytest.mark.exercise("best_threshold")
def test_threshold_with_several_peaks(student):
    """The gain rises and falls more than once, and the highest peak wins."""
    x = floats(9, 1, 2, 3, 4, 5, 6, 7, 8, 30, 10, 11)
    y = ints(0, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 1)
    check_threshold(student.best_threshold(x, y), x, (9, 10))


@pytest.mark.exercise("best_threshold")
def test_threshold_with_repeats(student):
    """Rows with equal values go the same way, whatever their labels."""
    x = floats(1, 1, 2, 2, 2, 3)
    check_threshold(student.best_threshold(x, ints(0, 0, 0, 1, 1, 1)), x, (1, 2))


@pytest.mark.exercise("best_threshold")
def test_no_threshold_when_all_are_equal(student):
    """The answer is None when all values are equal."""
    answer = student.best_threshold(floats(4, 4, 4), ints(0, 1, 1))
    expect.that(answer is None, "All values are equal, so the result should be None.")


@pytest.mark.exercise("best_threshold")
def test_a_threshold_even_without_gain(student):
    """When the values differ there is a threshold, even if it gains nothing."""
    expect.number(student.best_threshold(floats(1, 1, 2, 2), ints(0, 1, 0, 1)))


# predict_tree

STUMP = {"feature": 1, "threshold": 9.0, "left": {"value": 1}, "right": {"value": 0}}


@pytest.mark.exercise("predict_tree")
def test_predictions_for_the_animals(student):
    """The handout's tree gets all ten animals right."""
    tree = {
        "feature": 0,
        "threshold": 0.5,
        "left": {"feature": 2, "threshold": 0.5, "left": {"value": 0}, "right": {"value": 1}},
        "right": {"feature": 1, "threshold": 0.5, "left": {"value": 0}, "right": {"value": 1}},
    }
    expect.close(student.predict_tree(tree, ANIMALS.astype(float)), CAT)


@pytest.mark.exercise("predict_tree")
def test_equal_goes_left(student):
    """Rows below the threshold or equal to it go left."""
    X = np.array([[0, 9.5], [20, 8.5], [0, 9.0], [0, 12.0]])
    expect.close(student.predict_tree(STUMP, X), [0, 1, 1, 0])


@pytest.mark.exercise("predict_tree")
def test_leaves_hold_any_number(student):
    """A leaf may hold any number, and each split has a threshold of its own."""
    below = {"feature": 1, "threshold": 4.0, "left": {"value": 14.56}, "right": {"value": -0.5}}
    tree = STUMP | {"left": below, "right": {"value": 8.52}}
    expect.close(
        student.predict_tree(tree, np.array([[0, 10.0], [0, 3.0], [0, 5.0]])), [8.52, 14.56, -0.5]
    )


@pytest.mark.exercise("predict_tree")
def test_a_single_leaf(student):
    """A tree that is a single leaf still gives a prediction for each row."""
    expect.close(student.predict_tree({"value": 1}, np.zeros((3, 2))), [1, 1, 1])


# variance_reduction


@pytest.mark.exercise("variance_reduction")
@pytest.mark.parametrize(
    ("feature", "reduction"), [(EARS, 9.1204), (FACE, 1.504019)], ids=["ears", "face"]
)
def test_reductions_of_weight(student, feature, reduction):
    """Ear shape reduces the variance of weight by 9.1204, and face shape by 1.5040."""
    expect.close(student.variance_reduction(WEIGHT, feature == 1), reduction)


@pytest.mark.exercise("variance_reduction")
def test_reduction_with_one_row_on_a_side(student):
    """A side may be a single row. Here the variance falls from 6 to 2."""
    expect.close(student.variance_reduction(floats(-1, 3, -4, 2, 0), np.arange(5) == 2), 4)


@pytest.mark.exercise("variance_reduction")
@pytest.mark.parametrize("side", [True, False])
def test_reduction_with_an_empty_side(student, side):
    """The reduction is 0 when all rows go the same way."""
    expect.close(student.variance_reduction(floats(1, 2, 6, 3, 9, 3), np.full(6, side)), 0)


# build_tree and build_regression_tree. In these examples no two splits tie for best.


@dataclass
class Split:
    """Any threshold from `low` up to, but not including, `high` is right. Leaves are numbers."""

    feature: int
    low: float
    high: float
    left: "Split | float"
    right: "Split | float"


KEYS = ("feature", "threshold", "left", "right", "value")


def is_split(node):
    return node.get("left") is not None or node.get("right") is not None


def number_in(node, key):
    """The number under `key`, or None if there is none."""
    try:
        return expect.number(node.get(key))
    except AssertionError:
        return None


def depth_of(node):
    if not isinstance(node, dict) or not is_split(node):
        return 0
    return 1 + max(depth_of(node.get("left")), depth_of(node.get("right")))


def leaves_of(node):
    if not isinstance(node, dict):
        return [None]
    if not is_split(node):
        return [number_in(node, "value")]
    return leaves_of(node.get("left")) + leaves_of(node.get("right"))


def fault_of(node, wanted, X):
    """What is wrong with this node itself, if anything."""
    if not isinstance(node, dict):
        return "is missing" if node is None else "is not a dictionary"
    needed = ["feature", "threshold", "left", "right"] if is_split(node) else ["value"]
    odd = [key for key in node if key not in KEYS]
    if odd and any(node.get(key) is None for key in needed):
        alike = [key for key in odd if str(key).strip().lower() in KEYS]
        return f'has the key "{(alike or odd)[0]!s:.40}", which a tree does not have'
    for key in ["feature", "threshold"] if is_split(node) else ["value"]:
        if number_in(node, key) is None:
            return f'has no number under "{key}"'
    if is_split(node) and not isinstance(wanted, Split):
        return f"should be a leaf, but is a tree of depth {depth_of(node)}"
    if not is_split(node) and isinstance(wanted, Split):
        return "is a leaf, but should be split"
    if not is_split(node):
        value, right = number_in(node, "value"), wanted if isinstance(wanted, set) else {wanted}
        if any(abs(value - one) <= 1e-6 * abs(one) + 1e-9 for one in right):
            return None
        return f"holds {value:.7g}, but should hold " + " or ".join(f"{one:.7g}" for one in right)
    feature, threshold = number_in(node, "feature"), number_in(node, "threshold")
    if feature != wanted.feature:
        return f"splits on column {feature:g}, but column {wanted.feature} gains more"
    if wanted.low <= threshold < wanted.high:
        return None
    found = effect_of(threshold, X[:, wanted.feature])
    return f"has a threshold that {found}. The best sends values up to {wanted.low:g} left"


def faults(node, wanted, X, path=()):
    """Each wrong node, with the branches that lead to it."""
    if fault := fault_of(node, wanted, X):
        yield path, fault
    elif isinstance(wanted, Split):
        yield from faults(node.get("left"), wanted.left, X, (*path, "left"))
        yield from faults(node.get("right"), wanted.right, X, (*path, "right"))


def picture(node, marked, path=()):
    def shown(key):
        return "?" if number_in(node, key) is None else f"{number_in(node, key):.4g}"

    children = []
    if not isinstance(node, dict):
        label = "not a node"
    elif not is_split(node):
        label = f"value {shown('value')}"
    elif len(path) == 5:
        label = "and so on"
    else:
        label = f"x[{shown('feature')}] <= {shown('threshold')}"
        children = [picture(node.get(side), marked, (*path, side)) for side in ("left", "right")]
    return expect.TreeNode(label, children, path[-1] if path else "", path == marked)


def check_tree(build, X, y, wanted, max_depth=9, min_samples=1, min_gain=0.0):
    """`wanted` is a Split, a leaf's value, or a set of values that are equally right."""
    tree = build(X, y, max_depth, min_samples, min_gain)
    for path, fault in faults(tree, wanted, X):
        if path and y.max() > 1 and set(leaves_of(tree)) <= {0, 1}:
            reason = "Every leaf holds 0 or 1, not the mean of its targets."
            expect.that(False, reason, tree=picture(tree, path))
        where = f"The node reached by going {', '.join(path)}" if path else "The root"
        expect.that(False, f"{where} {fault}.", tree=picture(tree, path))


def table(*columns):
    return np.column_stack(columns).astype(float)


def growing(name):
    return pytest.mark.exercise(name, part="the splits and leaves")


def stopping(name):
    return pytest.mark.exercise(name, part="the stopping rules")


LOOKS = table(EARS, FACE, WHISKERS)
LINE = table([2.504, 1, 20, 2.501, 6])
ALIKE = table([1, 1, 2, 2, 2, 2, 3])
SQUARE = table([0, 0, 1, 1], [0, 1, 0, 1])

BY_EARS = Split(0, 0, 1, 0, 1)
BY_LOOKS = Split(0, 0, 1, Split(2, 0, 1, 0, 1), Split(1, 0, 1, 0, 1))
DEEP = table([2, 3, 1, 1, 1, 1, 2, 1, 3, 2], range(1, 11)), ints(1, 1, 1, 0, 1, 1, 0, 0, 1, 0)


@growing("build_tree")
def test_one_split_is_enough(student):
    """One split parts the classes, and both sides are pure leaves."""
    check_tree(student.build_tree, LINE, ints(0, 1, 0, 1, 0), Split(0, 2.501, 2.504, 1, 0))


@stopping("build_tree")
def test_rows_that_are_alike(student):
    """Rows with equal values stay together, and end in a leaf with their majority label."""
    wanted = Split(0, 1, 2, 0, Split(0, 2, 3, 1, 1))
    check_tree(student.build_tree, ALIKE, ints(0, 0, 0, 1, 1, 1, 1), wanted, max_depth=3)


@growing("build_tree")
def test_a_deep_tree(student):
    """Each node takes the best split of its own rows, and a column may be used again."""
    below = Split(1, 6, 7, Split(1, 4, 5, 0, 1), 0)
    check_tree(student.build_tree, *DEEP, Split(1, 3, 4, 1, Split(0, 2, 3, below, 1)))


@stopping("build_tree")
def test_max_depth_0(student):
    """With max_depth 0 the root is a leaf that holds the majority label."""
    check_tree(student.build_tree, LINE, ints(0, 1, 1, 1, 0), 1, max_depth=0)


@stopping("build_tree")
@pytest.mark.parametrize(("max_depth", "wanted"), [(1, BY_EARS), (2, BY_LOOKS)])
def test_max_depth(student, max_depth, wanted):
    """The handout's tree has one split with max_depth 1, and three with max_depth 2."""
    check_tree(student.build_tree, LOOKS, CAT, wanted, max_depth=max_depth)


@stopping("build_tree")
@pytest.mark.parametrize(("min_samples", "wanted"), [(5, BY_LOOKS), (6, BY_EARS)])
def test_min_samples(student, min_samples, wanted):
    """A node of five animals is split with min_samples 5, but not with min_samples 6."""
    check_tree(student.build_tree, LOOKS, CAT, wanted, min_samples=min_samples)


@stopping("build_tree")
@pytest.mark.parametrize(("min_gain", "wanted"), [(0.25, Split(1, 3, 4, 1, 0)), (0.3, 1)])
def test_min_gain(student, min_gain, wanted):
    """The root can gain 0.2813 and its right branch 0.1981. Each must beat min_gain to be split."""
    check_tree(student.build_tree, *DEEP, wanted, min_gain=min_gain)


@stopping("build_tree")
def test_exactly_min_gain(student):
    """A gain of exactly min_gain is not enough."""
    check_tree(student.build_tree, SQUARE, ints(0, 0, 1, 1), {0, 1}, min_gain=1.0)


WEIGHT_BY_EARS = Split(0, 0, 1, 14.56, 8.52)
WEIGHT_BY_LOOKS = Split(0, 0, 1, Split(1, 0, 1, 9.9, 17.666667), Split(1, 0, 1, 9.2, 8.35))
STEPS = table([3, 1, 1, 1, 2, 1, 3], range(1, 8)), floats(9, 1, 2, 9, 1, 2, 1)


@growing("build_regression_tree")
def test_one_step_is_enough(student):
    """One split parts the two targets, and both sides are pure leaves."""
    y = floats(7.5, 2, 7.5, 2, 7.5)
    check_tree(student.build_regression_tree, LINE, y, Split(0, 2.501, 2.504, 2, 7.5))


@stopping("build_regression_tree")
def test_targets_of_rows_that_are_alike(student):
    """Rows with equal values stay together, and end in a leaf with the mean of their targets."""
    wanted = Split(0, 1, 2, 1, Split(0, 2, 3, 6.25, 9))
    y = floats(1, 1, 1, 8, 8, 8, 9)
    check_tree(student.build_regression_tree, ALIKE, y, wanted, max_depth=3)


@growing("build_regression_tree")
def test_a_deep_regression_tree(student):
    """Each node takes the best split of its own rows, and a column may be used again."""
    middle, last = Split(1, 3, 4, Split(1, 2, 3, 1, 2), 9), Split(0, 1, 2, 2, 1)
    wanted = Split(1, 1, 2, 9, Split(1, 4, 5, middle, last))
    check_tree(student.build_regression_tree, *STEPS, wanted)


@stopping("build_regression_tree")
@pytest.mark.parametrize(
    ("low", "high"),
    [(0.002, 0.003), (1_000_000, 1_000_004), (-2, 2)],
    ids=["tiny", "huge", "signs"],
)
def test_targets_that_differ_are_not_pure(student, low, high):
    """Two different targets are parted, whatever their size or sign."""
    check_tree(
        student.build_regression_tree, table([1, 2]), floats(low, high), Split(0, 1, 2, low, high)
    )


@stopping("build_regression_tree")
@pytest.mark.parametrize(
    ("max_depth", "wanted"), [(0, 11.54), (1, WEIGHT_BY_EARS), (2, WEIGHT_BY_LOOKS)]
)
def test_regression_max_depth(student, max_depth, wanted):
    """The tree for weight is one leaf with max_depth 0, two with 1 and four with 2."""
    check_tree(student.build_regression_tree, LOOKS, WEIGHT, wanted, max_depth=max_depth)


@stopping("build_regression_tree")
@pytest.mark.parametrize(("min_samples", "wanted"), [(5, WEIGHT_BY_LOOKS), (6, WEIGHT_BY_EARS)])
def test_regression_min_samples(student, min_samples, wanted):
    """A node of five animals is split with min_samples 5, but not with min_samples 6."""
    check_tree(student.build_regression_tree, LOOKS, WEIGHT, wanted, min_samples=min_samples)


@stopping("build_regression_tree")
@pytest.mark.parametrize(
    ("min_gain", "wanted"), [(4.8, Split(1, 1, 2, 9, 2.666667)), (5.0, 3.571429)]
)
def test_regression_min_gain(student, min_gain, wanted):
    """The root can gain 4.91 and its right branch 1.78. Each must beat min_gain to be split."""
    check_tree(student.build_regression_tree, *STEPS, wanted, min_gain=min_gain)


@stopping("build_regression_tree")
def test_regression_exactly_min_gain(student):
    """A gain of exactly min_gain is not enough."""
    check_tree(student.build_regression_tree, SQUARE, floats(1, 1, 5, 5), 3, min_gain=4.0)

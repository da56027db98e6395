"""Known wrong answers. Students see an entry's docstring and nudge, never its code.

Many come in several forms, because a guard or a tie-break changes what the same slip returns.
"""

import math
from collections import Counter

import numpy as np
from decision_trees import (
    _best_cut,
    _grow,
    _majority,
    _mean,
    _reduction,
    _regression_threshold,
    best_threshold,
    entropy,
    information_gain,
    variance_reduction,
)

from autograder.checks.catalogue import mistake, spelling

# entropy


def _shares(y):
    return np.unique(y, return_counts=True)[1] / len(y)


def _gini(y):
    return np.sum(_shares(y) * (1 - _shares(y)))


def _formula(p, log2=np.log2):
    return -p * log2(p) - (1 - p) * log2(1 - p)


def _mixed(y, shares=_shares, log=np.log2):
    """The entropy of a node that is mixed, and 0 for any other."""
    return -sum(p * log(p) for p in shares(y) if p > 0) if len(set(y)) == 2 else 0


@spelling("entropy")
def right_entropy(y):
    return _mixed(y)


@mistake("entropy", nudge="An even mix should come out as exactly 1 bit. Which base gives that?")
def natural_log(y):
    """The logarithm is the natural one, so the entropy is not in bits."""
    return _mixed(y, log=np.log)


@mistake("entropy", nudge="An even mix should come out as exactly 1 bit. Which base gives that?")
def log_base_10(y):
    """The logarithm is to base 10, so the entropy is not in bits."""
    return _mixed(y, log=np.log10)


@mistake("entropy", nudge="Compare with the handout's formula. Where is the logarithm in yours?")
def gini_impurity(y):
    """This is the Gini impurity, another measure of how mixed a node is."""
    return _gini(y)


@mistake("entropy", nudge="What sign does the logarithm of a fraction have?")
def entropy_sign(y):
    """The sign is flipped, so the entropy is negative."""
    return -_mixed(y)


@mistake("entropy", nudge="Swapping cats and dogs should not change the entropy. Does it?")
def one_class_only(y):
    """Only one of the two classes contributes a term."""
    return _mixed(y, shares=lambda y: [np.mean(y)])


@mistake("entropy", nudge="Swapping cats and dogs should not change the entropy. Does it?")
def terms_subtracted(y):
    """The terms of the two classes have opposite signs."""
    terms = _shares(y) * np.log2(_shares(y))
    return terms[0] - terms[1] if len(terms) == 2 else 0


@mistake("entropy", same_as="terms_subtracted")
def terms_subtracted_the_other_way(y):
    terms = _shares(y) * np.log2(_shares(y))
    return terms[1] - terms[0] if len(terms) == 2 else 0


@mistake("entropy", nudge="Should the entropy change if every row appears twice?")
def counts_in_entropy(y):
    """The formula is given each class's count, not its fraction of the node."""
    counts = np.unique(y, return_counts=True)[1]
    return -np.sum(counts * np.log2(counts))


@mistake("entropy", same_as="counts_in_entropy")
def counts_in_entropy_guarded(y):
    return _mixed(y, shares=_counts)


def _counts(y):
    return np.bincount(y, minlength=2)


def _and_the_rest(p):
    return p, 1 - p


@mistake("entropy", nudge="What does each counter hold before it has seen a row?")
def counts_start_from_1(y):
    """A count is one too high, as when a counter starts from 1."""
    return _mixed(y, shares=lambda y: (_counts(y) + 1) / (len(y) + 2))


@mistake("entropy", same_as="counts_start_from_1")
def class_counts_start_from_1(y):
    return _mixed(y, shares=lambda y: (_counts(y) + 1) / len(y))


@mistake("entropy", same_as="counts_start_from_1")
def count_of_ones_starts_from_1(y):
    return _mixed(y, shares=lambda y: _and_the_rest((_counts(y)[1] + 1) / len(y)))


@mistake("entropy", same_as="counts_start_from_1")
def count_of_ones_starts_from_1_unguarded(y):
    return _formula((np.sum(y) + 1) / len(y)) if len(set(y)) == 2 else 0


@mistake("entropy", same_as="counts_start_from_1")
def count_of_zeros_starts_from_1(y):
    return _mixed(y, shares=lambda y: _and_the_rest((_counts(y)[0] + 1) / len(y)))


@mistake("entropy", same_as="counts_start_from_1")
def ones_and_rows_start_from_1(y):
    return _mixed(y, shares=lambda y: _and_the_rest((_counts(y)[1] + 1) / (len(y) + 1)))


@mistake("entropy", same_as="counts_start_from_1")
def count_of_rows_starts_from_1(y):
    return _mixed(y, shares=lambda y: _and_the_rest(_counts(y)[1] / (len(y) + 1)))


@mistake("entropy", nudge="What does a computer make of 0 times the logarithm of 0?")
def nan_on_a_pure_node(y):
    """A pure node is not handled: the logarithm of 0 is taken."""
    return _formula(np.mean(y)) if len(y) else 0


@mistake("entropy", same_as="nan_on_a_pure_node")
def no_guard_at_all(y):
    return _formula(np.mean(y))


@mistake("entropy", same_as="nan_on_a_pure_node")
def math_error_on_a_pure_node(y):
    return _formula(np.mean(y), math.log2) if len(y) else 0


@mistake("entropy", same_as="nan_on_a_pure_node")
def nan_on_all_ones(y):
    return _formula(np.mean(y)) if np.any(y) else 0


@mistake("entropy", same_as="nan_on_a_pure_node")
def nan_on_all_zeros(y):
    return 0 if np.all(y) else _formula(np.mean(y))


@mistake("entropy", nudge="What is the fraction of ones among no rows?")
def empty_node_not_handled(y):
    """An empty node is not handled."""
    return 0 if np.mean(y) in (0, 1) else _formula(np.mean(y))


@mistake("entropy", same_as="empty_node_not_handled")
def empty_node_divides_by_zero(y):
    p = int(np.sum(y)) / len(y)
    return 0 if p in (0, 1) else _formula(p)


# information_gain


def _fall(y, left, impurity, weigh=np.mean, swap=False, right=1, node=None, sign=1, guard=True):
    """The node's impurity less that of its sides. Each keyword is a place for a slip."""
    if guard and not _both(left):
        return 0
    masks = [left, ~left]
    sides = [impurity(y[mask]) if mask.any() else 0 for mask in masks]
    weights = [weigh(mask) for mask in (masks[::-1] if swap else masks)]
    before = impurity(y) if node is None else node
    return before - sign * (weights[0] * sides[0] + right * weights[1] * sides[1])


def _both(left):
    return left.any() and not left.all()


def _half(mask):
    return 0.5


def _whole(mask):
    return 1


def _nats(y):
    return entropy(y) * np.log(2)


@spelling("information_gain")
def right_information_gain(y, left):
    return _fall(y, left, entropy)


@mistake("information_gain", nudge="Should a side of one row count as much as a side of nine?")
def children_unweighted(y, left):
    """The two sides count equally, whatever their sizes."""
    return _fall(y, left, entropy, weigh=_half)


@mistake("information_gain", same_as="children_unweighted")
def children_unweighted_unguarded(y, left):
    return _fall(y, left, entropy, weigh=_half, guard=False)


@mistake("information_gain", same_as="children_unweighted")
def children_added_up(y, left):
    return _fall(y, left, entropy, weigh=_whole, guard=False)


@mistake("information_gain", same_as="children_unweighted")
def children_added_up_guarded(y, left):
    return _fall(y, left, entropy, weigh=_whole)


@mistake("information_gain", nudge="Work through face shape by hand. Which side gets the 0.7?")
def weights_swapped(y, left):
    """Each side is weighted by the size of the other."""
    return _fall(y, left, entropy, swap=True)


@mistake("information_gain", same_as="weights_swapped")
def weights_swapped_unguarded(y, left):
    return _fall(y, left, entropy, swap=True, guard=False)


@mistake("information_gain", nudge="What should the two weights add up to?")
def counts_for_fractions(y, left):
    """The sides are weighted by their numbers of rows, not by their fractions of the node."""
    return _fall(y, left, entropy, weigh=np.sum)


@mistake("information_gain", same_as="counts_for_fractions")
def counts_for_fractions_unguarded(y, left):
    return _fall(y, left, entropy, weigh=np.sum, guard=False)


@mistake("information_gain", same_as="counts_for_fractions")
def counts_times_each_sides_gain(y, left):
    return len(y) * _fall(y, left, entropy)


@mistake(
    "information_gain", nudge="A useful split lowers the entropy. Should its gain be negative?"
)
def gain_sign(y, left):
    """The sign is flipped: this is the entropy after the split less the entropy before."""
    return -_fall(y, left, entropy)


@mistake("information_gain", nudge="A gain is a difference. What is this one a difference from?")
def entropy_after_the_split(y, left):
    """This is the entropy that remains after the split, not the amount removed."""
    return _fall(y, left, entropy, node=0, sign=-1)


@mistake("information_gain", same_as="entropy_after_the_split")
def entropy_after_the_split_unguarded(y, left):
    return _fall(y, left, entropy, node=0, sign=-1, guard=False)


@mistake("information_gain", nudge="The ten animals are half cats. Is every node?")
def node_entropy_taken_as_1(y, left):
    """The entropy before the split is taken to be 1."""
    return _fall(y, left, entropy, node=1)


@mistake("information_gain", same_as="node_entropy_taken_as_1")
def node_entropy_taken_as_1_unguarded(y, left):
    return _fall(y, left, entropy, node=1, guard=False)


@mistake("information_gain", nudge="How far does the minus sign in the formula reach?")
def right_side_added(y, left):
    """The right side's entropy is added, where it should be subtracted."""
    return _fall(y, left, entropy, right=-1)


@mistake("information_gain", same_as="right_side_added")
def right_side_added_unguarded(y, left):
    return _fall(y, left, entropy, right=-1, guard=False)


@mistake("information_gain", nudge="Print each side's weight and labels. How long is a mask?")
def left_side_only(y, left):
    """Only the left side's entropy counts, as if that side held every row."""
    return _fall(y, left, entropy, weigh=_whole, right=0)


@mistake("information_gain", same_as="left_side_only")
def left_side_only_unguarded(y, left):
    return _fall(y, left, entropy, weigh=_whole, right=0, guard=False)


@mistake("information_gain", nudge="Print the two weights. How long is a mask?")
def mask_length_for_side_size(y, left):
    """The left side is weighted as if it held every row."""
    return _fall(y, left, entropy, weigh=lambda mask: 1 if mask is left else mask.mean())


@mistake("information_gain", same_as="mask_length_for_side_size")
def mask_length_for_side_size_unguarded(y, left):
    return _fall(
        y, left, entropy, weigh=lambda mask: 1 if mask is left else mask.mean(), guard=False
    )


@mistake("information_gain", same_as="counts_start_from_1")
def side_sizes_start_from_1(y, left):
    return _fall(y, left, entropy, weigh=lambda mask: (mask.sum() + 1) / len(y))


@mistake("information_gain", same_as="counts_start_from_1")
def all_sizes_start_from_1(y, left):
    return _fall(y, left, entropy, weigh=lambda mask: (mask.sum() + 1) / (len(y) + 2))


def _by_numbers(y, left, impurity, by_length):
    """Takes `left` as 0 and 1, which pick rows by number. `~` makes them -1 and -2."""
    numbers = left.astype(int)
    weights = (1, 1) if by_length else (numbers.mean(), 1 - numbers.mean())
    return impurity(y) - weights[0] * impurity(y[numbers]) - weights[1] * impurity(y[~numbers])


@mistake(
    "information_gain",
    nudge="Print `y[np.array([1, 0, 1])]` and `y[np.array([True, False, True])]` for a small `y`.",
)
def integer_mask(y, left):
    """A mask of 0 and 1 is used where booleans are needed, so it picks rows by their numbers."""
    return _by_numbers(y, left, entropy, by_length=True)


@mistake("information_gain", same_as="integer_mask")
def integer_mask_with_right_weights(y, left):
    return _by_numbers(y, left, entropy, by_length=False)


@mistake("information_gain", nudge="Which measure of how mixed a node is does the handout use?")
def gini_gain(y, left):
    """This is the fall in Gini impurity, not in entropy."""
    return _fall(y, left, _gini)


@mistake("information_gain", nudge="A perfect split of an even mix should gain exactly 1 bit.")
def gain_not_in_bits(y, left):
    """The gain is worked out with natural logarithms, so it is not in bits."""
    return _fall(y, left, _nats)


# best_split


def _gains(X, y, gain_of=None):
    return np.array([(gain_of or information_gain)(y, column == 1) for column in X.T])


def _column(gains):
    return np.argmax(gains) if max(gains, default=0) > 0 else None


@mistake("best_split", nudge="Low entropy is good. Is low gain?")
def least_gain(X, y):
    """The column with the least gain is chosen."""
    return np.argmin(_gains(X, y)) if _gains(X, y).max() > 0 else None


@mistake("best_split", same_as="least_gain")
def least_gain_and_never_none(X, y):
    return np.argmin(_gains(X, y))


@mistake("best_split", same_as="least_gain")
def least_gain_or_none_if_that_is_0(X, y):
    return np.argmin(_gains(X, y)) if _gains(X, y).min() > 0 else None


@mistake("best_split", nudge="The caller needs to know which question to ask.")
def gain_instead_of_column(X, y):
    """The best gain is returned, not the column that has it."""
    return _gains(X, y).max() or None


@mistake("best_split", same_as="gain_instead_of_column")
def gain_instead_of_column_and_never_none(X, y):
    return _gains(X, y).max()


@mistake("best_split", nudge="What does the handout ask for when every gain is 0?")
def never_none(X, y):
    """A number is returned even when no column gains anything."""
    return np.argmax(_gains(X, y))


@mistake("best_split", same_as="never_none")
def last_column_for_none(X, y):
    return X.shape[1] - 1 - np.argmax(_gains(X, y)[::-1])


@mistake("best_split", same_as="never_none")
def minus_one_for_none(X, y):
    return np.argmax(_gains(X, y)) if _gains(X, y).max() > 0 else -1


@mistake("best_split", nudge="What is the index of the first column?")
def columns_counted_from_1(X, y):
    """The index is one too high."""
    return np.argmax(_gains(X, y)) + 1 if _gains(X, y).max() > 0 else None


@mistake("best_split", nudge="Which columns does your search visit?")
def last_column_skipped(X, y):
    """The last column is never chosen."""
    return _column(_gains(X, y)[:-1])


@mistake("best_split", nudge="Is column 0 tried? And does Python count an index of 0 as true?")
def first_column_lost(X, y):
    """Column 0 is never the answer, even when it is best."""
    return _column([0, *_gains(X, y)[1:]])


@mistake("best_split", same_as="first_column_lost")
def column_0_taken_for_none(X, y):
    return _column(_gains(X, y)) or None


@mistake("best_split", nudge="When a better column turns up, what must you remember about it?")
def last_useful_column(X, y):
    """The last column that gains anything is chosen, even when an earlier one gains more."""
    return max(np.flatnonzero(_gains(X, y)), default=None)


@mistake("best_split", nudge="Can you know which column is best before you have seen them all?")
def first_useful_column(X, y):
    """The first column that gains anything is chosen, even when a later one gains more."""
    return min(np.flatnonzero(_gains(X, y)), default=None)


# one_hot


@spelling("one_hot")
def right_one_hot(values, categories):
    return values[:, None] == np.array(categories)


@mistake("one_hot", nudge="Who decides the order of the columns?")
def categories_sorted(values, categories):
    """The columns are in alphabetical order, not in the order of `categories`."""
    return values[:, None] == np.array(sorted(categories))


@mistake("one_hot", same_as="categories_sorted")
def categories_sorted_in_place(values, categories):
    categories.sort()
    return values[:, None] == np.array(categories)


@mistake("one_hot", nudge="Would a column mean the same thing in another batch of data?")
def categories_from_the_data(values, categories):
    """The columns come from the values that occur, not from `categories`."""
    return values[:, None] == np.array(np.unique(values))


@mistake("one_hot", same_as="categories_from_the_data")
def categories_as_they_appear(values, categories):
    return values[:, None] == np.array(list(dict.fromkeys(values)))


@mistake("one_hot", nudge="How many columns should there be, whatever the values are?")
def unused_category_dropped(values, categories):
    """A category that never occurs loses its column."""
    return values[:, None] == np.array([name for name in categories if name in values])


@mistake("one_hot", nudge="What does one row of the result stand for?")
def one_hot_transposed(values, categories):
    """Rows and columns are swapped."""
    return (values[:, None] == np.array(categories)).T


@mistake("one_hot", nudge="How many entries should each value turn into?")
def codes_instead_of_columns(values, categories):
    """Each value becomes its category's number, not a row of zeros and ones."""
    return np.array([categories.index(value) for value in values])


@mistake("one_hot", nudge="What does `in` test when both sides are strings?")
def substring_match(values, categories):
    """A value also matches a category when one is only part of the other."""
    return np.array([[name in value for name in categories] for value in values])


# best_threshold


def _midpoints(values):
    return (values[:-1] + values[1:]) / 2


def _best_of(cuts, x, y, gain_of=None):
    gain_of = gain_of or information_gain
    return max(cuts, key=lambda cut: gain_of(y, x <= cut)) if np.ptp(x) and len(cuts) else None


def _at_the_mean(x, y):
    return np.mean(x) if np.ptp(x) else None


def _scan(x, y, gain_of):
    """Scores every position in sorted order, between equal values too."""
    if not np.ptp(x):
        return None
    order = np.argsort(x, kind="stable")
    gains = [gain_of(y[order], np.arange(len(x)) < size) for size in range(1, len(x))]
    return _midpoints(x[order])[np.argmax(gains)]


def _value_above(x, cut):
    return None if cut is None else x[x > cut].min()


@mistake("best_threshold", nudge="Does your threshold depend on the labels at all?")
def only_the_mean_tried(x, y):
    """The threshold is the mean of the feature. No other is tried."""
    return _at_the_mean(x, y)


@mistake("best_threshold", nudge="Does your threshold depend on the labels at all?")
def only_the_median_tried(x, y):
    """The threshold is the median of the feature. No other is tried."""
    return np.median(x) if np.ptp(x) else None


def _on_grid(x, y, gain_of=None, points=None, step=None, skip=0):
    cuts = np.linspace(x.min(), x.max(), points) if points else np.arange(x.min(), x.max(), step)
    cuts = cuts[skip:]
    _, first = np.unique(np.sort(x).searchsorted(cuts, "right"), return_index=True)
    return _best_of(cuts[first], x, y, gain_of)


@mistake(
    "best_threshold",
    nudge="Which of your candidates falls between 5.501 and 5.504?",
)
def fixed_grid_of_thresholds(x, y):
    """The candidates are evenly spaced, so a narrow gap between two values is never tried."""
    return _on_grid(x, y, points=100)


@mistake("best_threshold", same_as="fixed_grid_of_thresholds")
def grid_above_the_least_value(x, y):
    return _on_grid(x, y, points=100, skip=1)


@mistake("best_threshold", same_as="fixed_grid_of_thresholds")
def grid_of_10_above_the_least_value(x, y):
    return _on_grid(x, y, points=11, skip=1)


@mistake("best_threshold", same_as="fixed_grid_of_thresholds")
def grid_of_10_thresholds(x, y):
    return _on_grid(x, y, points=10)


@mistake("best_threshold", same_as="fixed_grid_of_thresholds")
def grid_of_20_thresholds(x, y):
    return _on_grid(x, y, points=20)


@mistake("best_threshold", same_as="fixed_grid_of_thresholds")
def thresholds_a_half_apart(x, y):
    return _on_grid(x, y, step=0.5)


@mistake("best_threshold", same_as="fixed_grid_of_thresholds")
def thresholds_1_apart(x, y):
    return _on_grid(x, y, step=1)


@mistake("best_threshold", nudge="Low entropy is good. Is low gain?")
def worst_threshold(x, y):
    """The threshold with the least gain is chosen."""
    return _best_cut(x, y, lambda y, left: -information_gain(y, left))


@mistake("best_threshold", nudge="Do you keep the best candidate, or the last, or the worst?")
def largest_value_returned(x, y):
    """The threshold is the largest value, so no row goes right."""
    return x.max() if np.ptp(x) else None


@mistake("best_threshold", nudge="The caller needs to know where to cut.")
def gain_instead_of_threshold(x, y):
    """The best gain is returned, not the threshold that has it."""
    return information_gain(y, x <= _best_cut(x, y, information_gain)) if np.ptp(x) else None


@mistake("best_threshold", nudge="Is your answer a value on the scale of `x`?")
def position_instead_of_threshold(x, y):
    """The best candidate's position in the list is returned, not the candidate."""
    return np.argmax([information_gain(y, x <= cut) for cut in np.unique(x)]) if np.ptp(x) else None


@mistake("best_threshold", nudge="Can any threshold send one 2 left and another 2 right?")
def cut_between_equal_values(x, y):
    """A split is scored that parts rows with equal values, which no threshold can do."""
    return _scan(x, y, information_gain)


@mistake("best_threshold", same_as="cut_between_equal_values")
def cut_between_equal_values_never_none(x, y):
    return _scan(x, y, information_gain) if np.ptp(x) else x[0]


@mistake("best_threshold", nudge="Which way does a row that equals your threshold go?")
def threshold_one_value_too_high(x, y):
    """The threshold is the first value of the right side, as if rows went left on `<`, not `<=`."""
    return _value_above(x, _best_cut(x, y, information_gain))


@mistake("best_threshold", same_as="threshold_one_value_too_high")
def threshold_too_high_last_of_a_tie(x, y):
    return _value_above(x, _best_of(np.unique(x)[-2::-1], x, y))


@mistake("best_threshold", nudge="Which does Python do first, `+` or `/`?")
def midpoint_without_brackets(x, y):
    """Only one of two neighbouring values is halved, so a candidate is not between them."""
    values = np.unique(x)
    return _best_of(values[:-1] + values[1:] / 2, x, y)


@mistake("best_threshold", nudge="Are neighbours in the array also neighbours in value?")
def midpoints_not_sorted(x, y):
    """The candidates lie between rows in their given order, so some gaps are never tried."""
    return _best_of(_midpoints(x), x, y)


@mistake("best_threshold", nudge="After sorting, does each label still sit beside its own value?")
def labels_not_sorted_along(x, y):
    """The feature is sorted but the labels are not, so they no longer match."""
    return _best_cut(np.sort(x), y, information_gain)


@mistake("best_threshold", same_as="labels_not_sorted_along")
def feature_sorted_in_place(x, y):
    x.sort()
    return _best_cut(x, y, information_gain)


@mistake("best_threshold", same_as="labels_not_sorted_along")
def labels_not_sorted_last_of_a_tie(x, y):
    return _best_of(np.unique(x)[::-1], np.sort(x), y)


@mistake("best_threshold", nudge="How many gaps are there, and how many does your search visit?")
def end_gap_skipped(x, y):
    """The gap at one end of the feature is never tried."""
    return _best_of(np.unique(x)[:-2], x, y)


@mistake("best_threshold", same_as="end_gap_skipped")
def first_gap_skipped(x, y):
    return _best_of(np.unique(x)[1:-1], x, y)


@mistake("best_threshold", nudge="Which single case does the handout keep None for?")
def none_when_nothing_is_gained(x, y):
    """None is returned when the best gain is 0, although the values differ."""
    cut = _best_cut(x, y, information_gain)
    return cut if cut is not None and information_gain(y, x <= cut) > 0 else None


@mistake("best_threshold", nudge="Is there anything to split when all values are equal?")
def threshold_for_equal_values(x, y):
    """The result is not None when all values are equal."""
    return _best_cut(x, y, information_gain) if np.ptp(x) else x[0]


# predict_tree


def _leaf(node, row, goes_left=np.less_equal):
    while "value" not in node:
        node = node["left" if goes_left(row[node["feature"]], node["threshold"]) else "right"]
    return node["value"]


@spelling("predict_tree")
def right_predict_tree(tree, X):
    return [_leaf(tree, row) for row in X]


@mistake("predict_tree", nudge="Read the handout's rule for going left once more.")
def equal_goes_right(tree, X):
    """A row that equals the threshold goes right."""
    return [_leaf(tree, row, np.less) for row in X]


@mistake("predict_tree", nudge="Follow the handout's new animal through your code.")
def left_and_right_swapped(tree, X):
    """Small values go right and large ones left."""
    return [_leaf(tree, row, np.greater) for row in X]


@mistake("predict_tree", same_as="left_and_right_swapped")
def at_least_goes_left(tree, X):
    return [_leaf(tree, row, np.greater_equal) for row in X]


@mistake("predict_tree", nudge="What kind of number can the array of results hold?")
def predictions_cut_to_integers(tree, X):
    """The leaves' values lose their fractions."""
    return [int(_leaf(tree, row)) for row in X]


@mistake("predict_tree", nudge="How do you tell a leaf from a split? Does Python count 0 as true?")
def leaf_of_0_taken_for_a_split(tree, X):
    """A leaf that holds 0 is not recognised as a leaf."""

    def walk(node, row):
        if node.get("value"):
            return node["value"]
        return walk(node["left" if row[node["feature"]] <= node["threshold"] else "right"], row)

    return [walk(tree, row) for row in X]


@mistake("predict_tree", nudge="Where does the second row start its way down?")
def not_back_to_the_root(tree, X):
    """Every row gets the first row's prediction."""
    return [_leaf(tree, X[0]) for row in X]


@mistake("predict_tree", nudge="Does the first prediction belong to the first row?")
def rows_out_of_order(tree, X):
    """The predictions come grouped by leaf, not in the order of the rows."""
    if "value" in tree:
        return [tree["value"]] * len(X)
    left = X[:, tree["feature"]] <= tree["threshold"]
    return rows_out_of_order(tree["left"], X[left]) + rows_out_of_order(tree["right"], X[~left])


# variance_reduction


def _sample_variance(y):
    return np.var(y, ddof=1) if len(y) > 1 else 0


@spelling("variance_reduction")
def right_variance_reduction(y, left):
    return _fall(y, left, np.var)


@mistake("variance_reduction", nudge="The handout explains where 8.84 comes from.")
def sample_variance(y, left):
    """This uses the sample variance (ddof=1), not the population variance."""
    return _fall(y, left, _sample_variance)


@mistake("variance_reduction", same_as="sample_variance")
def sample_variance_of_one_row(y, left):
    return _fall(y, left, lambda y: np.var(y, ddof=1))


@mistake("variance_reduction", nudge="If the targets are in kilograms, what unit is a variance in?")
def standard_deviation(y, left):
    """This uses the standard deviation, not the variance."""
    return _fall(y, left, np.std)


@mistake("variance_reduction", nudge="Should a side of one row count as much as a side of nine?")
def variances_unweighted(y, left):
    """The two sides count equally, whatever their sizes."""
    return _fall(y, left, np.var, weigh=_half)


@mistake("variance_reduction", same_as="variances_unweighted")
def variances_unweighted_unguarded(y, left):
    return _fall(y, left, np.var, weigh=_half, guard=False)


@mistake("variance_reduction", same_as="variances_unweighted")
def variances_added_up(y, left):
    return _fall(y, left, np.var, weigh=_whole, guard=False)


@mistake("variance_reduction", same_as="variances_unweighted")
def variances_added_up_guarded(y, left):
    return _fall(y, left, np.var, weigh=_whole)


@mistake("variance_reduction", nudge="Print each side's weight and targets. How long is a mask?")
def left_variance_only(y, left):
    """Only the left side's variance counts, as if that side held every row."""
    return _fall(y, left, np.var, weigh=_whole, right=0)


@mistake("variance_reduction", nudge="Work through face shape by hand. Which side gets the 0.7?")
def variance_weights_swapped(y, left):
    """Each side is weighted by the size of the other."""
    return _fall(y, left, np.var, swap=True)


@mistake("variance_reduction", nudge="What should the two weights add up to?")
def variances_weighted_by_counts(y, left):
    """The sides are weighted by their numbers of rows, not by their fractions of the node."""
    return _fall(y, left, np.var, weigh=np.sum)


@mistake("variance_reduction", nudge="Should the result change if every row appears twice?")
def total_squared_error(y, left):
    """This is the fall in the total squared error, not in its mean."""
    return len(y) * _fall(y, left, np.var)


@mistake("variance_reduction", nudge="A useful split lowers the variance. Is that a negative gain?")
def reduction_sign(y, left):
    """The sign is flipped: this is the variance after the split less the variance before."""
    return -_fall(y, left, np.var)


@mistake("variance_reduction", nudge="A reduction is a difference. What is it a difference from?")
def variance_after_the_split(y, left):
    """This is the variance that remains after the split, not the amount removed."""
    return _fall(y, left, np.var, node=0, sign=-1)


@mistake("variance_reduction", same_as="integer_mask")
def integer_mask_for_variances(y, left):
    return _by_numbers(y, left, np.var, by_length=True)


@mistake("variance_reduction", same_as="integer_mask")
def integer_mask_for_weighted_variances(y, left):
    return _by_numbers(y, left, np.var, by_length=False)


@mistake("variance_reduction", nudge="What does numpy give as the variance of no rows?")
def nan_on_an_empty_side(y, left):
    """An empty side is not handled."""
    return np.var(y) - left.mean() * np.var(y[left]) - (~left).mean() * np.var(y[~left])


@mistake("variance_reduction", same_as="nan_on_an_empty_side")
def empty_side_divides_by_zero(y, left):
    return _reduction(np.var, y, left) + 0 / len(y[left]) + 0 / len(y[~left])


@mistake("variance_reduction", same_as="nan_on_an_empty_side")
def nan_on_an_empty_right_side(y, left):
    return nan_on_an_empty_side(y, left) if left.any() else 0


@mistake("variance_reduction", same_as="nan_on_an_empty_side")
def nan_on_an_empty_left_side(y, left):
    return 0 if left.all() else nan_on_an_empty_side(y, left)


# build_tree and build_regression_tree: each entry changes one thing in a right builder.
# An entry costs both parts only if it grows no tree in which the other part could be judged.


def _classes(X, y, limits, **changes):
    rules = {"threshold_of": best_threshold, "gain_of": information_gain, "value_of": _majority}
    return _grow(X, y, limits, **rules | changes)


def _numbers(X, y, limits, **changes):
    rules = {
        "threshold_of": _regression_threshold,
        "gain_of": variance_reduction,
        "value_of": _mean,
    }
    return _grow(X, y, limits, **rules | changes)


def _scored_by(gain_of):
    return {"threshold_of": lambda x, y: _best_cut(x, y, gain_of), "gain_of": gain_of}


def _sides_of_at_least(size, gain_of):
    return _scored_by(lambda y, left: gain_of(y, left) * (min(sum(left), sum(~left)) >= size))


def _unweighted(impurity, w):
    return _scored_by(lambda y, left: _fall(y, left, impurity, lambda mask: w, guard=False))


def _regrown(tree, X, y, grow):
    """The root of `tree`, with its branches grown by `grow`."""
    if "value" in tree:
        return tree
    left = X[:, tree["feature"]] <= tree["threshold"]
    return tree | {"left": grow(X[left], y[left]), "right": grow(X[~left], y[~left])}


def _mirrored(tree):
    if "value" in tree:
        return tree
    return tree | {"left": _mirrored(tree["right"]), "right": _mirrored(tree["left"])}


def _bare(tree):
    if "value" in tree:
        return tree["value"]
    return tree | {"left": _bare(tree["left"]), "right": _bare(tree["right"])}


def _raised(tree, X):
    """`tree` with each threshold moved up to the first value of its right side."""
    if "value" in tree:
        return tree
    x = X[:, tree["feature"]]
    left = x <= tree["threshold"]
    branches = {"left": _raised(tree["left"], X[left]), "right": _raised(tree["right"], X[~left])}
    return tree | branches | {"threshold": x[~left].min()}


def _without_small_sides(tree, X, y, size, value_of=_majority):
    if "value" in tree:
        return tree
    left = X[:, tree["feature"]] <= tree["threshold"]
    if min(left.sum(), (~left).sum()) < size:
        return {"value": value_of(y)}
    sides = {"left": left, "right": ~left}
    return tree | {
        side: _without_small_sides(tree[side], X[rows], y[rows], size, value_of)
        for side, rows in sides.items()
    }


def _whatever_the_gain(grow, X, y, max_depth, min_samples, on_equal_rows):
    """With no rule about gain, nothing makes a leaf of rows that are all alike."""
    if max_depth == 0 or len(y) < min_samples or np.ptp(y) == 0:
        return grow(X, y, (0, 0, 0))
    if not np.ptp(X, axis=0).any():
        return on_equal_rows(X, grow(X, y, (0, 0, 0)))
    rest = max_depth - 1, min_samples, on_equal_rows
    return _regrown(
        grow(X, y, (1, 0, -1)), X, y, lambda X, y: _whatever_the_gain(grow, X, y, *rest)
    )


def _depth_counted_on_the_left(grow, X, y, limits):
    tree = grow(X, y, limits)
    if "value" in tree:
        return tree
    left = X[:, tree["feature"]] <= tree["threshold"]
    shallower = limits[0] - 1, *limits[1:]
    return tree | {
        "left": _depth_counted_on_the_left(grow, X[left], y[left], shallower),
        "right": _depth_counted_on_the_left(grow, X[~left], y[~left], limits),
    }


def _all_go_left(X, leaf):
    return {"feature": 0, "threshold": X[0, 0], "left": leaf, "right": leaf}


def _each_column_once(X, y, limits):
    tree = _classes(X, y, (min(limits[0], 1), *limits[1:]))
    others = np.arange(X.shape[1]) != tree.get("feature")
    deeper = limits[0] - 1, *limits[1:]
    return _regrown(tree, X, y, lambda X, y: _each_column_once(X * others, y, deeper))


@mistake(
    "build_tree",
    part="the stopping rules",
    nudge="The root is at depth 0. How many splits does `max_depth=0` allow?",
)
def one_level_too_deep(X, y, max_depth, min_samples, min_gain):
    """The tree may grow one level deeper than `max_depth`."""
    return _classes(X, y, (max_depth + 1, min_samples, min_gain))


@mistake(
    "build_tree",
    part="the stopping rules",
    nudge="The root is at depth 0. How many splits does `max_depth=1` allow?",
)
def one_level_too_shallow(X, y, max_depth, min_samples, min_gain):
    """The tree stops one level short of `max_depth`."""
    return _classes(X, y, (max(max_depth - 1, 0), min_samples, min_gain))


@mistake("build_tree", same_as="one_level_too_shallow")
def root_at_depth_1(X, y, max_depth, min_samples, min_gain):
    return _classes(X, y, (max_depth - 1, min_samples, min_gain))


@mistake(
    "build_tree",
    part="the stopping rules",
    nudge="How does a node know how deep it is, and where do you look at that?",
)
def max_depth_ignored(X, y, max_depth, min_samples, min_gain):
    """`max_depth` does not stop every branch that it should."""
    return _classes(X, y, (len(y), min_samples, min_gain))


@mistake("build_tree", same_as="max_depth_ignored")
def depth_never_counted(X, y, max_depth, min_samples, min_gain):
    return _classes(X, y, (len(y) if max_depth else 0, min_samples, min_gain))


@mistake("build_tree", same_as="max_depth_ignored")
def depth_not_counted_on_the_right(X, y, max_depth, min_samples, min_gain):
    return _depth_counted_on_the_left(_classes, X, y, (max_depth, min_samples, min_gain))


@mistake(
    "build_tree",
    part="the stopping rules",
    nudge="Go through the four stopping rules. Does each one reach every node?",
)
def min_samples_ignored(X, y, max_depth, min_samples, min_gain):
    """`min_samples` does not stop every branch that it should."""
    return _classes(X, y, (max_depth, 0, min_gain))


@mistake("build_tree", part="the stopping rules", nudge="Is five fewer than five?")
def min_samples_off_by_one(X, y, max_depth, min_samples, min_gain):
    """A node with exactly `min_samples` rows is made a leaf."""
    return _classes(X, y, (max_depth, min_samples + 1, min_gain))


@mistake(
    "build_tree", part="the stopping rules", nudge="Whose rows does the handout's third rule count?"
)
def min_samples_for_each_side(X, y, max_depth, min_samples, min_gain):
    """`min_samples` is asked of each side of a split, not of the node itself."""
    return _classes(
        X,
        y,
        (max_depth, min_samples, min_gain),
        **_sides_of_at_least(min_samples, information_gain),
    )


@mistake("build_tree", same_as="min_samples_for_each_side")
def best_split_refused_for_a_small_side(X, y, max_depth, min_samples, min_gain):
    tree = _classes(X, y, (max_depth, min_samples, min_gain))
    return _without_small_sides(tree, X, y, min_samples)


@mistake(
    "build_tree",
    part="the stopping rules",
    nudge="Go through the four stopping rules. Does each one reach every node?",
)
def min_gain_ignored(X, y, max_depth, min_samples, min_gain):
    """`min_gain` does not stop a weak split."""
    return _classes(X, y, (max_depth, min_samples, 0))


@mistake("build_tree", same_as="min_gain_ignored")
def gain_never_tested(X, y, max_depth, min_samples, min_gain):
    return _whatever_the_gain(_classes, X, y, max_depth, min_samples, _all_go_left)


@mistake("build_tree", same_as="min_gain_ignored")
def no_leaf_without_a_split(X, y, max_depth, min_samples, min_gain):
    return _whatever_the_gain(_classes, X, y, max_depth, min_samples, lambda X, leaf: None)


@mistake("build_tree", part="the stopping rules", nudge="What do your recursive calls pass on?")
def min_gain_only_at_the_root(X, y, max_depth, min_samples, min_gain):
    """`min_gain` holds at the root but not in every branch."""
    root = _classes(X, y, (max_depth, min_samples, min_gain))
    return _regrown(root, X, y, lambda X, y: _classes(X, y, (max_depth - 1, min_samples, 0)))


@mistake(
    "build_tree",
    part="the stopping rules",
    nudge="Is a gain more than `min_gain` when the two are equal?",
)
def splits_at_exactly_min_gain(X, y, max_depth, min_samples, min_gain):
    """A split that gains exactly `min_gain` is made."""
    return _classes(X, y, (max_depth, min_samples, min_gain - 1e-12))


@mistake("build_tree", part="the splits and leaves", nudge='Which rows belong under `"left"`?')
def branches_swapped(X, y, max_depth, min_samples, min_gain):
    """The left and right branches are swapped."""
    return _mirrored(_classes(X, y, (max_depth, min_samples, min_gain)))


@mistake(
    "build_tree",
    part="the splits and leaves",
    nudge="Look at the handout's table of the two kinds of node.",
)
def bare_leaves(X, y, max_depth, min_samples, min_gain):
    """A leaf is a bare number, not a dictionary."""
    return _bare(_classes(X, y, (max_depth, min_samples, min_gain)))


@mistake(
    "build_tree",
    part="the splits and leaves",
    nudge="Which way does a row that equals a threshold go?",
)
def thresholds_one_value_too_high(X, y, max_depth, min_samples, min_gain):
    """Each threshold is the first value of the right side, as if rows went left on `<`."""
    return _raised(_classes(X, y, (max_depth, min_samples, min_gain)), X)


@mistake(
    "build_tree", part="the splits and leaves", nudge="Do your thresholds depend on `y` at all?"
)
def splits_only_at_the_mean(X, y, max_depth, min_samples, min_gain):
    """Each feature is cut at its mean. No other threshold is tried."""
    return _classes(X, y, (max_depth, min_samples, min_gain), threshold_of=_at_the_mean)


@mistake("build_tree", part="the splits and leaves", same_as="fixed_grid_of_thresholds")
def splits_on_a_grid_of_10(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _classes(X, y, limits, threshold_of=lambda x, y: _on_grid(x, y, points=10))


@mistake("build_tree", part="the splits and leaves", same_as="fixed_grid_of_thresholds")
def splits_on_a_grid_of_100(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _classes(X, y, limits, threshold_of=lambda x, y: _on_grid(x, y, points=100))


@mistake(
    "build_tree",
    part="the splits and leaves",
    nudge="Can any threshold send one 2 left and another 2 right?",
)
def splits_between_equal_values(X, y, max_depth, min_samples, min_gain):
    """A split is scored that parts rows with equal values, which no threshold can do."""
    return _classes(
        X,
        y,
        (max_depth, min_samples, min_gain),
        threshold_of=lambda x, y: _scan(x, y, information_gain),
    )


@mistake(
    "build_tree",
    part="the splits and leaves",
    nudge="Can a second threshold on the same feature still gain something?",
)
def each_feature_used_once(X, y, max_depth, min_samples, min_gain):
    """A feature is not used again below a split on it."""
    return _each_column_once(X, y, (max_depth, min_samples, min_gain))


@mistake("build_tree", part="the splits and leaves", nudge="Which columns does your search visit?")
def last_feature_skipped(X, y, max_depth, min_samples, min_gain):
    """The last column is never used."""
    return _classes(X[:, :-1], y, (max_depth, min_samples, min_gain))


@mistake(
    "build_tree", part="the splits and leaves", nudge="What should a leaf of nothing but cats hold?"
)
def minority_leaves(X, y, max_depth, min_samples, min_gain):
    """A leaf holds the label that is rarer among its rows, or absent."""
    return _classes(X, y, (max_depth, min_samples, min_gain), value_of=lambda y: 1 - _majority(y))


@mistake("build_tree", same_as="minority_leaves")
def argmin_of_the_counts(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _classes(X, y, limits, value_of=lambda y: np.bincount(y).argmin())


@mistake(
    "build_tree",
    part="the splits and leaves",
    nudge="What would you predict for a leaf of three cats and a dog?",
)
def fractions_in_leaves(X, y, max_depth, min_samples, min_gain):
    """A leaf holds the fraction of ones among its rows, not a label."""
    return _classes(X, y, (max_depth, min_samples, min_gain), value_of=np.mean)


@mistake("build_tree", part="the splits and leaves", nudge="Is every leaf pure?")
def first_label_in_leaves(X, y, max_depth, min_samples, min_gain):
    """A mixed leaf holds the label of its first row, not of the majority."""
    return _classes(X, y, (max_depth, min_samples, min_gain), value_of=lambda y: y[0])


@mistake(
    "build_tree", part="the splits and leaves", nudge="Which of your functions scores a split?"
)
def splits_by_gini(X, y, max_depth, min_samples, min_gain):
    """Splits are scored by Gini impurity, not by information gain."""
    return _classes(
        X,
        y,
        (max_depth, min_samples, min_gain),
        **_scored_by(lambda y, left: _reduction(_gini, y, left)),
    )


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="The root is at depth 0. How many splits does `max_depth=0` allow?",
)
def regression_one_level_too_deep(X, y, max_depth, min_samples, min_gain):
    """The tree may grow one level deeper than `max_depth`."""
    return _numbers(X, y, (max_depth + 1, min_samples, min_gain))


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="The root is at depth 0. How many splits does `max_depth=1` allow?",
)
def regression_one_level_too_shallow(X, y, max_depth, min_samples, min_gain):
    """The tree stops one level short of `max_depth`."""
    return _numbers(X, y, (max(max_depth - 1, 0), min_samples, min_gain))


@mistake("build_regression_tree", same_as="regression_one_level_too_shallow")
def regression_root_at_depth_1(X, y, max_depth, min_samples, min_gain):
    return _numbers(X, y, (max_depth - 1, min_samples, min_gain))


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="How does a node know how deep it is, and where do you look at that?",
)
def regression_max_depth_ignored(X, y, max_depth, min_samples, min_gain):
    """`max_depth` does not stop every branch that it should."""
    return _numbers(X, y, (len(y), min_samples, min_gain))


@mistake("build_regression_tree", same_as="regression_max_depth_ignored")
def regression_depth_never_counted(X, y, max_depth, min_samples, min_gain):
    return _numbers(X, y, (len(y) if max_depth else 0, min_samples, min_gain))


@mistake("build_regression_tree", same_as="regression_max_depth_ignored")
def regression_depth_not_counted_on_the_right(X, y, max_depth, min_samples, min_gain):
    return _depth_counted_on_the_left(_numbers, X, y, (max_depth, min_samples, min_gain))


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="Go through the four stopping rules. Does each one reach every node?",
)
def regression_min_samples_ignored(X, y, max_depth, min_samples, min_gain):
    """`min_samples` does not stop every branch that it should."""
    return _numbers(X, y, (max_depth, 0, min_gain))


@mistake("build_regression_tree", part="the stopping rules", nudge="Is five fewer than five?")
def regression_min_samples_off_by_one(X, y, max_depth, min_samples, min_gain):
    """A node with exactly `min_samples` rows is made a leaf."""
    return _numbers(X, y, (max_depth, min_samples + 1, min_gain))


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="Whose rows does the handout's third rule count?",
)
def regression_min_samples_for_each_side(X, y, max_depth, min_samples, min_gain):
    """`min_samples` is asked of each side of a split, not of the node itself."""
    limits = max_depth, min_samples, min_gain
    return _numbers(X, y, limits, **_sides_of_at_least(min_samples, variance_reduction))


@mistake("build_regression_tree", same_as="regression_min_samples_for_each_side")
def regression_best_split_refused_for_a_small_side(X, y, max_depth, min_samples, min_gain):
    tree = _numbers(X, y, (max_depth, min_samples, min_gain))
    return _without_small_sides(tree, X, y, min_samples, _mean)


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="Go through the four stopping rules. Does each one reach every node?",
)
def regression_min_gain_ignored(X, y, max_depth, min_samples, min_gain):
    """`min_gain` does not stop a weak split."""
    return _numbers(X, y, (max_depth, min_samples, 0))


@mistake("build_regression_tree", same_as="regression_min_gain_ignored")
def regression_gain_never_tested(X, y, max_depth, min_samples, min_gain):
    return _whatever_the_gain(_numbers, X, y, max_depth, min_samples, _all_go_left)


@mistake("build_regression_tree", same_as="regression_min_gain_ignored")
def regression_no_leaf_without_a_split(X, y, max_depth, min_samples, min_gain):
    return _whatever_the_gain(_numbers, X, y, max_depth, min_samples, lambda X, leaf: None)


@mistake("build_regression_tree", same_as="regression_min_gain_ignored")
def regression_constant_for_min_gain(X, y, max_depth, min_samples, min_gain):
    return _numbers(X, y, (max_depth, min_samples, 0.01))


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="What do your recursive calls pass on?",
)
def regression_min_gain_only_at_the_root(X, y, max_depth, min_samples, min_gain):
    """`min_gain` holds at the root but not in every branch."""
    root = _numbers(X, y, (max_depth, min_samples, min_gain))
    return _regrown(root, X, y, lambda X, y: _numbers(X, y, (max_depth - 1, min_samples, 0)))


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="Is a gain more than `min_gain` when the two are equal?",
)
def regression_splits_at_exactly_min_gain(X, y, max_depth, min_samples, min_gain):
    """A split that gains exactly `min_gain` is made."""
    return _numbers(X, y, (max_depth, min_samples, min_gain - 1e-12))


@mistake(
    "build_regression_tree", part="the splits and leaves", nudge='Which rows belong under `"left"`?'
)
def regression_branches_swapped(X, y, max_depth, min_samples, min_gain):
    """The left and right branches are swapped."""
    return _mirrored(_numbers(X, y, (max_depth, min_samples, min_gain)))


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Which way does a row that equals a threshold go?",
)
def regression_thresholds_one_value_too_high(X, y, max_depth, min_samples, min_gain):
    """Each threshold is the first value of the right side, as if rows went left on `<`."""
    return _raised(_numbers(X, y, (max_depth, min_samples, min_gain)), X)


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Do your thresholds depend on `y` at all?",
)
def regression_splits_only_at_the_mean(X, y, max_depth, min_samples, min_gain):
    """Each feature is cut at its mean. No other threshold is tried."""
    return _numbers(X, y, (max_depth, min_samples, min_gain), threshold_of=_at_the_mean)


@mistake("build_regression_tree", part="the splits and leaves", same_as="fixed_grid_of_thresholds")
def regression_splits_on_a_grid_of_10(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _numbers(
        X, y, limits, threshold_of=lambda x, y: _on_grid(x, y, variance_reduction, points=10)
    )


@mistake("build_regression_tree", part="the splits and leaves", same_as="fixed_grid_of_thresholds")
def regression_splits_on_a_grid_of_100(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _numbers(
        X, y, limits, threshold_of=lambda x, y: _on_grid(x, y, variance_reduction, points=100)
    )


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Can any threshold send one 2 left and another 2 right?",
)
def regression_splits_between_equal_values(X, y, max_depth, min_samples, min_gain):
    """A split is scored that parts rows with equal values, which no threshold can do."""
    return _numbers(
        X,
        y,
        (max_depth, min_samples, min_gain),
        threshold_of=lambda x, y: _scan(x, y, variance_reduction),
    )


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Which single number has the least squared error?",
)
def median_leaves(X, y, max_depth, min_samples, min_gain):
    """A leaf holds the median of its targets, not their mean."""
    return _numbers(X, y, (max_depth, min_samples, min_gain), value_of=np.median)


@mistake("build_regression_tree", same_as="median_leaves")
def upper_median_leaves(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _numbers(X, y, limits, value_of=lambda y: sorted(y)[len(y) // 2])


@mistake("build_regression_tree", same_as="median_leaves")
def lower_median_leaves(X, y, max_depth, min_samples, min_gain):
    limits = max_depth, min_samples, min_gain
    return _numbers(X, y, limits, value_of=lambda y: sorted(y)[(len(y) - 1) // 2])


def _pure_when(is_pure, X, y, limits):
    return _numbers(
        X, y, limits, gain_of=lambda y, left: 0 if is_pure(y) else variance_reduction(y, left)
    )


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="Would your tree change if the targets had another unit?",
)
def close_targets_taken_for_equal(X, y, max_depth, min_samples, min_gain):
    """A node is made a leaf when its targets are close together, although they differ."""
    return _pure_when(lambda y: np.allclose(y, y[0]), X, y, (max_depth, min_samples, min_gain))


@mistake("build_regression_tree", same_as="close_targets_taken_for_equal")
def small_variance_taken_for_none(X, y, max_depth, min_samples, min_gain):
    return _pure_when(lambda y: np.var(y) < 1e-6, X, y, (max_depth, min_samples, min_gain))


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="What does pure mean when the targets are any numbers?",
)
def purity_of_labels(X, y, max_depth, min_samples, min_gain):
    """Targets that differ count as pure, as with entropy or another test meant for 0/1 labels."""
    return _pure_when(lambda y: np.mean(y) in (0, 1), X, y, (max_depth, min_samples, min_gain))


@mistake(
    "build_regression_tree",
    part=["the splits and leaves", "the stopping rules"],
    same_as="purity_of_labels",
)
def purity_by_counting_ones(X, y, max_depth, min_samples, min_gain):
    return _pure_when(lambda y: entropy(y == 1) == 0, X, y, (max_depth, min_samples, min_gain))


def _entropy_of_the_mean(y):
    return 0 if np.mean(y) in (0, 1) else _formula(np.mean(y))


def _entropy_of_the_values(y):
    return -np.sum(_shares(y) * np.log2(_shares(y)))


def _by(impurity):
    return _scored_by(lambda y, left: _reduction(impurity, y, left))


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Which function scores your thresholds, and by what?",
)
def splits_by_entropy(X, y, max_depth, min_samples, min_gain):
    """Splits are not chosen by variance reduction, as when `best_threshold` or entropy is used."""
    return _numbers(X, y, (max_depth, min_samples, min_gain), **_by(_entropy_of_the_values))


@mistake("build_regression_tree", same_as="splits_by_entropy")
def thresholds_by_entropy_of_the_values(X, y, max_depth, min_samples, min_gain):
    search = _by(_entropy_of_the_values)["threshold_of"]
    return _numbers(X, y, (max_depth, min_samples, min_gain), threshold_of=search)


@mistake("build_regression_tree", same_as="splits_by_entropy")
def thresholds_by_entropy_of_the_mean(X, y, max_depth, min_samples, min_gain):
    search = _by(_entropy_of_the_mean)["threshold_of"]
    return _numbers(X, y, (max_depth, min_samples, min_gain), threshold_of=search)


@mistake("build_regression_tree", same_as="splits_by_entropy")
def thresholds_by_entropy_of_the_ones(X, y, max_depth, min_samples, min_gain):
    search = _by(lambda y: entropy(y == 1))["threshold_of"]
    return _numbers(X, y, (max_depth, min_samples, min_gain), threshold_of=search)


@mistake(
    "build_regression_tree",
    part=["the splits and leaves", "the stopping rules"],
    same_as="splits_by_entropy",
)
def splits_by_entropy_of_the_mean(X, y, max_depth, min_samples, min_gain):
    return _numbers(X, y, (max_depth, min_samples, min_gain), **_by(_entropy_of_the_mean))


@mistake(
    "build_regression_tree",
    part=["the splits and leaves", "the stopping rules"],
    same_as="splits_by_entropy",
)
def splits_by_entropy_of_the_ones(X, y, max_depth, min_samples, min_gain):
    return _numbers(X, y, (max_depth, min_samples, min_gain), **_by(lambda y: entropy(y == 1)))


@mistake(
    "build_regression_tree",
    part=["the splits and leaves", "the stopping rules"],
    nudge="Which function do your two recursive calls go to?",
)
def branches_grown_as_classes(X, y, max_depth, min_samples, min_gain):
    """Below the root, leaves hold labels, not means, as when `build_tree` grows the branches."""
    root = _numbers(X, y, (max_depth, min_samples, min_gain))
    return _regrown(root, X, y, lambda X, y: {"value": int(np.mean(y) >= 0.5)})


@mistake("build_regression_tree", part="the splits and leaves", same_as="branches_grown_as_classes")
def branches_grown_with_a_class_for_each_value(X, y, max_depth, min_samples, min_gain):
    root = _numbers(X, y, (max_depth, min_samples, min_gain))
    rules = _by(_entropy_of_the_values) | {"value_of": lambda y: Counter(y).most_common(1)[0][0]}
    limits = max_depth - 1, min_samples, min_gain
    return _regrown(root, X, y, lambda X, y: _classes(X, y, limits, **rules))


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Is a prediction still a class label here?",
)
def leaves_cut_to_integers(X, y, max_depth, min_samples, min_gain):
    """A leaf's mean loses its fraction."""
    return _numbers(X, y, (max_depth, min_samples, min_gain), value_of=lambda y: int(np.mean(y)))


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Is a prediction still a class label here?",
)
def leaves_rounded(X, y, max_depth, min_samples, min_gain):
    """A leaf's mean is rounded to a whole number."""
    return _numbers(X, y, (max_depth, min_samples, min_gain), value_of=lambda y: round(np.mean(y)))


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Which of your functions scores a split?",
)
def splits_by_sample_variance(X, y, max_depth, min_samples, min_gain):
    """Splits are scored with the sample variance (ddof=1)."""
    return _numbers(
        X,
        y,
        (max_depth, min_samples, min_gain),
        **_scored_by(lambda y, left: _reduction(_sample_variance, y, left)),
    )


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Which of your functions scores a split?",
)
def splits_by_standard_deviation(X, y, max_depth, min_samples, min_gain):
    """Splits are scored with the standard deviation, not the variance."""
    return _numbers(
        X,
        y,
        (max_depth, min_samples, min_gain),
        **_scored_by(lambda y, left: _reduction(np.std, y, left)),
    )


@mistake(
    "build_regression_tree",
    part="the splits and leaves",
    nudge="Which of your functions scores a split?",
)
def splits_by_unweighted_variance(X, y, max_depth, min_samples, min_gain):
    """The two sides of a split count equally, whatever their sizes."""
    return _numbers(X, y, (max_depth, min_samples, min_gain), **_unweighted(np.var, 0.5))


@mistake("build_regression_tree", same_as="splits_by_unweighted_variance")
def splits_by_summed_variance(X, y, max_depth, min_samples, min_gain):
    return _numbers(X, y, (max_depth, min_samples, min_gain), **_unweighted(np.var, 1))


@mistake(
    "build_regression_tree",
    part="the stopping rules",
    nudge="Should a gain change if every row appears twice?",
)
def splits_by_total_squared_error(X, y, max_depth, min_samples, min_gain):
    """`min_gain` is compared with the fall in total squared error, not in variance."""
    return _numbers(
        X,
        y,
        (max_depth, min_samples, min_gain),
        gain_of=lambda y, left: len(y) * variance_reduction(y, left),
    )

"""Known wrong answers. The docstring and the nudge of each are shown to students who match it."""

import math

import numpy as np
from logistic_regression import (
    cost,
    fit,
    gradient,
    regularized_cost,
    regularized_gradient,
    sigmoid,
)
from scipy.optimize import minimize

from autograder.checks.catalogue import mistake, spelling


def row_losses(h, y, log=np.log, ones=1, zeros=1):
    return -ones * y * log(h) - zeros * (1 - y) * log(1 - h)


def without_intercept(theta):
    return np.append(0, theta[1:])


def lowest(X, y, lam, method="BFGS", intercept=False):
    def objective(theta):
        return regularized_cost(theta, X, y, lam) + intercept * lam / (2 * len(y)) * theta[0] ** 2

    return minimize(objective, np.zeros(X.shape[1]), method=method).x


def fit_classes(X, y, classes, lam, intercept=False):
    return np.array([lowest(X, (y == k).astype(int), lam, "BFGS", intercept) for k in classes])


@spelling("sigmoid")
def right_sigmoid(z):
    return 1 / (1 + np.exp(-z))


@mistake("sigmoid", nudge="Should a large positive score give nearly 0, or nearly 1?")
def sigmoid_sign(z):
    """The curve is mirrored: it falls as the score rises."""
    return 1 / (1 + np.exp(z))


@mistake(
    "sigmoid",
    nudge="Should a large positive score give nearly 0, or nearly 1?",
    same_as="sigmoid_sign",
)
def sigmoid_sign_in_fraction(z):
    """The curve is mirrored: it falls as the score rises."""
    return np.exp(-z) / (1 + np.exp(-z))


@mistake("sigmoid", nudge="Which step can handle only one number at a time?")
def scalars_only(z):
    """It works for a single number, but not for an array."""
    return 1 / (1 + math.exp(-z))


@mistake(
    "sigmoid", nudge="Which step can handle only one number at a time?", same_as="scalars_only"
)
def scalars_only_by_if(z):
    """It works for a single number, but not for an array."""
    if z >= 0:
        return 1 / (1 + np.exp(-z))
    return np.exp(z) / (1 + np.exp(z))


@mistake("sigmoid", nudge="Which step needs `z` to have a shape or a length?")
def arrays_only(z):
    """It works for an array, but not for a single float."""
    return np.ones(z.shape) / (1 + np.exp(-z))


@mistake(
    "sigmoid", nudge="Which step needs `z` to have a shape or a length?", same_as="arrays_only"
)
def arrays_only_by_loop(z):
    """It works for an array, but not for a single float."""
    return np.array([1 / (1 + np.exp(-item)) for item in z])


@mistake("sigmoid", nudge="Does anything stop the curve from getting closer to 0 and 1?")
def clipped_sigmoid(z):
    """It is right near 0 but off for large scores, as when values are clipped too tightly."""
    return 1 / (1 + np.exp(-np.clip(z, -10, 10)))


@mistake("sigmoid", nudge="What is each part of your fraction when the score is 1000 or -1000?")
def sigmoid_overflows(z):
    """A very large score gives nan, as when one overflow is divided by another."""
    return np.exp(z) / (1 + np.exp(z))


@mistake(
    "sigmoid",
    nudge="What do `math.exp` and `np.exp` each do with 1000?",
    same_as="sigmoid_overflows",
)
def sigmoid_overflow_error(z):
    """A score far from zero makes an exponential overflow, which raises an error."""
    return np.vectorize(lambda score: 1 / (1 + math.exp(-score)))(z)


@mistake("sigmoid", nudge="Which does Python do first, `/` or `+`?")
def denominator_without_brackets(z):
    """The 1 and the exponential are added after the division, not before it."""
    return 1 / 1 + np.exp(-z)


@mistake("sigmoid", nudge="What does your denominator come to when the score is 0?")
def minus_in_denominator(z):
    """The exponential is subtracted in the denominator, not added."""
    return 1 / (1 - np.exp(-z))


@spelling("cost")
def right_cost(theta, X, y):
    return np.sum(row_losses(sigmoid(X @ theta), y)) / len(y)


@mistake("cost", nudge="What should happen to the cost if every row appears twice?")
def sum_instead_of_mean(theta, X, y):
    """The losses are added up, not averaged."""
    return np.sum(row_losses(sigmoid(X @ theta), y))


@mistake("cost", nudge="What sign does the logarithm of a probability have?")
def lost_minus(theta, X, y):
    """The cost has the wrong sign."""
    return -np.sum(row_losses(sigmoid(X @ theta), y)) / len(y)


@mistake("cost", nudge="Can any row have a negative loss? See how far your minus reaches.")
def minus_on_one_term(theta, X, y):
    """The two terms of the loss have opposite signs."""
    return np.sum(row_losses(sigmoid(X @ theta), y, zeros=-1)) / len(y)


@mistake(
    "cost",
    nudge="Can any row have a negative loss? See how far your minus reaches.",
    same_as="minus_on_one_term",
)
def minus_on_other_term(theta, X, y):
    """The two terms of the loss have opposite signs."""
    return np.sum(row_losses(sigmoid(X @ theta), y, ones=-1)) / len(y)


@mistake("cost", nudge="Follow a row of each label through your code. Do both add to the cost?")
def one_term_missing(theta, X, y):
    """Only the rows of one label are charged."""
    return np.sum(row_losses(sigmoid(X @ theta), y, zeros=0)) / len(y)


@mistake(
    "cost",
    nudge="Follow a row of each label through your code. Do both add to the cost?",
    same_as="one_term_missing",
)
def other_term_missing(theta, X, y):
    """Only the rows of one label are charged."""
    return np.sum(row_losses(sigmoid(X @ theta), y, ones=0)) / len(y)


@mistake("cost", nudge="What should a confident wrong prediction cost?")
def squared_error(theta, X, y):
    """This is squared error, not log loss."""
    return np.mean((sigmoid(X @ theta) - y) ** 2)


@mistake("cost", nudge="What should a confident wrong prediction cost?", same_as="squared_error")
def half_squared_error(theta, X, y):
    """This is squared error, not log loss."""
    return np.mean((sigmoid(X @ theta) - y) ** 2) / 2


@mistake("cost", nudge="Which logarithm does the handout use?")
def wrong_log_base(theta, X, y):
    """The logarithm has the wrong base."""
    return np.sum(row_losses(sigmoid(X @ theta), y, log=np.log10)) / len(y)


@mistake("cost", nudge="Which logarithm does the handout use?", same_as="wrong_log_base")
def log_base_two(theta, X, y):
    """The logarithm has the wrong base."""
    return np.sum(row_losses(sigmoid(X @ theta), y, log=np.log2)) / len(y)


@mistake("cost", nudge="Is everything you take the logarithm of between 0 and 1?")
def sigmoid_left_out(theta, X, y):
    """The logarithm is taken of the scores, not of probabilities."""
    return np.sum(row_losses(X @ theta, y)) / len(y)


@mistake(
    "cost",
    nudge="Is everything you take the logarithm of between 0 and 1?",
    same_as="sigmoid_left_out",
)
def sigmoid_left_out_in_math(theta, X, y):
    """The logarithm is taken of the scores, not of probabilities."""
    return -np.mean([math.log(h) for h in np.where(y, X @ theta, 1 - X @ theta)])


@mistake("cost", nudge="Print the shapes. What does numpy make of (m, 1) times (m,)?")
def m_by_m_broadcast(theta, X, y):
    """Every label is paired with every row's probability, in an m-by-m table."""
    return np.sum(row_losses(sigmoid(X @ theta)[:, None], y)) / len(y) ** 2


@mistake(
    "cost",
    nudge="Print the shapes. What does numpy make of (m, 1) times (m,)?",
    same_as="m_by_m_broadcast",
)
def m_by_m_broadcast_summed(theta, X, y):
    """Every label is paired with every row's probability, in an m-by-m table."""
    return np.sum(row_losses(sigmoid(X @ theta)[:, None], y)) / len(y)


@mistake("cost", nudge="Where do your rows start and stop?")
def row_skipped(theta, X, y):
    """The first or the last row is left out of the cost."""
    return np.sum(row_losses(sigmoid(X @ theta), y)[1:]) / len(y)


@mistake("cost", nudge="Where do your rows start and stop?", same_as="row_skipped")
def last_row_skipped(theta, X, y):
    """The first or the last row is left out of the cost."""
    return np.sum(row_losses(sigmoid(X @ theta), y)[:-1]) / len(y)


@mistake("cost", nudge="Where do your rows start and stop?", same_as="row_skipped")
def row_dropped(theta, X, y):
    """The first or the last row is left out of the cost."""
    return np.sum(row_losses(sigmoid(X @ theta), y)[1:]) / (len(y) - 1)


@mistake("cost", nudge="Where do your rows start and stop?", same_as="row_skipped")
def last_row_dropped(theta, X, y):
    """The first or the last row is left out of the cost."""
    return np.sum(row_losses(sigmoid(X @ theta), y)[:-1]) / (len(y) - 1)


@mistake("cost", nudge="Should a row with label 1 and probability 0.99 cost much, or little?")
def labels_swapped(theta, X, y):
    """Each row is charged as if it had the other label."""
    return np.sum(row_losses(sigmoid(X @ theta), 1 - y)) / len(y)


@mistake("cost", nudge="Squared error is divided by 2m. Is log loss?")
def cost_halved(theta, X, y):
    """The cost is half of what it should be."""
    return np.sum(row_losses(sigmoid(X @ theta), y)) / (2 * len(y))


@mistake("cost", nudge="Which of the two sizes of `X` counts the examples?")
def cost_divided_by_columns(theta, X, y):
    """The total is divided by the number of columns, not of rows."""
    return np.sum(row_losses(sigmoid(X @ theta), y)) / len(theta)


@mistake("cost", nudge="Is something that you divide already a mean?")
def cost_averaged_twice(theta, X, y):
    """The cost is divided by m twice."""
    return np.sum(row_losses(sigmoid(X @ theta), y)) / len(y) / len(y)


@mistake("cost", nudge="What is left to do once every row has its loss?")
def losses_not_combined(theta, X, y):
    """It returns a value for each row, not one number for them all."""
    return row_losses(sigmoid(X @ theta), y)


@mistake(
    "cost", nudge="What is left to do once every row has its loss?", same_as="losses_not_combined"
)
def losses_divided_but_not_added(theta, X, y):
    """It returns a value for each row, not one number for them all."""
    return row_losses(sigmoid(X @ theta), y) / len(y)


@spelling("gradient")
def right_gradient(theta, X, y):
    h = sigmoid(X @ theta)
    return X.T @ (h - y) / len(y)


@mistake("gradient", nudge="The cost is a mean. What does that make its slope?")
def gradient_not_averaged(theta, X, y):
    """The rows' slopes are added up, but not divided by m."""
    h = sigmoid(X @ theta)
    return X.T @ (h - y)


@mistake("gradient", nudge="Where does your m come from?")
def literal_for_m(theta, X, y):
    """The sum is divided by a fixed number, not by the number of rows given."""
    h = sigmoid(X @ theta)
    return X.T @ (h - y) / 100


@mistake("gradient", nudge="Where does your m come from?", same_as="literal_for_m")
def literal_five_for_m(theta, X, y):
    """The sum is divided by a fixed number, not by the number of rows given."""
    h = sigmoid(X @ theta)
    return X.T @ (h - y) / 5


@mistake("gradient", nudge="Where does your m come from?", same_as="literal_for_m")
def literal_seven_for_m(theta, X, y):
    """The sum is divided by a fixed number, not by the number of rows given."""
    h = sigmoid(X @ theta)
    return X.T @ (h - y) / 7


@mistake(
    "gradient", nudge="If the probabilities are too high, does a larger intercept raise the cost?"
)
def gradient_sign(theta, X, y):
    """The gradient points downhill: every sign is reversed."""
    h = sigmoid(X @ theta)
    return X.T @ (y - h) / len(y)


@mistake("gradient", nudge="What became of the sigmoid's slope in the chain rule?")
def extra_sigmoid_slope(theta, X, y):
    """Each error is also multiplied by h(1 - h), as it would be for squared error."""
    h = sigmoid(X @ theta)
    return X.T @ ((h - y) * h * (1 - h)) / len(y)


@mistake("gradient", nudge="What sets this gradient apart from that of linear regression?")
def gradient_without_sigmoid(theta, X, y):
    """The errors are measured from the scores, not from probabilities."""
    h = X @ theta
    return X.T @ (h - y) / len(y)


@mistake("gradient", nudge="Which of the two sizes of `X` counts the examples?")
def gradient_divided_by_columns(theta, X, y):
    """The sums are divided by the number of columns, not of rows."""
    h = sigmoid(X @ theta)
    return X.T @ (h - y) / len(theta)


@mistake("gradient", nudge="Is there a 2 in the formula?")
def gradient_halved(theta, X, y):
    """The gradient is half of what it should be."""
    h = sigmoid(X @ theta)
    return X.T @ (h - y) / (2 * len(y))


@mistake("gradient", nudge="Should 0.51 and 0.99 give the same error?")
def gradient_from_labels(theta, X, y):
    """The errors are measured from predicted labels, not from probabilities."""
    h = X @ theta >= 0
    return X.T @ (h - y) / len(y)


@mistake(
    "gradient", nudge="Should 0.51 and 0.99 give the same error?", same_as="gradient_from_labels"
)
def gradient_from_strict_labels(theta, X, y):
    """The errors are measured from predicted labels, not from probabilities."""
    h = X @ theta > 0
    return X.T @ (h - y) / len(y)


@mistake("gradient", nudge="Where do your rows start and stop?")
def gradient_row_skipped(theta, X, y):
    """The first or the last row is left out of the gradient."""
    h = sigmoid(X @ theta)
    return X[1:].T @ (h - y)[1:] / len(y)


@mistake("gradient", nudge="Where do your rows start and stop?", same_as="gradient_row_skipped")
def gradient_last_row_skipped(theta, X, y):
    """The first or the last row is left out of the gradient."""
    h = sigmoid(X @ theta)
    return X[:-1].T @ (h - y)[:-1] / len(y)


@mistake("gradient_descent", part="the descent", nudge="Which way does the gradient point?")
def ascent(theta, X, y, alpha, steps):
    """The steps go uphill."""
    costs = []
    for _ in range(steps):
        theta = theta + alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent",
    part=["the descent", "leaves its arguments alone"],
    nudge="Which way does the gradient point?",
    same_as="ascent",
)
def ascent_in_place(theta, X, y, alpha, steps):
    """The steps go uphill."""
    costs = []
    for _ in range(steps):
        theta += alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent",
    part="the descent",
    nudge="At which theta is the slope of the second parameter measured?",
)
def not_simultaneous(theta, X, y, alpha, steps):
    """The parameters move one at a time, each seeing those that have already moved."""
    theta, costs = theta.copy(), []
    for _ in range(steps):
        for j in range(len(theta)):
            theta[j] -= alpha * gradient(theta, X, y)[j]
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent",
    part=["the descent", "leaves its arguments alone"],
    nudge="At which theta is the slope of the second parameter measured?",
    same_as="not_simultaneous",
)
def not_simultaneous_in_place(theta, X, y, alpha, steps):
    """The parameters move one at a time, each seeing those that have already moved."""
    costs = []
    for _ in range(steps):
        for j in range(len(theta)):
            theta[j] -= alpha * gradient(theta, X, y)[j]
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent",
    part="leaves its arguments alone",
    nudge="Print the array that you passed in, before and after the call.",
)
def changes_callers_theta(theta, X, y, alpha, steps):
    """The caller's `theta` is overwritten."""
    costs = []
    for _ in range(steps):
        theta -= alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent", part="the descent", nudge="How often does your loop run when `steps` is 1?"
)
def step_short(theta, X, y, alpha, steps):
    """It takes one step too few."""
    costs = []
    for _ in range(steps - 1):
        theta = theta - alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent", part="the descent", nudge="How often does your loop run when `steps` is 1?"
)
def step_too_many(theta, X, y, alpha, steps):
    """It takes one step too many."""
    costs = []
    for _ in range(steps + 1):
        theta = theta - alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake("gradient_descent", part="the descent", nudge="To which theta should `costs[0]` belong?")
def cost_before_step(theta, X, y, alpha, steps):
    """Each cost is recorded before its step, not after it."""
    costs = []
    for _ in range(steps):
        costs.append(cost(theta, X, y))
        theta = theta - alpha * gradient(theta, X, y)
    return theta, costs


@mistake("gradient_descent", part="the descent", nudge="Which lines are inside your loop?")
def one_cost_recorded(theta, X, y, alpha, steps):
    """Only the last step's cost is recorded."""
    costs = []
    for _ in range(steps):
        theta = theta - alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs[-1:]


@mistake("gradient_descent", part="the descent", nudge="To which theta should `costs[0]` belong?")
def starting_cost_recorded(theta, X, y, alpha, steps):
    """The costs also hold the cost at the start, so there is one too many."""
    costs = [cost(theta, X, y)]
    for _ in range(steps):
        theta = theta - alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent", part="the descent", nudge="What happens to the `theta` that is passed in?"
)
def start_ignored(theta, X, y, alpha, steps):
    """It starts from zeros, not from the given `theta`."""
    theta, costs = np.zeros(len(theta)), []
    for _ in range(steps):
        theta = theta - alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake("gradient_descent", part="the descent", nudge="What sets the size of a step?")
def alpha_ignored(theta, X, y, alpha, steps):
    """The learning rate is not used."""
    costs = []
    for _ in range(steps):
        theta = theta - gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent", part="the descent", nudge="Has the gradient been divided by m already?"
)
def step_divided_by_m(theta, X, y, alpha, steps):
    """Each step is m times too small."""
    costs = []
    for _ in range(steps):
        theta = theta - alpha / len(y) * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent",
    part="the descent",
    nudge="Is the slope still the same once theta has moved?",
)
def stale_gradient(theta, X, y, alpha, steps):
    """Every step uses the gradient from the start."""
    slope, costs = gradient(theta, X, y), []
    for _ in range(steps):
        theta = theta - alpha * slope
        costs.append(cost(theta, X, y))
    return theta, costs


@mistake(
    "gradient_descent",
    part="the descent",
    nudge="Can anything end your loop before `steps` steps are done?",
)
def stops_early(theta, X, y, alpha, steps):
    """It stops early, when the cost has settled or has risen."""
    costs = []
    for _ in range(steps):
        theta = theta - alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
        if len(costs) > 1 and abs(costs[-1] - costs[-2]) < 1e-9:
            break
    return theta, costs


@mistake(
    "gradient_descent",
    part="the descent",
    nudge="In which order does the caller unpack the result?",
)
def pair_swapped(theta, X, y, alpha, steps):
    """The costs come first in the pair, and theta second."""
    costs = []
    for _ in range(steps):
        theta = theta - alpha * gradient(theta, X, y)
        costs.append(cost(theta, X, y))
    return costs, theta


@spelling("predict")
def right_predict(theta, X):
    return (sigmoid(X @ theta) >= 0.5).astype(int)


@mistake("predict", nudge="What is the probability at a score of 0.3?")
def cut_at_half_on_score(theta, X):
    """Label 1 starts at a score of 0.5, as when the score is compared with 0.5, or rounded."""
    return (X @ theta >= 0.5).astype(int)


@mistake("predict", nudge="Follow a probability of 0.4999, and one of 0.5001, through your code.")
def rounded_first(theta, X):
    """The boundary is slightly out of place, as when a value is rounded before it is compared."""
    return (np.round(sigmoid(X @ theta), 1) >= 0.5).astype(int)


@mistake(
    "predict",
    nudge="Follow a probability of 0.4999, and one of 0.5001, through your code.",
    same_as="rounded_first",
)
def rounded_first_and_above(theta, X):
    """The boundary is slightly out of place, as when a value is rounded before it is compared."""
    return (np.round(sigmoid(X @ theta), 1) > 0.5).astype(int)


@mistake(
    "predict",
    nudge="Follow a probability of 0.4999, and one of 0.5001, through your code.",
    same_as="rounded_first",
)
def rounded_to_two_places(theta, X):
    """The boundary is slightly out of place, as when a value is rounded before it is compared."""
    return (np.round(sigmoid(X @ theta), 2) >= 0.5).astype(int)


@mistake(
    "predict",
    nudge="Follow a probability of 0.4999, and one of 0.5001, through your code.",
    same_as="rounded_first",
)
def rounded_to_two_places_and_above(theta, X):
    """The boundary is slightly out of place, as when a value is rounded before it is compared."""
    return (np.round(sigmoid(X @ theta), 2) > 0.5).astype(int)


@mistake(
    "predict",
    nudge="Follow a probability of 0.4999, and one of 0.5001, through your code.",
    same_as="rounded_first",
)
def rounded_to_three_places(theta, X):
    """The boundary is slightly out of place, as when a value is rounded before it is compared."""
    return (np.round(sigmoid(X @ theta), 3) >= 0.5).astype(int)


@mistake(
    "predict",
    nudge="Follow a probability of 0.4999, and one of 0.5001, through your code.",
    same_as="rounded_first",
)
def score_truncated(theta, X):
    """The boundary is slightly out of place, as when a value is rounded before it is compared."""
    return ((X @ theta).astype(int) >= 0).astype(int)


@mistake(
    "predict",
    nudge="Follow a probability of 0.4999, and one of 0.5001, through your code.",
    same_as="rounded_first",
)
def score_rounded(theta, X):
    """The boundary is slightly out of place, as when a value is rounded before it is compared."""
    return (sigmoid(np.round(X @ theta)) >= 0.5).astype(int)


@mistake("predict", nudge="From which probability on is label 1 the likelier one?")
def wrong_threshold(theta, X):
    """The labels change at a probability other than 0.5."""
    return (sigmoid(X @ theta) >= 0.6).astype(int)


@mistake(
    "predict",
    nudge="From which probability on is label 1 the likelier one?",
    same_as="wrong_threshold",
)
def threshold_of_30_percent(theta, X):
    """The labels change at a probability other than 0.5."""
    return (sigmoid(X @ theta) >= 0.3).astype(int)


@mistake(
    "predict",
    nudge="From which probability on is label 1 the likelier one?",
    same_as="wrong_threshold",
)
def threshold_of_40_percent(theta, X):
    """The labels change at a probability other than 0.5."""
    return (sigmoid(X @ theta) >= 0.4).astype(int)


@mistake(
    "predict",
    nudge="From which probability on is label 1 the likelier one?",
    same_as="wrong_threshold",
)
def threshold_of_49_percent(theta, X):
    """The labels change at a probability other than 0.5."""
    return (sigmoid(X @ theta) >= 0.49).astype(int)


@mistake(
    "predict",
    nudge="From which probability on is label 1 the likelier one?",
    same_as="wrong_threshold",
)
def threshold_of_51_percent(theta, X):
    """The labels change at a probability other than 0.5."""
    return (sigmoid(X @ theta) >= 0.51).astype(int)


@mistake(
    "predict",
    nudge="From which probability on is label 1 the likelier one?",
    same_as="wrong_threshold",
)
def threshold_of_70_percent(theta, X):
    """The labels change at a probability other than 0.5."""
    return (sigmoid(X @ theta) >= 0.7).astype(int)


@mistake("predict", nudge="Which two values may the result hold?")
def returns_probabilities(theta, X):
    """It returns probabilities, not labels."""
    return sigmoid(X @ theta)


@mistake("predict", nudge="Of which label is h the probability?")
def labels_reversed(theta, X):
    """Every label is the opposite of the right one."""
    return 1 - (sigmoid(X @ theta) >= 0.5).astype(int)


@mistake("predict", nudge="Can your comparison ever be false?")
def always_label_one(theta, X):
    """Every row gets label 1, as when a probability is compared with 0."""
    return (sigmoid(X @ theta) >= 0).astype(int)


@mistake("predict", nudge="Which two values may the result hold?")
def labels_minus_one(theta, X):
    """Rows on the negative side get -1, not 0."""
    return 2 * (sigmoid(X @ theta) >= 0.5).astype(int) - 1


@spelling("stable_cost")
def right_stable_cost(theta, X, y):
    z = X @ theta
    return np.mean(np.logaddexp(0, z) - y * z)


@mistake("stable_cost", nudge="What is 1 - h, as a float, at a score of 100?")
def probability_saturates(theta, X, y):
    """Large scores break it, as when a probability is rounded to 0 or 1 before its logarithm."""
    return np.mean(row_losses(sigmoid(X @ theta), y))


@mistake(
    "stable_cost",
    nudge="What is 1 - h, as a float, at a score of 100?",
    same_as="probability_saturates",
)
def probability_saturates_by_label(theta, X, y):
    """Large scores break it, as when a probability is rounded to 0 or 1 before its logarithm."""
    h = sigmoid(X @ theta)
    return -np.mean(np.log(np.where(y, h, 1 - h)))


@mistake(
    "stable_cost",
    nudge="What is 1 - h, as a float, at a score of 100?",
    same_as="probability_saturates",
)
def probability_saturates_after_clip(theta, X, y):
    """Large scores break it, as when a probability is rounded to 0 or 1 before its logarithm."""
    return np.mean(row_losses(sigmoid(np.clip(X @ theta, -500, 500)), y))


@mistake("stable_cost", nudge="Should a wrong score of 1000 cost more than one of 500?")
def loss_capped(theta, X, y):
    """The loss stops growing at large scores, as it does with an epsilon or a clip."""
    return np.mean(row_losses(np.clip(sigmoid(X @ theta), 1e-15, 1 - 1e-15), y))


@mistake(
    "stable_cost",
    nudge="Should a wrong score of 1000 cost more than one of 500?",
    same_as="loss_capped",
)
def loss_capped_by_epsilon(theta, X, y):
    """The loss stops growing at large scores, as it does with an epsilon or a clip."""
    h = sigmoid(X @ theta)
    return -np.mean(y * np.log(h + 1e-5) + (1 - y) * np.log(1 - h + 1e-5))


@mistake(
    "stable_cost",
    nudge="Should a wrong score of 1000 cost more than one of 500?",
    same_as="loss_capped",
)
def loss_capped_by_small_epsilon(theta, X, y):
    """The loss stops growing at large scores, as it does with an epsilon or a clip."""
    h = sigmoid(X @ theta)
    return -np.mean(y * np.log(h + 7e-7) + (1 - y) * np.log(1 - h + 7e-7))


@mistake(
    "stable_cost",
    nudge="Should a wrong score of 1000 cost more than one of 500?",
    same_as="loss_capped",
)
def loss_capped_by_clipped_score(theta, X, y):
    """The loss stops growing at large scores, as it does with an epsilon or a clip."""
    z = np.clip(X @ theta, -500, 500)
    return np.mean(np.logaddexp(0, z) - y * z)


@mistake("stable_cost", nudge="What is the largest number that you pass to `exp`?")
def exponential_overflows(theta, X, y):
    """A score of 100 is handled, but 1000 is not, as when an exponential overflows."""
    z = X @ theta
    return np.mean(np.log1p(np.exp(z)) - y * z)


@mistake(
    "stable_cost",
    nudge="What is the largest number that you pass to `exp`?",
    same_as="exponential_overflows",
)
def exponential_overflows_by_label(theta, X, y):
    """A score of 100 is handled, but 1000 is not, as when an exponential overflows."""
    z = X @ theta
    return np.mean(np.log1p(np.exp(np.where(y, -z, z))))


@mistake(
    "stable_cost",
    nudge="What is the largest number that you pass to `exp`?",
    same_as="exponential_overflows",
)
def exponential_overflows_in_both_terms(theta, X, y):
    """A score of 100 is handled, but 1000 is not, as when an exponential overflows."""
    z = X @ theta
    return np.mean(y * np.log1p(np.exp(-z)) + (1 - y) * np.log1p(np.exp(z)))


@mistake(
    "stable_cost",
    nudge="What is the largest number that you pass to `exp`?",
    same_as="exponential_overflows",
)
def exponential_overflows_in_math(theta, X, y):
    """A score of 100 is handled, but 1000 is not, as when an exponential overflows."""
    z = X @ theta
    return np.mean([math.log(1 + math.exp(score)) for score in z] - y * z)


@mistake("stable_cost", nudge="What should happen to the cost if every row appears twice?")
def stable_sum_instead_of_mean(theta, X, y):
    """The losses are added up, not averaged."""
    z = X @ theta
    return np.sum(np.logaddexp(0, z) - y * z)


@mistake("stable_cost", nudge="Should a row with label 1 and score 1000 cost much, or little?")
def stable_labels_swapped(theta, X, y):
    """Each row is charged as if it had the other label."""
    z = X @ theta
    return np.mean(np.logaddexp(0, z) - (1 - y) * z)


@mistake("stable_cost", nudge="Can a loss be negative?")
def stable_cost_sign(theta, X, y):
    """The cost has the wrong sign."""
    z = X @ theta
    return -np.mean(np.logaddexp(0, z) - y * z)


@spelling("regularized_cost")
def right_regularized_cost(theta, X, y, lam):
    return cost(theta, X, y) + lam * np.sum(theta[1:] ** 2) / 2 / len(y)


@mistake("regularized_cost", part="the formula", nudge="At which j does the penalty's sum start?")
def intercept_penalised(theta, X, y, lam):
    """The intercept is penalised along with the weights."""
    return cost(theta, X, y) + lam * np.sum(theta**2) / 2 / len(y)


@mistake("regularized_cost", part="the formula", nudge="Compare your divisor with the handout's.")
def penalty_factor_two(theta, X, y, lam):
    """The penalty is off by a factor of 2."""
    return cost(theta, X, y) + lam * np.sum(theta[1:] ** 2) / len(y)


@mistake(
    "regularized_cost",
    nudge="Compare your divisor with the handout's.",
    same_as="penalty_factor_two",
)
def penalty_halved(theta, X, y, lam):
    """The penalty is off by a factor of 2."""
    return cost(theta, X, y) + lam * np.sum(theta[1:] ** 2) / 4 / len(y)


@mistake(
    "regularized_cost",
    part="leaves its arguments alone",
    nudge="Does giving an array a second name copy it?",
)
def zeroes_callers_intercept(theta, X, y, lam):
    """The caller's `theta[0]` is set to zero."""
    loss = cost(theta, X, y)
    theta[0] = 0
    return loss + lam / (2 * len(y)) * np.sum(theta**2)


@mistake(
    "regularized_cost",
    part=["the formula", "leaves its arguments alone"],
    nudge="Does giving an array a second name copy it?",
    same_as="zeroes_callers_intercept",
)
def zeroes_callers_intercept_first(theta, X, y, lam):
    """The caller's `theta[0]` is set to zero."""
    theta[0] = 0
    return cost(theta, X, y) + lam / (2 * len(y)) * np.sum(theta**2)


@mistake("regularized_cost", part="the formula", nudge="Which theta should the plain cost see?")
def intercept_left_out_of_scores(theta, X, y, lam):
    """The intercept is left out of the scores, as well as out of the penalty."""
    return cost(without_intercept(theta), X, y) + lam * np.sum(theta[1:] ** 2) / 2 / len(y)


@mistake("regularized_cost", part="the formula", nudge="Does your result change with `lam`?")
def penalty_missing(theta, X, y, lam):
    """The penalty is missing from the result."""
    return cost(theta, X, y)


@mistake("regularized_cost", part="the formula", nudge="Compare your divisor with the handout's.")
def penalty_without_m(theta, X, y, lam):
    """The penalty is not divided by m."""
    return cost(theta, X, y) + lam * np.sum(theta[1:] ** 2) / 2


@mistake(
    "regularized_cost",
    part="the formula",
    nudge="Does anything divide the penalty again, along with the loss?",
)
def penalty_divided_by_m_twice(theta, X, y, lam):
    """The penalty is divided by m twice."""
    return cost(theta, X, y) + lam * np.sum(theta[1:] ** 2) / 2 / len(y) / len(y)


@mistake(
    "regularized_cost",
    part="the formula",
    nudge="In which order does Python work through `/` and `*`?",
)
def penalty_times_m(theta, X, y, lam):
    """The penalty is multiplied by m, not divided by it."""
    return cost(theta, X, y) + lam * np.sum(theta[1:] ** 2) / 2 * len(y)


@mistake("regularized_cost", part="the formula", nudge="By which count does a mean divide?")
def penalty_averaged_over_weights(theta, X, y, lam):
    """The squared weights are averaged, not added up."""
    return cost(theta, X, y) + lam * np.mean(theta[1:] ** 2) / 2 / len(y)


@mistake("regularized_cost", part="the formula", nudge="Should the weights 3 and -3 go free?")
def square_of_sum(theta, X, y, lam):
    """The weights are added up first, and squared afterwards."""
    return cost(theta, X, y) + lam * np.sum(theta[1:]) ** 2 / 2 / len(y)


@mistake(
    "regularized_cost", part="the formula", nudge="What should doubling a weight do to its penalty?"
)
def weights_not_squared(theta, X, y, lam):
    """The weights are not squared in the penalty."""
    return cost(theta, X, y) + lam * np.sum(theta[1:]) / 2 / len(y)


@mistake(
    "regularized_cost",
    nudge="What should doubling a weight do to its penalty?",
    same_as="weights_not_squared",
)
def absolute_weights(theta, X, y, lam):
    """The weights are not squared in the penalty."""
    return cost(theta, X, y) + lam * np.sum(np.abs(theta[1:])) / 2 / len(y)


@mistake(
    "regularized_cost",
    part="the formula",
    nudge="Should a larger weight raise the cost, or lower it?",
)
def penalty_subtracted(theta, X, y, lam):
    """The penalty is subtracted, which rewards large weights."""
    return cost(theta, X, y) - lam * np.sum(theta[1:] ** 2) / 2 / len(y)


@mistake("regularized_cost", part="the formula", nudge="From which number does Python count?")
def first_weight_not_penalised(theta, X, y, lam):
    """The first weight escapes the penalty, along with the intercept."""
    return cost(theta, X, y) + lam * np.sum(theta[2:] ** 2) / 2 / len(y)


@spelling("regularized_gradient")
def right_regularized_gradient(theta, X, y, lam):
    return gradient(theta, X, y) + lam * without_intercept(theta) / len(y)


@mistake(
    "regularized_gradient",
    part="the formula",
    nudge="Does the penalty change when the intercept does?",
)
def intercept_penalised_in_gradient(theta, X, y, lam):
    """The intercept's entry gets a penalty term too."""
    return gradient(theta, X, y) + lam * theta / len(y)


@mistake(
    "regularized_gradient",
    part="the formula",
    nudge="What does differentiating a square do to the 2 in the divisor?",
)
def penalty_slope_factor_two(theta, X, y, lam):
    """The penalty's slope is off by a factor of 2."""
    return gradient(theta, X, y) + lam / 2 * without_intercept(theta) / len(y)


@mistake(
    "regularized_gradient",
    nudge="What does differentiating a square do to the 2 in the divisor?",
    same_as="penalty_slope_factor_two",
)
def penalty_slope_doubled(theta, X, y, lam):
    """The penalty's slope is off by a factor of 2."""
    return gradient(theta, X, y) + 2 * lam * without_intercept(theta) / len(y)


@mistake(
    "regularized_gradient",
    part="leaves its arguments alone",
    nudge="Does giving an array a second name copy it?",
)
def gradient_zeroes_callers_intercept(theta, X, y, lam):
    """The caller's `theta[0]` is set to zero."""
    slopes = gradient(theta, X, y)
    theta[0] = 0
    return slopes + lam / len(y) * theta


@mistake(
    "regularized_gradient",
    part=["the formula", "leaves its arguments alone"],
    nudge="Does giving an array a second name copy it?",
    same_as="gradient_zeroes_callers_intercept",
)
def gradient_zeroes_callers_intercept_first(theta, X, y, lam):
    """The caller's `theta[0]` is set to zero."""
    theta[0] = 0
    return gradient(theta, X, y) + lam / len(y) * theta


@mistake(
    "regularized_gradient", part="the formula", nudge="Which theta should the plain gradient see?"
)
def intercept_left_out_of_errors(theta, X, y, lam):
    """The intercept is left out of the scores, as well as out of the penalty."""
    return gradient(without_intercept(theta), X, y) + lam * without_intercept(theta) / len(y)


@mistake(
    "regularized_gradient",
    part="the formula",
    nudge="Could the intercept ever be learned with this gradient?",
)
def intercept_slope_zeroed(theta, X, y, lam):
    """The intercept's whole entry is zero, not just its share of the penalty."""
    return without_intercept(gradient(theta, X, y) + lam * without_intercept(theta) / len(y))


@mistake("regularized_gradient", part="the formula", nudge="Does your result change with `lam`?")
def penalty_slope_missing(theta, X, y, lam):
    """The penalty's slope is missing from the result."""
    return gradient(theta, X, y)


@mistake(
    "regularized_gradient", part="the formula", nudge="Compare your divisor with the handout's."
)
def penalty_slope_without_m(theta, X, y, lam):
    """The penalty's slope is not divided by m."""
    return gradient(theta, X, y) + lam * without_intercept(theta)


@mistake(
    "regularized_gradient",
    part="the formula",
    nudge="Does anything divide the penalty's slope again, along with the rows' slopes?",
)
def penalty_slope_divided_by_m_twice(theta, X, y, lam):
    """The penalty's slope is divided by m twice."""
    return gradient(theta, X, y) + lam * without_intercept(theta) / len(y) / len(y)


@mistake(
    "regularized_gradient",
    part="the formula",
    nudge="Does the penalty rise or fall as a positive weight grows?",
)
def penalty_slope_subtracted(theta, X, y, lam):
    """The penalty's slope is subtracted, not added."""
    return gradient(theta, X, y) - lam * without_intercept(theta) / len(y)


@mistake(
    "regularized_gradient",
    part="the formula",
    nudge="Which terms of the penalty change when one weight does?",
)
def penalty_slope_summed(theta, X, y, lam):
    """Each weight's entry gets the sum of all the weights, not its own weight."""
    return gradient(theta, X, y) + lam * without_intercept(
        np.full(len(theta), np.sum(theta[1:]))
    ) / len(y)


@spelling("fit")
def right_fit(X, y, lam, method):
    return lowest(X, y, lam, method)


@mistake("fit", nudge="Which function are you handing to the optimiser?")
def fit_penalises_intercept(X, y, lam, method):
    """It finds the lowest point of a cost that penalises the intercept too."""
    return lowest(X, y, lam, method, intercept=True)


@mistake("fit", nudge="Compare the penalty that the optimiser sees with that of exercise 7.")
def fit_factor_two(X, y, lam, method):
    """It finds the lowest point for a penalty that is off by a factor of 2."""
    return lowest(X, y, 2 * lam, method)


@mistake(
    "fit",
    nudge="Compare the penalty that the optimiser sees with that of exercise 7.",
    same_as="fit_factor_two",
)
def fit_penalty_halved(X, y, lam, method):
    """It finds the lowest point for a penalty that is off by a factor of 2."""
    return lowest(X, y, lam / 2, method)


@mistake("fit", nudge="Are the loss and the penalty both divided by m?")
def fit_penalty_without_m(X, y, lam, method):
    """It finds the lowest point for a penalty that is m times too strong."""
    return lowest(X, y, lam * len(y), method)


@mistake("fit", nudge="Does `lam` reach the function that is being minimised?")
def fit_ignores_lam(X, y, lam, method):
    """It finds the lowest plain cost: `lam` has no effect."""
    return lowest(X, y, 0, method)


@mistake(
    "fit", nudge="Is the function that you pass as `jac` the slope of the one being minimised?"
)
def jac_of_another_cost(X, y, lam, method):
    """The optimiser stops short, as when only one of the cost and its slope has the penalty."""
    start = np.zeros(X.shape[1])
    return minimize(
        regularized_cost, start, (X, y, lam), method, lambda theta, *_: gradient(theta, X, y)
    ).x


@mistake(
    "fit",
    nudge="Is the function that you pass as `jac` the slope of the one being minimised?",
    same_as="jac_of_another_cost",
)
def penalty_only_in_jac(X, y, lam, method):
    """The optimiser stops short, as when only one of the cost and its slope has the penalty."""
    start = np.zeros(X.shape[1])
    return minimize(
        lambda theta, *_: cost(theta, X, y), start, (X, y, lam), method, regularized_gradient
    ).x


@mistake("fit", nudge="How does the optimiser learn which method was asked for?")
def method_ignored(X, y, lam, method):
    """The `method` argument has no effect."""
    return lowest(X, y, lam, "BFGS")


@mistake("fit", nudge="Print the optimiser's result, and look at what else it holds.")
def returns_lowest_cost(X, y, lam, method):
    """It returns the lowest cost, not the theta at which it is reached."""
    return regularized_cost(lowest(X, y, lam, method), X, y, lam)


@mistake("fit", nudge="Print the optimiser's result. Which part of it is theta?")
def returns_whole_result(X, y, lam, method):
    """It returns the optimiser's whole report, not the theta in it."""
    start = np.zeros(X.shape[1])
    return minimize(regularized_cost, start, (X, y, lam), method, jac=regularized_gradient)


@spelling("one_vs_all")
def right_one_vs_all(X, y, num_classes, lam):
    return fit_classes(X, y, range(num_classes), lam)


@mistake("one_vs_all", nudge="What is the smallest label in `y`?")
def labels_from_one(X, y, num_classes, lam):
    """Row 0 holds the classifier of class 1, as when classes are counted from 1."""
    return fit_classes(X, y, range(1, num_classes + 1), lam)


@mistake("one_vs_all", nudge="What is the smallest label in `y`?")
def class_zero_skipped(X, y, num_classes, lam):
    """Row 0 is left at zero: class 0 is never fitted."""
    return np.vstack([np.zeros(X.shape[1]), fit_classes(X, y, range(1, num_classes), lam)])


@mistake("one_vs_all", nudge="Which classes does your loop visit?")
def class_missing(X, y, num_classes, lam):
    """There is one classifier too few."""
    return fit_classes(X, y, range(num_classes - 1), lam)


@mistake("one_vs_all", nudge="Where does your number of classes come from?")
def class_count_fixed(X, y, num_classes, lam):
    """The number of classifiers does not follow `num_classes`."""
    return fit_classes(X, y, range(3), lam)


@mistake(
    "one_vs_all", nudge="Where does your number of classes come from?", same_as="class_count_fixed"
)
def class_count_fixed_at_four(X, y, num_classes, lam):
    """The number of classifiers does not follow `num_classes`."""
    return fit_classes(X, y, range(4), lam)


@mistake(
    "one_vs_all", nudge="Where does your number of classes come from?", same_as="class_count_fixed"
)
def class_count_fixed_at_ten(X, y, num_classes, lam):
    """The number of classifiers does not follow `num_classes`."""
    return fit_classes(X, y, range(10), lam)


@mistake(
    "one_vs_all", nudge="Where does your number of classes come from?", same_as="class_count_fixed"
)
def class_count_fixed_in_loop(X, y, num_classes, lam):
    """The number of classifiers does not follow `num_classes`."""
    thetas = np.zeros((num_classes, X.shape[1]))
    for k in range(3):
        thetas[k] = fit(X, (y == k).astype(int), lam, "BFGS")
    return thetas


@mistake("one_vs_all", nudge="What should `thetas[0]` be?")
def classifiers_in_columns(X, y, num_classes, lam):
    """The classifiers are stacked as columns, not as rows."""
    return fit_classes(X, y, range(num_classes), lam).T


@mistake("one_vs_all", nudge="Whose probability should classifier k report?")
def rest_against_one(X, y, num_classes, lam):
    """Each class is given label 0 and the rest label 1, which is the wrong way round."""
    return -fit_classes(X, y, range(num_classes), lam)


@mistake("one_vs_all", nudge="Does `lam` reach each fit?")
def one_vs_all_ignores_lam(X, y, num_classes, lam):
    """The classifiers are fitted without the penalty: `lam` has no effect."""
    return fit_classes(X, y, range(num_classes), 0)


@mistake("one_vs_all", nudge="Which cost is each classifier fitted to?")
def one_vs_all_penalises_intercept(X, y, num_classes, lam):
    """The classifiers are fitted with the intercept penalised too."""
    return fit_classes(X, y, range(num_classes), lam, intercept=True)


@mistake("one_vs_all", nudge="Compare the penalty that each fit sees with that of exercise 7.")
def one_vs_all_factor_two(X, y, num_classes, lam):
    """The classifiers are fitted with a penalty that is off by a factor of 2."""
    return fit_classes(X, y, range(num_classes), 2 * lam)


@mistake(
    "one_vs_all",
    nudge="Compare the penalty that each fit sees with that of exercise 7.",
    same_as="one_vs_all_factor_two",
)
def one_vs_all_penalty_halved(X, y, num_classes, lam):
    """The classifiers are fitted with a penalty that is off by a factor of 2."""
    return fit_classes(X, y, range(num_classes), lam / 2)


@mistake("predict_one_vs_all", nudge="What is the label of the first class?")
def argmax_plus_one(thetas, X):
    """Every label is one too high."""
    return np.argmax(X @ thetas.T, axis=1) + 1


@mistake("predict_one_vs_all", nudge="Do you need the largest value, or its place?")
def max_for_argmax(thetas, X):
    """It returns the winner's probability or score, not the winning class."""
    return np.max(sigmoid(X @ thetas.T), axis=1)


@mistake(
    "predict_one_vs_all",
    nudge="Do you need the largest value, or its place?",
    same_as="max_for_argmax",
)
def max_score_for_argmax(thetas, X):
    """It returns the winner's probability or score, not the winning class."""
    return np.max(X @ thetas.T, axis=1)


@mistake(
    "predict_one_vs_all",
    nudge="How many labels should come back, and along which axis do the classes lie?",
)
def wrong_axis(thetas, X):
    """It finds the best row for each class, not the best class for each row."""
    return np.argmax(X @ thetas.T, axis=0)


@mistake("predict_one_vs_all", nudge="How many labels should come back?")
def no_axis(thetas, X):
    """It finds one winner in the whole table, not one in each row."""
    return np.argmax(X @ thetas.T)


@mistake("predict_one_vs_all", nudge="Does the winner have the highest probability, or the lowest?")
def least_confident_class(thetas, X):
    """It picks the least confident class."""
    return np.argmin(X @ thetas.T, axis=1)


@mistake("predict_one_vs_all", nudge="What if two classes are above 0.5, or none is?")
def first_class_above_half(thetas, X):
    """It picks the first class that is above 0.5, not the most confident."""
    return np.argmax(sigmoid(X @ thetas.T) >= 0.5, axis=1)


@mistake("predict_one_vs_all", nudge="Can the best score be negative?")
def best_starts_at_zero(thetas, X):
    """Rows whose scores are all negative get class 0, as when the best so far starts at 0."""
    return np.argmax(np.maximum(X @ thetas.T, 0), axis=1)


@mistake("predict_one_vs_all", nudge="Where does your number of classes come from?")
def only_three_classes(thetas, X):
    """Only the first three classes are considered."""
    return np.argmax(X @ thetas[:3].T, axis=1)

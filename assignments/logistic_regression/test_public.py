"""Public checks. Run them with `python check.py`, or with `pytest`. They are not the grade."""

import numpy as np
import pytest

from autograder.checks import expect

# The handout's worked example: theta, X and y.
FIVE_ROWS = (
    np.array([-1.0, 0.5]),
    np.array([[1.0, -1.0], [1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 3.0]]),
    np.array([0, 1, 0, 1, 1]),
)
TWO_FEATURES = (
    np.array([0.6, -0.8, 0.3]),
    np.array(
        [
            [1.0, 0.5, 2.0],
            [1.0, 1.5, -1.0],
            [1.0, -1.0, 0.5],
            [1.0, 2.0, 1.0],
            [1.0, 0.0, -1.5],
            [1.0, 1.0, 0.0],
            [1.0, -0.5, 1.0],
        ]
    ),
    np.array([1, 0, 1, 1, 0, 0, 1]),
)
# For the optimisers: one scaled feature, by which no class can be cut off from the others.
SCALED = np.column_stack([np.ones(8), [-1.5, -1.0, -0.5, 0.0, 0.25, 0.5, 1.0, 1.5]])
TWO_CLASSES = np.array([0, 0, 0, 0, 1, 0, 0, 1])
THREE_CLASSES = np.array([2, 2, 0, 1, 1, 2, 1, 0])

EPSILON_ALLOWANCE = 2e-4


def on_a_line(*scores):
    """A theta and rows whose scores are these."""
    return np.array([1.0, 2.0]), np.array([[1.0, (score - 1) / 2] for score in scores])


def expect_cost(result, expected):
    if isinstance(result, float):
        # A logarithm of 0 gives inf, nan or a size that depends on the epsilon: one symptom.
        expect.that(result < 7 * expected, "The cost is nan, inf or many times too large.")
    expect.close(result, expected, atol=EPSILON_ALLOWANCE)


def expect_gradient(student, theta, X, y, expected):
    slopes = expect.array(student.gradient(theta, X, y), theta.shape)
    # A fixed number in place of m gives another wrong value for each number, but one symptom.
    share = slopes[0] / expected[0]
    scaled = np.allclose(slopes, share * np.array(expected)) and not np.isclose(share, 1)
    if scaled and 0 < share < 0.99 * len(y) / len(theta):
        twice = expect.array(student.gradient(theta, np.vstack([X, X]), np.tile(y, 2)), theta.shape)
        expect.that(
            not np.allclose(twice, 2 * slopes), "Giving every row twice doubles the result."
        )
    expect.close(student.gradient(theta, X, y), expected, atol=1e-6)


def expect_descent(result, last_theta, all_costs):
    theta, costs = expect.sequence(result, 2)
    expect.close(theta, last_theta, atol=1e-6, what="theta")
    costs = [expect.number(cost, what="a cost") for cost in expect.sequence(costs, what="costs")]
    expect.close(costs, all_costs, atol=EPSILON_ALLOWANCE, what="costs")


def expect_large_loss(result, expected):
    loss = expect.number(result)
    expect.that(not 0 <= loss < 0.99 * expected, f"The cost is too small: it should be {expected}.")
    expect.close(loss, expected, rtol=0, atol=1e-6)


def expect_near_optimum(theta, expected, what):
    """Optimisers differ in their last digits, so two decimals are compared."""
    rounded = expect.array(theta, (len(expected),), what=what).round(2)
    expect.close(rounded, expected, atol=0.035, what=f"{what}, to two decimals")


def refuses_unknown_method(student, X, y):
    try:
        student.fit(X, y, 1.0, "no such method")
    except Exception:
        return True
    return False


def expect_classifiers(result, expected):
    thetas = expect.array(result, (None, None))
    expect.that(len(thetas) <= len(expected) + 1, "There are far more rows than classes.")
    expect.equal(len(thetas), len(expected), what="the number of rows")
    for label, theta in enumerate(thetas):
        expect_near_optimum(theta, expected[label], f"row {label}")


@pytest.mark.exercise("sigmoid")
def test_sigmoid_of_a_float(student):
    """A score of 2 has probability 0.8808."""
    expect.close(student.sigmoid(2.0), 0.880797077978, rtol=0)


@pytest.mark.exercise("sigmoid")
def test_sigmoid_of_an_array(student):
    """Each score in an array gets its own probability."""
    z = np.array([-4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 4.0])
    low = [0.017986209962, 0.119202922022, 0.26894142137]
    high = [0.73105857863, 0.880797077978, 0.982013790038]
    expect.close(student.sigmoid(z), [*low, 0.5, *high], rtol=0, over=("z", z))


@pytest.mark.exercise("sigmoid")
def test_sigmoid_of_a_table(student):
    """A two-dimensional array keeps its shape."""
    z = np.array([[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]])
    expected = [[0.5, 0.73105857863, 0.5], [0.26894142137, 0.5, 0.5]]
    expect.close(student.sigmoid(z), expected, rtol=0)


@pytest.mark.exercise("sigmoid")
def test_sigmoid_far_from_zero(student):
    """Large scores of either sign give accurate probabilities."""
    z = np.array([-1000.0, -40.0, -16.0, -8.0, 8.0, 16.0, 40.0, 1000.0])
    expected = [0, 0, 1.1254e-07, 0.00033535013, 0.99966464987, 0.99999988746, 1, 1]
    h = expect.array(student.sigmoid(z), z.shape)
    expect.that(np.isfinite(h).all(), "A large score gives nan or inf.")
    expect.that(np.abs(h - expected).max() <= 1e-9, "A probability is off by more than 1e-9.")


@pytest.mark.exercise("cost")
def test_cost_when_theta_is_zero(student):
    """With theta = 0 every probability is 0.5, so the cost is ln 2."""
    X, y = np.array([[1.0, -1.0], [1.0, 0.0], [1.0, 2.0]]), np.array([0, 1, 1])
    expect_cost(student.cost(np.zeros(2), X, y), 0.693147)


@pytest.mark.exercise("cost")
def test_cost_of_the_worked_example(student):
    """The handout's five rows have a mean loss of 0.6312."""
    expect_cost(student.cost(*FIVE_ROWS), 0.631195)


@pytest.mark.exercise("cost")
def test_cost_with_two_features(student):
    """The cost is right with more rows and another feature."""
    theta, (_, X, y) = np.array([0.5, -0.1, 0.15]), TWO_FEATURES
    expect.close(student.cost(theta, X, y), 0.606583, atol=EPSILON_ALLOWANCE)


@pytest.mark.exercise("gradient")
def test_gradient_of_the_worked_example(student):
    """The handout's five rows have the slopes -0.2097 and -0.3875."""
    expect_gradient(student, *FIVE_ROWS, [-0.20972661, -0.38750137])


@pytest.mark.exercise("gradient")
def test_gradient_with_two_features(student):
    """The gradient is right with more rows and another feature."""
    expect_gradient(student, *TWO_FEATURES, [-0.01297403, -0.04649683, -0.38359175])


@pytest.mark.exercise("gradient_descent")
def test_descent_of_the_worked_example(student):
    """One step on the handout's five rows gives the new theta and the cost there."""
    result = student.gradient_descent(*FIVE_ROWS, 2.0, 1)
    expect_descent(result, [-0.58054678, 1.27500274], [0.487721])


@pytest.mark.exercise("gradient_descent")
def test_descent_of_three_steps(student):
    """Three steps give the last theta and three costs."""
    result = student.gradient_descent(*TWO_FEATURES, 1.5, 3)
    expect_descent(result, [0.56179626, -0.72628776, 1.4810953], [0.339534, 0.268557, 0.229515])


@pytest.mark.exercise("gradient_descent")
def test_descent_never_stops_early(student):
    """All four steps are taken when the cost has settled, and also when it rises."""
    X, y = np.array([[1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [1.0, 1.0]]), np.array([0, 1, 0, 1])
    for weight in (0.0, 0.01):  # at the lowest cost, and beside it
        result = student.gradient_descent(np.array([0.0, weight]), X, y, 10.0, 4)
        costs = expect.sequence(expect.sequence(result, 2)[1], what="costs")
        recorded = sum(expect.number(cost, what="a cost") != 0 for cost in costs)
        expect.that(recorded != 1, "Only one cost is recorded.")
        expect.that(recorded >= 4, "Fewer costs are recorded than there are steps.")


@pytest.mark.exercise("predict")
def test_predict_clear_cases(student):
    """Scores of -3, 3 and 5 give the labels 0, 1 and 1."""
    expect.equal(student.predict(*on_a_line(-3, 3, 5)), np.array([0, 1, 1]))


@pytest.mark.exercise("predict")
def test_predict_just_above_one_half(student):
    """A probability a little above 0.5 gives label 1."""
    labels = student.predict(*on_a_line(0.001, 0.01, 0.03, 0.19, 0.21, 0.45, 0.55))
    expect.equal(labels, np.ones(7, dtype=int))


@pytest.mark.exercise("predict")
def test_predict_just_below_one_half(student):
    """A probability below 0.5 gives label 0, even if only a little below."""
    labels = student.predict(
        *on_a_line(-0.001, -0.01, -0.03, -0.19, -0.21, -0.45, -0.55, -0.9, -1.05)
    )
    expect.equal(labels, np.zeros(9, dtype=int))


@pytest.mark.exercise("stable_cost")
def test_stable_cost_of_the_worked_example(student):
    """With moderate scores it is the plain cost."""
    expect.close(student.stable_cost(*FIVE_ROWS), 0.63119522, rtol=0, atol=1e-6)


@pytest.mark.exercise("stable_cost")
def test_stable_cost_at_100(student):
    """Scores of 100 and -100, both on the wrong side, cost 100 each."""
    expect_large_loss(student.stable_cost(*on_a_line(100, -100), np.array([0, 1])), 100)


@pytest.mark.exercise("stable_cost")
def test_stable_cost_at_1000(student):
    """Scores of 1000 and -1000, both on the wrong side, cost 1000 each."""
    expect_large_loss(student.stable_cost(*on_a_line(1000, -1000), np.array([0, 1])), 1000)


@pytest.mark.exercise("stable_cost")
def test_stable_cost_when_sure_and_right(student):
    """Scores of 1000 and -1000, both on the right side, cost nothing."""
    expect.close(student.stable_cost(*on_a_line(1000, -1000), np.array([1, 0])), 0, atol=1e-6)


@pytest.mark.exercise("regularized_cost")
def test_regularized_cost_of_the_worked_example(student):
    """With lam = 3 the handout's five rows pay a penalty of 0.075."""
    expect.close(student.regularized_cost(*FIVE_ROWS, 3.0), 0.706195, atol=EPSILON_ALLOWANCE)


@pytest.mark.exercise("regularized_cost")
def test_regularized_cost_with_two_features(student):
    """Each weight adds to the penalty."""
    expect.close(student.regularized_cost(*TWO_FEATURES, 2.5), 0.647217, atol=EPSILON_ALLOWANCE)


@pytest.mark.exercise("regularized_cost")
def test_regularized_cost_with_fewer_rows(student):
    """The penalty follows the number of rows."""
    theta, (_, X, y) = np.array([0.9, -0.35, 1.2]), TWO_FEATURES
    penalised = student.regularized_cost(theta, X[:4], y[:4], 1.7)
    expect.close(penalised, 0.525248, atol=EPSILON_ALLOWANCE)


@pytest.mark.exercise("regularized_gradient")
def test_regularized_gradient_of_the_worked_example(student):
    """With lam = 3 the weight's slope rises by 0.3, and the intercept's does not change."""
    expect.close(
        student.regularized_gradient(*FIVE_ROWS, 3.0), [-0.20972661, -0.08750137], atol=1e-6
    )


@pytest.mark.exercise("regularized_gradient")
def test_regularized_gradient_with_two_features(student):
    """Each weight changes its own entry."""
    slopes = student.regularized_gradient(*TWO_FEATURES, 2.5)
    expect.close(slopes, [-0.01297403, -0.33221111, -0.27644889], atol=1e-6)


@pytest.mark.exercise("fit")
def test_fit_without_penalty(student):
    """With lam = 0 it finds the lowest plain cost."""
    expect_near_optimum(student.fit(SCALED, TWO_CLASSES, 0.0, "L-BFGS-B"), [-1.79, 1.87], "theta")


@pytest.mark.exercise("fit")
def test_fit_by_each_method(student):
    """The given method is used, and each of the three finds the lowest regularised cost."""
    found = set()
    for method in ("CG", "BFGS", "L-BFGS-B"):
        theta = student.fit(SCALED, TWO_CLASSES, 2.5, method)
        expect_near_optimum(theta, [-1.16, 0.45], "theta")
        found.add(tuple(theta))
    # Methods agree to the last bit only when they start at the optimum, or are one method.
    if len(found) == 1:
        refused = refuses_unknown_method(student, SCALED, TWO_CLASSES)
        expect.that(refused, "The value of `method` makes no difference.")


@pytest.mark.exercise("one_vs_all")
def test_one_vs_all_with_three_classes(student):
    """Row k is the fit for class k against the other two."""
    thetas = student.one_vs_all(SCALED, THREE_CLASSES, 3, 2.5)
    expect_classifiers(thetas, [[-1.12, 0.25], [-0.53, 0.28], [-0.52, -0.51]])


@pytest.mark.exercise("one_vs_all")
def test_one_vs_all_with_two_classes(student):
    """Two classes give two rows, each the opposite of the other."""
    thetas = student.one_vs_all(SCALED, TWO_CLASSES, 2, 2.5)
    expect_classifiers(thetas, [[1.16, -0.45], [-1.16, 0.45]])


@pytest.mark.exercise("predict_one_vs_all")
def test_winners_of_the_worked_example(student):
    """Each of the handout's three classifiers wins one row."""
    thetas = np.array([[1.0, -2.0], [0.5, 0.0], [-2.0, 1.0]])
    X = np.array([[1.0, -1.0], [1.0, 1.0], [1.0, 3.0]])
    expect.equal(student.predict_one_vs_all(thetas, X), np.array([0, 1, 2]))


@pytest.mark.exercise("predict_one_vs_all")
def test_winners_among_four_classes(student):
    """The most confident class wins, whether several are above 0.5 or none is."""
    thetas = np.array([[-2.0, 1.0], [-3.0, -2.0], [-0.5, 0.25], [-5.5, 2.0]])
    X = np.array([[1.0, 4.0], [1.0, 0.0], [1.0, -2.0], [1.0, 3.0], [1.0, -1.25], [1.0, 1.0]])
    expect.equal(student.predict_one_vs_all(thetas, X), np.array([3, 2, 1, 0, 1, 2]))

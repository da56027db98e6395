"""The checks that award the marks. Every data set has what its check needs by construction."""

import logistic_regression as reference
import numpy as np
import pytest

from autograder.checks import expect

# The three methods stop at a slope of about 1e-4. A penalty off by a factor of 2 leaves 3e-2.
FLAT = 2e-3
# `one_vs_all` chooses its own method, and TNC without `jac` can stop as early as 4e-3.
FLAT_BY_ANY_METHOD = 1e-2


def with_ones(features):
    return np.column_stack([np.ones(len(features)), features])


def problem(rng, m, n, largest_score=4):
    """Random rows with both labels. The most confident row is wrong; no parameter is near 0."""
    X = with_ones(rng.uniform(-1.5, 2, (m, n - 1)))
    theta = rng.uniform(0.5, 1, n) * rng.permutation(np.resize([-1, 1], n))
    theta *= largest_score / np.abs(X @ theta).max()
    y = rng.permutation(np.arange(m) % 3 == 0)
    boldest = np.argmax(np.abs(X @ theta))
    if y[boldest] == (X[boldest] @ theta > 0):
        y = ~y
    return theta, X, y.astype(int)


def problems(rng):
    """A tall, a square and a wide one, so that neither m nor n can be fixed or mistaken."""
    return [problem(rng, rng.integers(20, 40), 2), problem(rng, 3, 3), problem(rng, 4, 7)]


def with_scores(rng, scores):
    """A theta and rows that have these scores."""
    theta = rng.uniform(0.5, 1.5, 3) * [rng.choice([-1, 1]), -1, 1]
    X = with_ones(rng.uniform(-1, 1, (len(scores), 2)))
    X[:, 2] = (scores - X[:, :2] @ theta[:2]) / theta[2]
    return theta, X


def ring(rng, turns):
    """Points on the unit circle, all rotated by one random angle."""
    angles = 2 * np.pi * (turns + rng.random())
    return np.column_stack([np.cos(angles), np.sin(angles)])


def clusters(rng, sizes):
    """A cluster for each class, and a triangle whose corners occur with every label.

    No line separates a class, so each has one finite optimum, even without a penalty.
    Unequal sizes keep the intercepts from 0. The first row has the last label.
    """
    classes = np.arange(len(sizes))
    y = np.repeat(classes, sizes)
    own = 0.8 * ring(rng, y / len(sizes)) + rng.uniform(-0.2, 0.2, (len(y), 2))
    shared = np.repeat(0.8 * ring(rng, np.arange(3) / 3), len(sizes), axis=0)
    X, y = with_ones(np.vstack([own, shared])), np.concatenate([y, np.tile(classes, 3)])
    order = np.append(len(y) - 1, rng.permutation(len(y) - 1))
    return X[order], y[order]


def exact(actual, expected, atol=1e-6):
    expect.close(actual, expected, rtol=0, atol=atol)


def epsilon_allowance(theta, X, y):
    """An epsilon of 1e-5 moves ln(p) by up to 1e-5 / p. Allow twice that."""
    inverse_chances = 1 + np.exp((1 - 2 * y) * (X @ theta))
    return 1e-4 + 2e-5 * inverse_chances.mean()


def expect_cost(student, *arguments):
    exact(student.cost(*arguments), reference.cost(*arguments), epsilon_allowance(*arguments))


def expect_descent(student, *arguments, epsilon_effect):
    theta, costs = expect.sequence(student.gradient_descent(*arguments), 2)
    right_theta, right_costs = reference.gradient_descent(*arguments)
    exact(theta, right_theta)
    exact([expect.number(cost) for cost in expect.sequence(costs)], right_costs, epsilon_effect)


def expect_optimum(theta, X, y, lam, flat=FLAT):
    slope = reference.regularized_gradient(theta, X, y, lam)
    expect.that(np.abs(slope).max() <= flat, "The regularised cost can still go lower.")


def refuses_unknown_method(student, X, y):
    try:
        student.fit(X, y, 1.0, "no such method")
    except Exception:
        return True
    return False


@pytest.mark.exercise("sigmoid")
def test_sigmoid_of_floats(student, rng):
    """A single float gives its probability."""
    for z in (0.0, rng.uniform(0.1, 6), rng.uniform(-6, -0.1)):
        exact(student.sigmoid(z), reference.sigmoid(z), 1e-9)


@pytest.mark.exercise("sigmoid")
def test_sigmoid_of_arrays(student, rng):
    """An array of any shape gives probabilities in the same shape."""
    for shape in ((7,), (3, 1), (2, 3), (2, 2, 3)):
        z = rng.uniform(-6, 6, shape)
        z.flat[1] = 0
        exact(student.sigmoid(z), reference.sigmoid(z), 1e-9)


@pytest.mark.exercise("sigmoid")
def test_sigmoid_far_from_zero(student, rng):
    """Large scores of either sign give accurate probabilities."""
    sizes = np.array([7, 11, 16, 19, 21, 40, 200, 999]) + rng.random(8)
    z = np.concatenate([-sizes, sizes])
    exact(student.sigmoid(z), (1 + np.tanh(z / 2)) / 2, 1e-9)


@pytest.mark.exercise("cost")
def test_cost_of_several_sizes(student, rng):
    """The cost is the mean log loss, whatever the number of rows and columns."""
    for arguments in problems(rng):
        expect_cost(student, *arguments)


@pytest.mark.exercise("cost")
def test_cost_of_like_labels(student, rng):
    """The cost is right when all the labels are alike."""
    theta, X, y = problem(rng, 5, 3, largest_score=2)
    for label in (0, 1):
        expect_cost(student, theta, X, np.full_like(y, label))


@pytest.mark.exercise("cost")
def test_cost_of_a_confident_mistake(student, rng):
    """A confident wrong prediction is charged in full."""
    expect_cost(student, *problem(rng, 4, 2, largest_score=8))


@pytest.mark.exercise("gradient")
def test_gradient_of_several_sizes(student, rng):
    """Every entry is the slope of the cost, whatever the number of rows and columns."""
    for arguments in problems(rng):
        exact(student.gradient(*arguments), reference.gradient(*arguments))


@pytest.mark.exercise("gradient")
def test_gradient_of_a_confident_mistake(student, rng):
    """The slope is right when a prediction is confident and wrong."""
    arguments = problem(rng, 4, 2, largest_score=8)
    exact(student.gradient(*arguments), reference.gradient(*arguments))


@pytest.mark.exercise("gradient_descent")
def test_descent_of_one_step(student, rng):
    """One step moves against the gradient from the given theta, and records the new cost."""
    theta, X, y = problem(rng, 7, 4, largest_score=2)
    expect_descent(student, theta, X, y, rng.uniform(0.2, 0.4), 1, epsilon_effect=3e-4)


@pytest.mark.exercise("gradient_descent")
def test_descent_of_large_steps(student, rng):
    """A few large steps move all the parameters at once, even when the cost rises."""
    # The columns are alike, so moving one parameter changes the slope of the next.
    X, y = with_ones(rng.uniform(0.4, 0.8, (8, 2))), rng.permutation(np.arange(8) % 2)
    theta = rng.uniform(0.1, 0.2, 3)
    expect_descent(student, theta, X, y, rng.uniform(7, 8), 4, epsilon_effect=5e-3)


@pytest.mark.exercise("gradient_descent")
def test_descent_of_many_steps(student, rng):
    """A long run takes every step it was asked for, even after the cost has settled."""
    X, y = clusters(rng, (3, 2))
    theta, steps = rng.uniform(-0.5, 0.5, 3), int(rng.integers(50, 60))
    expect_descent(student, theta, X, y, rng.uniform(4, 5), steps, epsilon_effect=3e-4)


@pytest.mark.exercise("predict")
def test_predict_follows_the_likelier_label(student, rng):
    """Each row gets the likelier label."""
    for theta, X, _ in problems(rng):
        clear = np.abs(X @ theta) > 1e-6
        expect.equal(student.predict(theta, X[clear]), reference.predict(theta, X[clear]))


@pytest.mark.exercise("predict")
def test_predict_near_the_boundary(student, rng):
    """Rows close to the boundary fall on the right side of it."""
    sizes = np.array([1e-4, 0.01, 0.1, 0.3, 0.6, 3]) * rng.uniform(1, 1.5, 6)
    scores = rng.permutation(np.concatenate([-sizes, sizes, [-2]]))
    expect.equal(student.predict(*with_scores(rng, scores)), scores > 0)


@pytest.mark.exercise("predict")
def test_predict_on_the_boundary(student, rng):
    """A probability of exactly 0.5 gets one of the two labels."""
    _, X, _ = problem(rng, 4, 3)
    labels = expect.array(student.predict(np.zeros(3), X), (4,))
    expect.that(set(labels) <= {0, 1}, "A label is neither 0 nor 1.")


@pytest.mark.exercise("stable_cost")
def test_stable_cost_of_moderate_scores(student, rng):
    """With moderate scores, zero among them, it is the mean log loss."""
    cases = problems(rng)
    for theta, X, y in [*cases, (np.zeros(2), *cases[0][1:])]:
        exact(student.stable_cost(theta, X, y), reference.stable_cost(theta, X, y))


@pytest.mark.exercise("stable_cost")
def test_stable_cost_of_large_scores(student, rng):
    """It is accurate for small and large scores together, of either sign and with either label."""
    sizes = np.array([0.5, 6, 10, 17, 40, 120, 750, 999])
    scores = np.concatenate([sizes, -sizes, sizes, -sizes]) + rng.uniform(-0.5, 0.5, 32)
    arguments = (*with_scores(rng, scores), np.repeat([0, 1], 16))
    exact(student.stable_cost(*arguments), reference.stable_cost(*arguments))


@pytest.mark.exercise("stable_cost")
def test_stable_cost_of_confident_mistakes(student, rng):
    """A huge score on the wrong side is charged in full."""
    scores = rng.uniform(800, 1000, 3) * [1, -1, 1]
    arguments = (*with_scores(rng, scores), np.array([0, 1, 0]))
    exact(student.stable_cost(*arguments), reference.stable_cost(*arguments))


@pytest.mark.exercise("regularized_cost")
def test_regularized_cost_without_penalty(student, rng):
    """With lam = 0 it is the plain cost."""
    arguments = problem(rng, 6, 3)
    actual = student.regularized_cost(*arguments, 0.0)
    exact(actual, reference.cost(*arguments), epsilon_allowance(*arguments))


@pytest.mark.exercise("regularized_cost")
def test_regularized_cost_with_penalty(student, rng):
    """The penalty has the right size, and covers every weight but not the intercept."""
    for arguments, scale in zip(problems(rng), (20, 0.4, 5), strict=True):
        lam = scale * rng.uniform(1.1, 1.9)
        actual = student.regularized_cost(*arguments, lam)
        exact(actual, reference.regularized_cost(*arguments, lam), epsilon_allowance(*arguments))


@pytest.mark.exercise("regularized_gradient")
def test_regularized_gradient_without_penalty(student, rng):
    """With lam = 0 it is the plain gradient."""
    arguments = problem(rng, 6, 3)
    exact(student.regularized_gradient(*arguments, 0.0), reference.gradient(*arguments))


@pytest.mark.exercise("regularized_gradient")
def test_regularized_gradient_with_penalty(student, rng):
    """The penalty's slope has the right size, and is added for every weight but no intercept."""
    for data, scale in zip(problems(rng), (20, 0.4, 5), strict=True):
        arguments = (*data, scale * rng.uniform(1.1, 1.9))
        exact(student.regularized_gradient(*arguments), reference.regularized_gradient(*arguments))


@pytest.mark.exercise("fit")
def test_fit_without_penalty(student, rng):
    """With lam = 0 it reaches the lowest plain cost."""
    X, y = clusters(rng, (2, 5))
    X[:, 2] += 0.5  # off centre, so that a theta for rescaled columns will not do
    expect_optimum(expect.array(student.fit(X, y, 0.0, "L-BFGS-B"), (3,)), X, y, 0)


@pytest.mark.exercise("fit")
def test_fit_by_each_method(student, rng):
    """The given method is used, and each of the three reaches the lowest regularised cost."""
    X, y = clusters(rng, (9, 2))
    X, lam = np.column_stack([X, rng.uniform(-1, 1, len(y))]), rng.uniform(3.3, 3.7)
    found = set()
    for method in ("CG", "BFGS", "L-BFGS-B"):
        theta = expect.array(student.fit(X, y, lam, method), (4,))
        expect_optimum(theta, X, y, lam)
        found.add(tuple(theta))
    # Methods agree to the last bit only when they start at the optimum, or are one method.
    if len(found) == 1:
        expect.that(refuses_unknown_method(student, X, y), "`method` makes no difference.")


@pytest.mark.exercise("one_vs_all")
@pytest.mark.parametrize(("sizes", "n"), [((8, 1), 3), ((2, 4, 1, 3), 2)])
def test_one_vs_all_fits_each_class(student, rng, sizes, n):
    """Row k has the lowest regularised cost for class k against the rest, for any class count."""
    X, y = clusters(rng, sizes)
    X, lam = X[:, :n], rng.uniform(1.4, 1.7)
    thetas = expect.array(student.one_vs_all(X, y, len(sizes), lam), (len(sizes), n))
    for label, theta in enumerate(thetas):
        expect_optimum(theta, X, (y == label).astype(int), lam, FLAT_BY_ANY_METHOD)


def contest(rng, classes):
    """Classifiers that face different ways, and rows all around, so that every class wins some."""
    slopes = ring(rng, rng.permutation(classes) / classes) * rng.uniform(1.9, 2.1, (classes, 1))
    thetas = np.column_stack([rng.permutation(np.linspace(-0.15, 0.15, classes)), slopes])
    return thetas, with_ones(ring(rng, rng.permutation(40) / 40))


def expect_winners(student, thetas, X):
    labels = expect.array(student.predict_one_vs_all(thetas, X), (len(X),))
    expect.that(set(labels) <= set(range(len(thetas))), "A label is not one of the classes.")
    scores = X @ thetas.T
    exact(scores[np.arange(len(X)), labels.astype(int)], scores.max(axis=1), 1e-5)


@pytest.mark.exercise("predict_one_vs_all")
def test_winner_among_any_number_of_classes(student, rng):
    """Each row gets the class with the highest probability, however many classes there are."""
    for classes in (2, 3, 5):
        expect_winners(student, *contest(rng, classes))
    expect_winners(student, rng.permutation(np.eye(12)), with_ones(2 * np.eye(12)[:, 1:]))


@pytest.mark.exercise("predict_one_vs_all")
def test_winner_when_all_or_none_claim_a_row(student, rng):
    """The most confident class wins when every probability is above 0.5, or none is."""
    thetas, X = contest(rng, 4)
    for shift in (-3, 3):
        expect_winners(student, thetas + np.array([shift, 0, 0]), X)


@pytest.mark.exercise("predict_one_vs_all")
def test_winner_of_a_close_contest(student, rng):
    """A narrow lead is enough, also when it comes from the intercept."""
    thetas, X = contest(rng, 3)
    thetas[:, 1:] /= 10
    expect_winners(student, thetas / 100, X)

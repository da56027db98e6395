"""The logistic-regression reference, handout and experiment, against independent sources."""

import itertools
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsRestClassifier

ROOT = Path(__file__).parents[2]
PUBLIC = ROOT / "assignments" / "logistic_regression"
PRIVATE = ROOT / "solutions" / "logistic_regression"
METHODS = ("CG", "BFGS", "L-BFGS-B")


def load(path):
    return SimpleNamespace(**runpy.run_path(str(path)))


reference = load(PRIVATE / "logistic_regression.py")
explore = load(PUBLIC / "explore.py")
seeded = settings(max_examples=25)


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    m, n = draw(st.integers(1, 30)), draw(st.integers(1, 5))
    X = np.column_stack([np.ones(m), rng.uniform(-2, 2, (m, n - 1))])
    return rng.uniform(-1, 1, n), X, rng.integers(0, 2, m)


@pytest.fixture(scope="module")
def penguins():
    train, _ = explore.load()
    return explore.features(train.bills, train), train.species


@pytest.fixture
def hidden(monkeypatch):
    monkeypatch.setitem(sys.modules, "logistic_regression", reference)
    return load(PRIVATE / "test_hidden.py")


def scikit_model(lam):
    return LogisticRegression(C=1 / lam, tol=1e-10, max_iter=1000)


def scikit_theta(model):
    return np.append(model.intercept_, model.coef_)


@pytest.mark.filterwarnings("ignore:overflow")
def test_sigmoid_agrees_with_scipy():
    z = np.linspace(-1000, 1000, 4001)
    np.testing.assert_allclose(reference.sigmoid(z), expit(z), atol=1e-15)


@seeded
@given(problems())
def test_both_costs_agree_with_scikit_learn(problem):
    theta, X, y = problem
    expected = log_loss(y, expit(X @ theta), labels=[0, 1])
    assert reference.cost(*problem) == pytest.approx(expected)
    assert reference.stable_cost(*problem) == pytest.approx(expected)


@seeded
@given(problems())
def test_stable_cost_agrees_with_scipy_at_large_scores(problem):
    theta, X, y = problem
    expected = -log_expit((2 * y - 1) * (X @ (200 * theta))).mean()
    assert reference.stable_cost(200 * theta, X, y) == pytest.approx(expected)


@seeded
@given(problems(), st.floats(0, 10))
def test_gradients_are_the_slopes_of_the_costs(problem, lam):
    theta, X, y = problem
    plain = approx_fprime(theta, reference.cost, 1e-7, X, y)
    penalised = approx_fprime(theta, reference.regularized_cost, 1e-7, X, y, lam)
    np.testing.assert_allclose(reference.gradient(*problem), plain, atol=1e-5)
    np.testing.assert_allclose(reference.regularized_gradient(*problem, lam), penalised, atol=1e-5)


def test_descent_reaches_the_optimum_of_scikit_learn(penguins):
    X, y = penguins[0], (penguins[1] == 1).astype(int)
    theta, costs = reference.gradient_descent(np.zeros(3), X, y, 2.0, 500)
    model = scikit_model(1e-9).fit(X[:, 1:], y)
    np.testing.assert_allclose(theta, scikit_theta(model), atol=1e-4)
    assert np.diff(costs).max() < 1e-12
    assert (reference.predict(theta, X) == model.predict(X[:, 1:])).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("lam", [0.1, 10])
def test_fit_agrees_with_scikit_learn(penguins, method, lam):
    X, y = penguins[0], (penguins[1] == 1).astype(int)
    expected = scikit_theta(scikit_model(lam).fit(X[:, 1:], y))
    np.testing.assert_allclose(reference.fit(X, y, lam, method), expected, atol=2e-3)


def test_one_vs_all_agrees_with_scikit_learn(penguins):
    X, y = penguins
    model = OneVsRestClassifier(scikit_model(1)).fit(X[:, 1:], y)
    thetas = reference.one_vs_all(X, y, 3, 1.0)
    np.testing.assert_allclose(thetas, [scikit_theta(one) for one in model.estimators_], atol=5e-3)
    assert (reference.predict_one_vs_all(thetas, X) == model.predict(X[:, 1:])).all()


def cost_with_epsilon(theta, X, y, lam):
    h = expit(X @ theta)
    loss = -np.mean(y * np.log(h + 1e-5) + (1 - y) * np.log(1 - h + 1e-5))
    return loss + lam / (2 * len(y)) * theta[1:] @ theta[1:]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnknownMarkWarning")
@pytest.mark.parametrize("seed", range(5))
def test_the_optimum_tolerance_is_far_from_right_and_wrong_fits(hidden, seed):
    rng, lam = np.random.default_rng(seed), 3.5
    X, y = hidden.clusters(rng, (9, 2))

    def slope(theta):
        return np.abs(reference.regularized_gradient(theta, X, y, lam)).max()

    for method, jac in itertools.product(METHODS, [None, reference.regularized_gradient]):
        found = minimize(cost_with_epsilon, rng.uniform(-3, 3, 3), (X, y, lam), method, jac=jac)
        assert slope(found.x) < hidden.FLAT / 10
    for wrong_lam in (0, lam / 2, 2 * lam):
        assert slope(reference.fit(X, y, wrong_lam, "BFGS")) > 5 * hidden.FLAT
    penalised = LogisticRegression(C=1 / lam, fit_intercept=False).fit(X, y)
    assert slope(penalised.coef_[0]) > 5 * hidden.FLAT


def test_the_handout_has_the_true_figures():
    handout = (PUBLIC / "README.md").read_text(encoding="utf-8").replace("−", "-")
    X = np.column_stack([np.ones(5), [-1, 0, 1, 2, 3]])
    y, theta = np.array([0, 1, 0, 1, 1]), np.array([-1, 0.5])
    example = theta, X, y
    figures = [*expit(X @ theta), reference.cost(*example), *reference.gradient(*example)]
    figures += [
        reference.regularized_cost(*example, 3),
        *reference.regularized_gradient(*example, 3),
    ]
    texts = [f"{figure:.4f}" for figure in figures]
    for steps in (1, 2):
        (intercept, weight), costs = reference.gradient_descent(*example, 2, steps)
        texts.append(f"| {steps} | {intercept:.4f} | {weight:.4f} | {costs[-1]:.4f}")
    for lam in (0, 3, 30):
        texts.append("| {} | {:.2f} | {:.2f} |".format(lam, *reference.fit(X, y, lam, "CG")))
    for row in reference.one_vs_all(X, np.array([1, 0, 1, 2, 2]), 3, 3):
        texts.append("| {:.2f}, {:.2f} |".format(*row))
    assert [text for text in texts if text not in handout] == []


def test_the_held_out_penguins_are_like_the_rest():
    train, held_out = explore.load()
    for label in range(3):
        seen, unseen = (part.bills[part.species == label] for part in (train, held_out))
        assert (abs(unseen.mean(axis=0) - seen.mean(axis=0)) < seen.std(axis=0) / 2).all()


def test_the_experiment_draws_three_pictures(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert len(explore.main(reference)) == 3
    assert {path.stem for path in tmp_path.glob("*.png")} == {"losses", "learning_rates", "regions"}
    assert "lam = 1: held-out accuracy 92.6%" in capsys.readouterr().out


def test_the_experiment_names_what_is_unwritten_and_draws_the_rest(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    work = load(PUBLIC / "logistic_regression.py")
    work.sigmoid, work.cost = reference.sigmoid, reference.cost
    del work.one_vs_all
    assert len(explore.main(work)) == 1
    printed = capsys.readouterr().out
    assert printed.startswith("Not written yet: gradient, gradient_descent, predict, ")
    assert "Not drawn: write gradient_descent first." in printed
    assert "Not drawn: write one_vs_all first." in printed

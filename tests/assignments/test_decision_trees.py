"""The decision-tree reference against scikit-learn and the handout, and the experiment."""

import ast
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

ROOT = Path(__file__).parents[2]
PUBLIC = ROOT / "assignments/decision_trees"
HANDOUT = (PUBLIC / "README.md").read_text(encoding="utf-8")
trees = SimpleNamespace(**runpy.run_path(str(ROOT / "solutions/decision_trees/decision_trees.py")))

seeded = settings(max_examples=40)
seeds = st.integers(0, 2**32)


def handout_animals():
    """Ears, face and whiskers as 0/1 columns, then weight and label, from the handout's table."""
    starts = tuple(f"| {name} |" for name in "ABCDEFGHIJ")
    rows = [
        line.strip("| ").split(" | ") for line in HANDOUT.splitlines() if line.startswith(starts)
    ]
    looks, weight, cat = np.split(np.array(rows)[:, 1:], [3, 4], axis=1)
    return (
        looks == ["pointy", "round", "present"],
        weight[:, 0].astype(float),
        cat[:, 0].astype(int),
    )


def test_the_ten_animals_give_the_lectures_figures():
    looks, weight, cat = handout_animals()
    found = [
        *(trees.information_gain(cat, column) for column in looks.T),
        *(trees.information_gain(cat, weight <= cut) for cut in (8, 9, 10.6, 13)),
        *(trees.variance_reduction(weight, column) for column in looks.T),
    ]
    figures = "0.2781 0.0349 0.1245 0.2365 0.6100 0.6100 0.3958 9.1204 1.5040 6.5731"
    assert " ".join(f"{value:.4f}" for value in found) == figures
    assert all(figure in HANDOUT for figure in figures.split())
    assert trees.best_split(looks, cat) == 0
    assert round(trees.best_threshold(weight, cat), 6) in (9, 10.6)


def test_the_handouts_tree_is_the_one_that_grows():
    looks, _, cat = handout_animals()
    printed = ast.literal_eval(HANDOUT.split("```python")[1].split("```")[0])
    assert trees.build_tree(looks.astype(float), cat, 2, 2, 0) == printed


@seeded
@given(st.lists(st.tuples(st.integers(0, 1), st.booleans()), min_size=1, max_size=40))
def test_entropy_and_gain_match_scipy_and_scikit_learn(rows):
    y, left = map(np.array, zip(*rows, strict=True))
    assert trees.entropy(y) == pytest.approx(scipy.stats.entropy(np.bincount(y), base=2))
    assert trees.information_gain(y, left) == pytest.approx(mutual_info_score(y, left) / np.log(2))


def test_a_split_that_changes_no_proportion_gains_exactly_nothing():
    y = np.tile([1, 0, 0], 7)
    X = np.column_stack([np.arange(21) < size for size in range(0, 22, 3)]).astype(int)
    assert trees.best_split(X, y) is None


def test_prerequisites_take_lists_since_they_stand_in_for_a_students_own():
    assert trees.entropy([0, 1]) == 1
    assert trees.information_gain([0, 1], [1, 0]) == 1
    assert trees.best_split([[0, 0], [0, 1]], [0, 1]) == 1
    assert trees.best_threshold([1, 3], [0, 1]) == 2
    assert trees.variance_reduction([1, 5], [True, False]) == 4


def test_one_hot_matches_scikit_learn():
    categories = ["pointy", "floppy", "oval", "none"]
    values = np.random.default_rng(0).choice(categories[:3], 20)
    theirs = OneHotEncoder(categories=[categories]).fit_transform(values.astype(object)[:, None])
    assert np.array_equal(trees.one_hot(values, categories), theirs.toarray())


def stump_gain(model, X, y):
    """The best gain on these rows, as scikit-learn finds it."""
    fitted = model.set_params(max_depth=1).fit(X, y).tree_
    weighted = fitted.impurity * fitted.n_node_samples / len(y)
    return weighted[0] - weighted[1:].sum() if fitted.node_count > 1 else 0


@seeded
@given(seeds, st.booleans(), st.integers(0, 4), st.integers(0, 12), st.sampled_from([1e-6, 0.07]))
def test_each_node_is_as_good_as_scikit_learns(seed, regression, max_depth, min_samples, min_gain):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 6, (30, 3)).astype(float), rng.normal(size=30)
    if regression:
        build, gain, model = (
            trees.build_regression_tree,
            trees.variance_reduction,
            DecisionTreeRegressor(),
        )
    else:
        build, gain, model = (
            trees.build_tree,
            trees.information_gain,
            DecisionTreeClassifier(criterion="entropy"),
        )
        y = (y > 0).astype(int)

    def check(node, X, y, depth):
        best = stump_gain(model, X, y)
        assert ("value" in node) == (depth == max_depth or len(y) < min_samples or best <= min_gain)
        if "value" in node:
            value = node["value"]
            assert value == pytest.approx(y.mean()) if regression else np.mean(y == value) >= 0.5
            return
        left = X[:, node["feature"]] <= node["threshold"]
        assert gain(y, left) == pytest.approx(best)
        check(node["left"], X[left], y[left], depth + 1)
        check(node["right"], X[~left], y[~left], depth + 1)

    check(build(X, y, max_depth, min_samples, min_gain), X, y, 0)


@pytest.mark.parametrize("seed", range(5))
def test_predictions_on_new_rows_match_scikit_learn_where_ties_are_rare(seed):
    rng = np.random.default_rng(seed)
    X, new = rng.normal(size=(2, 150, 3))
    targets = np.sin(2 * X[:, 0]) + X[:, 1] + rng.normal(size=150)
    for build, model, y in [
        (trees.build_regression_tree, DecisionTreeRegressor(), targets),
        (trees.build_tree, DecisionTreeClassifier(criterion="entropy"), (targets > 0).astype(int)),
    ]:
        theirs = model.set_params(max_depth=3, min_samples_split=30, random_state=0).fit(X, y)
        assert trees.predict_tree(build(X, y, 3, 30, 0), new) == pytest.approx(theirs.predict(new))


@pytest.fixture
def explore(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return runpy.run_path(str(PUBLIC / "explore.py"))["main"]


def test_the_experiment_draws_three_pictures_and_learns(explore, tmp_path, capsys):
    assert len(explore(trees)) == 3
    assert {path.stem for path in tmp_path.glob("*.png")} == {"entropy", "tree", "regression"}
    printed = capsys.readouterr().out
    assert "Stopped" not in printed
    assert float(re.findall(r"held-out ([\d.]+)%", printed)[-1]) > 95


def test_the_experiment_names_what_is_not_written_and_draws_the_rest(explore, capsys):
    def information_gain(y, left):
        raise NotImplementedError

    work = SimpleNamespace(
        entropy=trees.entropy,
        information_gain=information_gain,
        best_split=lambda X, y: information_gain(y, X[:, 0] == 1),
        one_hot=lambda values, categories: None,
        best_threshold=trees.best_threshold,
        predict_tree=lambda tree, X: 1 / 0,
    )
    assert len(explore(work)) == 1
    printed = capsys.readouterr().out
    assert "Not written yet: information_gain, one_hot." in printed
    assert "Stopped by ZeroDivisionError" in printed

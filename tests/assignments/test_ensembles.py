"""The ensembles reference against xgboost, scikit-learn and the handout, and the experiment."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.stats
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import log_loss

ROOT = Path(__file__).parents[2]
PUBLIC = ROOT / "assignments/ensembles"
REFERENCE = ROOT / "solutions/ensembles/ensembles.py"
HANDOUT = (PUBLIC / "README.md").read_text(encoding="utf-8")
ensembles = SimpleNamespace(**runpy.run_path(str(REFERENCE)))
learners = SimpleNamespace(**runpy.run_path(str(PUBLIC / "learners.py")))

seeded = settings(max_examples=10)
seeds = st.integers(0, 2**32)


def problem(seed):
    """Noisy labels, and features with so few values that the learners try every cut."""
    rng = np.random.default_rng(seed)
    X = rng.integers(8, size=(300, 3)).astype(float)
    return X, (X @ [1, -0.7, 0.4] + rng.normal(0, 2, 300) > 2.5).astype(int)


def train_xgboost(X, y, rounds, objective=None, **parameters):
    fixed = {"objective": "binary:logistic", "base_score": 0.5, "min_child_weight": 0, "nthread": 1}
    data = xgboost.DMatrix(X, y, nthread=1)
    return xgboost.train(fixed | parameters, data, rounds, obj=objective), data


@seeded
@given(seeds, st.sampled_from([0, 1, 7.5]))
def test_leaves_and_gain_are_xgboosts(seed, lam):
    X, y = problem(seed)
    p = np.random.default_rng(seed).uniform(0.1, 0.9, len(y))
    g, h = p - y, p * (1 - p)
    booster, _ = train_xgboost(X, y, 1, lambda *_: (g, h), max_depth=1, eta=1, reg_lambda=lam)
    root = json.loads(booster.get_dump(with_stats=True, dump_format="json")[0])
    left = X[:, int(root["split"][1:])] < root["split_condition"]
    leaves = [ensembles.leaf_weight(g[side], h[side], lam) for side in (left, ~left)]
    assert leaves == pytest.approx([child["leaf"] for child in root["children"]], abs=1e-5)
    # The library leaves out the paper's half, so its gain and its gamma are twice ours.
    assert 2 * ensembles.split_gain(g, h, left, lam, 0) == pytest.approx(root["gain"], rel=1e-4)


@pytest.mark.parametrize(("depth", "lam", "gamma"), [(1, 0, 0), (2, 1, 0), (3, 4, 0.9)])
def test_boosted_margins_are_xgboosts(depth, lam, gamma):
    X, y = problem(depth)
    booster, data = train_xgboost(
        X, y, 8, max_depth=depth, eta=0.3, reg_lambda=lam, gamma=2 * gamma
    )
    learner = learners.gradient_learner(
        ensembles.leaf_weight, ensembles.split_gain, depth, lam, gamma
    )
    margins = 0.3 * sum(model(X) for model in ensembles.gradient_boosting(X, y, learner, 8, 0.3))
    assert margins == pytest.approx(booster.predict(data, output_margin=True), abs=1e-5)


@seeded
@given(seeds)
def test_adaboost_is_scikit_learns_when_given_the_same_stumps(seed):
    X, y = problem(seed)
    theirs = AdaBoostClassifier(n_estimators=8, random_state=0).fit(X, y)
    stumps = (stump.predict for stump in theirs.estimators_)
    models, alphas = ensembles.boosting(X, y, lambda *_: next(stumps), 8, np.random.default_rng(0))
    # For two classes, SAMME's weights are twice AdaBoost's alphas.
    assert 2 * alphas == pytest.approx(theirs.estimator_weights_)
    assert np.array_equal(ensembles.predict_boosted(models, alphas, X), theirs.predict(X))


@seeded
@given(seeds, st.integers(1, 9), st.integers(1, 6))
def test_the_vote_is_scipys_mode(seed, n_models, classes):
    votes = np.random.default_rng(seed).integers(classes, size=(n_models, 30))
    assert np.array_equal(ensembles.majority_vote(votes), scipy.stats.mode(votes).mode)


def test_the_tree_learner_asks_at_every_node_and_keeps_to_the_answer():
    X, y = problem(0)
    asked = []
    model = learners.tree_learner(2)(X, y, lambda: asked.append(1) or [0])
    assert len(asked) == 3
    assert np.array_equal(model(X), model(X * [1, 0, 0]))
    assert np.sum(model(X) == y) >= max(np.sum((X[:, 0] > cut) == y) for cut in range(8))


def test_a_deep_tree_learns_three_classes_by_heart():
    rng = np.random.default_rng(0)
    X, y = rng.random((40, 2)), rng.integers(3, size=40)
    assert np.array_equal(learners.tree_learner(40)(X, y)(X), y)


def test_the_handouts_adaboost_example():
    y, weights = np.array([1, 1, 0, 0, 1]), np.full(5, 0.2)
    scores = np.zeros(5)
    for number, rows in enumerate([[3], [0, 1], [2, 4]], start=1):
        missed = np.isin(np.arange(5), rows)
        cells = [", ".join(f"{round(value, 4):g}" for value in part) for part in (weights, rows)]
        error = weights[missed].sum()
        weights, alpha = ensembles.reweight(weights, missed)
        assert f"| {number} | {' | '.join(cells)} | {error:.4g} | {alpha:.4f} |" in HANDOUT
        assert f"{alpha:.4f}$ | {' | '.join(map(str, y ^ missed))} |" in HANDOUT
        scores += np.where(y ^ missed, alpha, -alpha)
    assert f"| score | {' | '.join(f'{score:.3f}' for score in scores)} |" in HANDOUT


def test_the_handouts_gradient_boosting_example():
    X, y = np.array([[7.2], [8.8], [15], [9.2], [8.4]]), np.array([1, 1, 0, 0, 1])
    slopes = []

    def learner(X, g, h):
        slopes.append((g, h))
        cat, dog = (ensembles.leaf_weight(g[y == k], h[y == k], 1) for k in (1, 0))
        return lambda X: np.where(X[:, 0] <= 9, cat, dog)

    leaves = ensembles.gradient_boosting(X, y, learner, 2, 0.5)[0](X)
    first, (g, h) = slopes
    for animal, i in (("cat", 0), ("dog", 2)):
        cells = " | ".join(f"{value:.4f}" for value in (leaves[i] / 2, g[i] + y[i], g[i], h[i]))
        assert f"| a {animal}, round 2 | {cells} |" in HANDOUT
    gains = [ensembles.split_gain(*first, y == 1, 1, gamma) for gamma in (0, 1)]
    for value in (*leaves, *gains, log_loss(y, g + y)):
        assert f"{value:.4f}" in HANDOUT


def explore(folder, source):
    """Run the experiment as a student would. Gives what it printed, and the pictures' names."""
    for name in ("explore.py", "learners.py", "penguins.csv"):
        shutil.copy(PUBLIC / name, folder)
    (folder / "ensembles.py").write_text(source, encoding="utf-8")
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run(
        [sys.executable, "explore.py"], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout, {picture.name for picture in folder.glob("*.png")}


def test_the_experiment_shows_ensembles_beating_their_members(tmp_path):
    printed, pictures = explore(tmp_path, REFERENCE.read_text(encoding="utf-8"))
    assert pictures == set(re.findall(r"`(\w+\.png)`", HANDOUT))
    assert "Skipped" not in printed
    scores = re.findall(r"([\d.]+)% held-out accuracy alone, ([\d.]+)%", printed)
    assert len(scores) == 4
    assert all(float(together) > max(float(alone), 85) for alone, together in scores)


def test_the_experiment_names_what_is_missing_and_draws_the_rest(tmp_path):
    source = (PUBLIC / "ensembles.py").read_text(encoding="utf-8")
    source += (
        "\ndef bagging(X, y, learner, n_models, rng):\n    return [learner(X, y)] * n_models\n"
    )
    printed, pictures = explore(tmp_path, source)
    assert pictures == {"trees_and_forest.png"}
    missing = set(re.findall(r"`(\w+)` is not written yet", printed))
    assert missing == {"random_forest", "predict_ensemble", "boosting", "gradient_boosting"}


def test_seeds_from_a_small_range_are_not_taken_for_one_sample(judge):
    source = REFERENCE.read_text(encoding="utf-8") + (
        "\ndef bagging(X, y, learner, n_models, rng):\n"
        "    seeds = rng.integers(1000, size=n_models)\n"
        "    seeds[-1] = seeds[0]  # as bad luck would have it\n"
        "    own = map(np.random.default_rng, seeds)\n"
        "    return [learner(*bootstrap_sample(X, y, each)) for each in own]\n"
    )
    assert judge("ensembles", source, only=("bagging",)).exercises[0].first_failure is None

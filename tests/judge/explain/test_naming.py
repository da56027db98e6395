"""Names for two mistakes at once, for inline ones and for swapped parameters, in real grading."""

import json

import pytest

from autograder.authoring.release.assembly import release
from autograder.base.errors import GraderError
from autograder.judge.explain.diagnosis import KnownMistake
from autograder.judge.explain.naming import MistakeBook
from autograder.judge.explain.topics import pairs_in
from autograder.student.folder import FACTS
from autograder.workers.job import WorkerSetup
from autograder.workers.worker import Worker
from tests.conftest import REPOSITORY

COST = """
def cost(theta, X, y):
    total = 0
    for row, label in zip(X, y):
        h = sigmoid(row @ theta)
        total -= label * np.log(h) + (1 - label) * np.log(1 - h)
    return total / len(y)
"""
DESCENT = """
def gradient_descent(theta, X, y, alpha, steps):
    costs = []
    for _ in range(steps):
        gradient = X.T @ (sigmoid(X @ theta) - y) / len(y)
        theta = theta - alpha * gradient
        costs.append(cost(theta, X, y))
    return theta, costs
"""
ENTROPY = """
def entropy(y):
    if len(set(y)) < 2:
        return 0
    p = sum(y) / len(y)
    return -p * np.log2(p) - (1 - p) * np.log2(1 - p)
"""
SPLIT = """
def information_gain(y, left):
    sides = [side for side in (y[left], y[~left]) if len(side)]
    return entropy(y) - sum(len(side) / len(y) * entropy(side) for side in sides)

def best_split(X, y):
    gains = [information_gain(y, column == 1) for column in X.T]
    return np.argmax(gains) if max(gains) > 0 else None
"""
SUMMED, LOGISTIC, TREES = (" / len(y)", ""), "logistic_regression", "decision_trees"
CASES = {
    "sum-instead-of-mean wrong-log-base": (LOGISTIC, COST, SUMMED, ("log(", "log2(")),
    "gradient-not-averaged": (LOGISTIC, DESCENT, SUMMED),
    "ascent gradient-not-averaged": (LOGISTIC, DESCENT, SUMMED, ("theta - ", "theta + ")),
    "changes-callers-theta step-short": (
        LOGISTIC,
        DESCENT,
        ("theta = theta -", "theta -="),
        ("(steps)", "(1, steps)"),
    ),
    "swapped-parameters": (LOGISTIC, DESCENT, ("cost(theta, X, y)", "cost(X, y, theta)")),
    "": (LOGISTIC, COST, ("len(y)", "(len(y) - 1)")),
    "empty-node-not-handled natural-log": (TREES, ENTROPY, ("< 2", "== 1"), ("log2", "log")),
    "counts-start-from-1": (TREES, ENTROPY, ("sum(y)", "sum(y, 1)"), ("< 2", "< 1")),
    "integer-mask": (TREES, SPLIT, (" == 1", "")),
}


@pytest.mark.parametrize("ids", CASES)
def test_every_true_name_is_given_and_no_other(judge, ids):
    name, code, *slips = CASES[ids]
    for old, new in slips:
        code = code.replace(old, new)
    exercise = code.rpartition("def ")[2].partition("(")[0]
    reference = (REPOSITORY / "solutions" / name / f"{name}.py").read_text(encoding="utf-8")
    (result,) = judge(name, reference + code, only=(exercise,)).exercises
    assert result.score < result.max_score
    assert sorted(result.mistakes) == ids.split()


def test_a_reordered_signature_is_named_with_the_right_order(judge):
    source = "def sigmoid(z): pass\n" + COST.replace("theta, X, y", "X, y, theta")
    (result,) = judge(LOGISTIC, source.replace("sigmoid(row", "(row"), only=("cost",)).exercises
    assert result.mistakes == ["swapped-parameters"]
    assert "`cost(theta, X, y)`" in result.diagnosis.nudge


def test_a_mistake_is_named_though_later_checks_never_ran(judge):
    loops = (
        ENTROPY.replace("log2", "log").replace("if len", "while len").replace("return 0", "pass")
    )
    (result,) = judge(TREES, "import numpy as np" + loops, only=("entropy",), seconds=0.2).exercises
    assert result.mistakes == ["natural-log"]


OWN_CATALOGUE = """
from autograder.checks.catalogue import mistake, spelling

@spelling("variance")
def right(x):
    return sum(abs(value - mean(x)) ** 2 for value in x) / len(x)

@mistake("variance", nudge="Which power?")
def cubed(x):
    "It cubes."
    return sum(abs(value - mean(x)) ** 3 for value in x) / len(x)

@mistake("variance", nudge="From where?")
def about_zero(x):
    "It measures from 0."
    return sum(abs(value) ** 2 for value in x) / len(x)
"""


def test_an_authors_own_entries_are_merged_and_a_release_holds_only_outputs(course):
    files = course.files("stats")
    files.mistakes.write_text(OWN_CATALOGUE)
    files.public_suite.write_text(
        files.public_suite.read_text()
        + '\n@pytest.mark.exercise("variance")\ndef test_more(student):\n    """More."""\n'
        "    expect.close(student.variance(np.array([0.3, 1.1])), 0.16)\n"
    )
    facts = (release(course, "stats") / FACTS).read_text()
    book = MistakeBook.of([], (KnownMistake(**each) for each in json.loads(facts)["known"]))
    assert [(m.id, m.beside) for m in book.topics[pairs_in("variance")]] == [
        ("cubed", "about-zero")
    ]
    assert "abs(" not in facts


def test_a_spelling_that_is_wrong_is_refused(course):
    course.files("stats").mistakes.write_text(OWN_CATALOGUE.replace("** 2", "** 4", 1))
    with (
        Worker(WorkerSetup.of(course, "stats", confined=True)) as worker,
        pytest.raises(GraderError, match=r"`right` in mistakes\.py is marked as a right spelling"),
    ):
        worker.learn([])

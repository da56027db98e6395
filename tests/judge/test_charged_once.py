"""One slip costs the exercise it is in, and no other."""

import ast
from pathlib import Path

import pytest

from autograder.course.directory import Course

COURSE = Course.open(Path(__file__).parents[2])
NAME = "logistic_regression"
REFERENCE = COURSE.files(NAME).reference.read_text()
EXERCISES = [
    (name, exercise)
    for name in COURSE.assignment_names()
    for exercise in COURSE.assignment(name).exercises
]
FLIPPED = "def sigmoid(z):\n    return 1 / (1 + np.exp(z))\n"


def instead(definitions, name=NAME):
    """The reference, with these definitions in place of its own."""
    replaced = {getattr(node, "name", None) for node in ast.parse(definitions).body} - {None}
    nodes = ast.parse(COURSE.files(name).reference.read_text()).body
    kept = [node for node in nodes if getattr(node, "name", None) not in replaced]
    return "\n".join([*map(ast.unparse, kept), definitions])


def lost(judgement):
    assert judgement.fault is None
    return {e.name: e.verdict for e in judgement.exercises if e.score < e.max_score}


def result(judgement, name):
    return next(exercise for exercise in judgement.exercises if exercise.name == name)


@pytest.mark.parametrize(("name", "exercise"), EXERCISES)
def test_any_one_exercise_left_unwritten_or_wrong_costs_only_itself(judge_quickly, name, exercise):
    for body, verdict in (("pass", "not_attempted"), ("return 'wrong'", "wrong")):
        source = instead(f"def {exercise}(*args, **kwargs):\n    {body}\n", name)
        assert lost(judge_quickly(name, source)) == {exercise: verdict}


def test_callers_at_any_depth_say_what_stood_in_and_are_not_blamed(judge_quickly):
    judgement = judge_quickly(NAME, instead(FLIPPED))
    assert lost(judgement) == {"sigmoid": "wrong"}
    assert result(judgement, "one_vs_all").relied_on == ["sigmoid"]
    assert result(judgement, "stable_cost").relied_on == []
    assert [e.name for e in judgement.exercises if e.diagnosis or e.first_failure] == ["sigmoid"]


def test_an_endless_loop_is_run_once(judge_quickly):
    judgement = judge_quickly(NAME, instead("def sigmoid(z):\n    while True: pass\n"), seconds=1)
    assert lost(judgement) == {"sigmoid": "timeout"}
    checks = [check for exercise in judgement.exercises for check in exercise.checks]
    assert sum(check.ran and check.verdict == "timeout" for check in checks) == 1


def test_changing_an_argument_is_charged_where_it_happens(judge_quickly):
    slip = """
def gradient(theta, X, y):
    slope = X.T @ (sigmoid(X @ theta) - y) / len(y)
    theta[:] = slope
    return slope
"""
    judgement = judge_quickly(NAME, instead(slip))
    assert lost(judgement) == {"gradient": "wrong"}
    assert "`theta`" in result(judgement, "gradient").first_failure.reason


def test_aliases_defaults_tables_and_keywords_get_the_stand_in(judge_quickly):
    source = instead("""
def sigmoid(score):
    return 1 / (1 + np.exp(score))
squash = sigmoid
HALF = sigmoid(1.0) - 0.2310585786300049
def cost(theta, X, y, link=sigmoid):
    h = link(X @ theta)
    return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))
def gradient(theta, X, y):
    return X.T @ (squash(X @ theta) - y) / len(y)
def predict(theta, X):
    return 1 / (1 + np.exp(-X @ theta)) > HALF
def predict_one_vs_all(thetas, X):
    return sigmoid(score=X @ thetas.T).argmax(axis=1)
""")
    assert lost(judge_quickly(NAME, source)) == {"sigmoid": "wrong"}


def test_two_slips_cost_two_exercises(judge_quickly):
    source = instead(
        f"{FLIPPED}def gradient(theta, X, y):\n    return X.T @ (sigmoid(X @ theta) - y)"
    )
    judgement = judge_quickly(NAME, source)
    assert lost(judgement) == {"sigmoid": "wrong", "gradient": "wrong"}
    assert result(judgement, "gradient").diagnosis.mistake


def test_slips_that_cancel_in_one_caller_and_not_in_another_cost_one(judge_quickly):
    cancelling = """
def cost(theta, X, y):
    h = sigmoid(-X @ theta)
    return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))
"""
    judgement = judge_quickly(NAME, instead(FLIPPED + cancelling))
    assert lost(judgement) == {"sigmoid": "wrong"}
    assert result(judgement, "cost").relied_on == []


def test_a_function_that_is_the_callers_answer_never_stands_in(judge_quickly):
    source = instead("""
def cost(theta, X, y):
    return np.sum(np.logaddexp(0, X @ theta) - y * (X @ theta))
def stable_cost(theta, X, y):
    return cost(theta, X, y)
""")
    judgement = judge_quickly(NAME, source)
    assert lost(judgement) == {"cost": "wrong", "stable_cost": "wrong"}
    caller = result(judgement, "stable_cost")
    assert ("`cost`" in caller.shared_cause, caller.diagnosis) == (True, None)


def test_a_slip_in_a_helper_is_charged_to_each_user_and_named(judge_quickly):
    source = instead("""
def scores(theta, X):
    return X[:, 1:] @ theta[1:]
def predict(theta, X):
    return scores(theta, X) > 0
def gradient(theta, X, y):
    return X.T @ (sigmoid(scores(theta, X)) - y) / len(y)
""")
    judgement = judge_quickly(NAME, source)
    assert lost(judgement) == {"predict": "wrong", "gradient": "wrong"}
    assert "`scores`" in result(judgement, "predict").shared_cause


def test_a_loop_in_a_helper_does_not_cost_the_exercises_that_avoid_it(judge_quickly):
    source = instead("""
def scores(theta, X):
    while True: pass
def predict(theta, X):
    return scores(theta, X) > 0
def stable_cost(theta, X, y):
    return scores(theta, X)
""")
    assert lost(judge_quickly(NAME, source, seconds=1)) == {
        "predict": "timeout",
        "stable_cost": "timeout",
    }


def test_a_stand_in_cannot_be_made_to_work_for_ever(judge_quickly):
    source = "def variance(x):\n    while True: mean(x)\n"
    assert lost(judge_quickly("stats", source)) == {"mean": "not_attempted", "variance": "timeout"}


def test_a_prerequisite_that_prints_a_flood_costs_its_callers_nothing(judge_quickly):
    source = """
def mean(x):
    for line in range(100_000): print(f"{line:100}")
    return sum(x) / len(x)
def variance(x):
    return sum(sum((v - mean(x)) ** 2 for v in x) for _ in range(10)) / 10 / len(x)
"""
    assert lost(judge_quickly("stats", source)) == {}

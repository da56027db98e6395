"""Changing an argument costs its own part, and the page says why that part was lost."""

import html
import re
from pathlib import Path

import pytest

from autograder.course.directory import Course
from autograder.model.grade import Grade, Person, Status
from autograder.pages.feedback import feedback_page

COURSE = Course.open(Path(__file__).parents[2])

DESCENT = """
def gradient_descent(theta, X, y, alpha, steps):
    costs = []
    for _ in range(steps):
        {}
        costs.append(cost(theta, X, y))
    return theta, costs
"""
COST = """
def regularized_cost(theta, X, y, lam):
    plain, weights = cost(theta, X, y), theta[1:]
    {}
    return plain + lam * weights.sum() / (2 * len(y))
"""
GRADIENT = """
def regularized_gradient(theta, X, y, lam):
    plain = gradient(theta, X, y)
    {}
    return plain + np.r_[0, theta[1:]]
"""
REWEIGHT = """
def reweight(weights, missed):
    error = max(weights[missed].sum(), 1e-10)
    alpha = np.log(1 / error - 1) / 2
    {}
    return weights / weights.sum(), alpha
"""
LOGISTIC = "logistic_regression"
IN_PLACE = "theta -= alpha * gradient(theta, X, y)"
UPHILL = "theta = theta + alpha * gradient(theta, X, y)"
NOT_TO_BLAME = "No check saw your code change an argument"
TO_BLAME = "Your code changes an argument"


def graded(judge_quickly, name, definition):
    exercise = re.search(r"def (\w+)", definition)[1]
    reference = COURSE.files(name).reference.read_text()
    source = reference.replace(f"def {exercise}(", "def unused(") + definition
    return judge_quickly(name, source, only=(exercise,))


@pytest.mark.parametrize(
    ("name", "definition", "score"),
    [
        (LOGISTIC, DESCENT.format(IN_PLACE), 10),
        (LOGISTIC, DESCENT.format("theta[:] = theta - alpha * gradient(theta, X, y)"), 10),
        (LOGISTIC, COST.format("weights **= 2"), 6),
        (LOGISTIC, GRADIENT.format("theta *= lam / len(y)"), 6),
        ("ensembles", REWEIGHT.format("weights[missed] *= np.exp(2 * alpha)"), 8),
    ],
    ids=["-=", "[:]", "a view", "*=", "a mask"],
)
def test_a_right_result_from_a_changed_argument_loses_two_points(
    judge_quickly, name, definition, score
):
    [result] = graded(judge_quickly, name, definition).exercises
    assert (result.score, result.max_score) == (score, score + 2)
    assert re.search("overwritten|changes an argument", result.diagnosis.says)


@pytest.mark.parametrize(
    ("step", "says"),
    [
        (UPHILL, f"0 / 2 {NOT_TO_BLAME}. These points count only when the result is right too"),
        ("raise ValueError", "so they come with “the descent”."),
        (IN_PLACE, f"10 / 10 ✗leaves its arguments alone 0 / 2 {TO_BLAME}"),
        (IN_PLACE.replace("-=", "+="), f"0 / 10 ✗leaves its arguments alone 0 / 2 {TO_BLAME}"),
    ],
    ids=["wrong", "raises", "changes", "wrong and changes"],
)
def test_the_page_says_why_the_part_was_lost(judge_quickly, step, says):
    judgement = graded(judge_quickly, LOGISTIC, DESCENT.format(step))
    assignment = COURSE.assignment(LOGISTIC)
    standing = Grade(assignment, Person("ada"), Status.GRADED, judgement=judgement)
    text = " ".join(html.unescape(re.sub("<[^>]*>", "", feedback_page(standing, ""))).split())
    assert says in text
    assert (NOT_TO_BLAME in text) != ("✗leaves its arguments alone" in text)

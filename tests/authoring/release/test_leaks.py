import html
import json
import textwrap

import pytest

from autograder.authoring.release.leaks import find_leaks
from autograder.authoring.scaffold import new_assignment

ANSWER = "return mean((x - mean(x)) ** 2)"


def leaks(course, text, path="notes.txt"):
    return [leak.what for leak in find_leaks(course, "stats", {path: text.encode()})]


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f"\t\t# {ANSWER}\r\n",
        "return mean(\n    (x-mean(x))**2,  # squared\n)",
        "Try `mean((x - mean(x)) ** 2)`.",
        "<b>return</b> <i>mean</i>" + html.escape("((x - mean(x)) ** 2)"),
    ],
)
def test_a_solution_in_any_layout(course, text):
    assert leaks(course, text) == ["solution text"]


def test_a_solution_in_a_notebook(course):
    cell = {"source": ["return mean(\n", "\t(x - mean(x)) ** 2)\n"]}
    assert leaks(course, json.dumps({"cells": [cell]}), "a.ipynb") == ["solution text"]


def test_another_assignments_solution_even_beside_a_broken_one(course):
    new_assignment(course, "lists")
    new_assignment(course, "broken")
    course.files("broken").reference.write_text("def (")
    [leak] = find_leaks(course, "stats", {"a.py": b"c = [value - middle for value in values]"})
    assert str(leak).startswith("a.py holds solution text (solutions/lists/lists.py, line 15)")


def test_hidden_checks_mistakes_and_the_seed(course):
    files = course.files("stats")
    hidden = files.hidden_suite.read_text()
    assert leaks(course, textwrap.indent(hidden, "  ")) == ["a hidden check"]
    assert leaks(course, "\n".join(hidden.splitlines()[-2:])) == ["a hidden check"]
    assert leaks(course, files.mistakes.read_text()) == ["a mistake's code"]
    assert leaks(course, files.alternatives.read_text()) == ["solution text"]
    assert leaks(course, "seed=tiny-course-seed") == ["the course's secret seed"]


def test_a_hidden_check_pasted_into_the_public_suite(course):
    files = course.files("stats")
    text = files.public_suite.read_text() + files.hidden_suite.read_text()
    files.public_suite.write_text(text)
    assert leaks(course, text, "test_public.py") == ["a hidden check"]


def test_trivial_and_given_code_is_no_leak(course):
    files = course.files("stats")
    given = "x = np.asarray(x, dtype=float) + 0"
    text = files.reference.read_text().replace("    ### BEGIN", f"    {given}\n    ### BEGIN", 1)
    trivial = "start = np.zeros(x.shape[0])"
    files.reference.write_text(text.replace(ANSWER, f"{given}\n    {trivial}\n    {ANSWER}"))
    innocent = f"{given}\n{trivial}\nreturn np.sum(x)\nlen(x)\nimport numpy as np\n"
    assert leaks(course, innocent + files.public_suite.read_text()) == []


def test_a_module_that_the_hidden_suite_imports(course):
    files = course.files("stats")
    helper = "def spread(x):\n    return sum((a - b) ** 2 for a in x for b in x) / len(x) ** 2\n"
    (files.private / "formulas.py").write_text(helper)
    (files.private / "judging.py").write_text("from formulas import spread\n")
    assert leaks(course, helper) == []
    files.hidden_suite.write_text("import judging\n" + files.hidden_suite.read_text())
    assert leaks(course, helper) == ["a hidden check"]

"""The marked line and the values beside the student's code, through a real confined worker."""

import dataclasses
import re
import textwrap

import pytest

from autograder.model.judgement import Verdict
from autograder.model.work import SourceFile, Work
from autograder.student.text import explain

IMPORT = "import numpy as np\n"
MEAN = "def mean(x):\n    return sum(x) / len(x)\n"
LONG_MEAN = """
def mean(x):
    count = len(x)
    total = 0
    for i in range(count):
        total += x[i]
    return total / count
"""


def marked(source):
    """Give the number of the line that ends in `# here`."""
    (line,) = [n for n, text in enumerate(source.split("\n"), 1) if text.endswith("# here")]
    return line


def result_of(judge, source, name="mean", assignment="stats", only=()):
    judgement = judge(assignment, source, only=only)
    return next(result for result in judgement.exercises if result.name == name)


def values_of(result):
    listed = (line for listing in result.walkthrough.listings for line in listing.lines)
    return {line.code.strip(): line.values for line in listed}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("range(count):", "range(1, count):  # here"),
        ("total += x[i]", "total = x[i]  # here"),
        ("total += x[i]", "total += i  # here"),
        ("    return total / count", "        return total / count  # here"),
        ("return total / count", "print(total / count)  # here"),
        ("return total / count", "return total  # here"),
        ("range(count):", "range(count + 1):  # here"),  # though the next line is what raises
        ("total += x[i]", "total += é[i]  # here"),
    ],
)
def test_one_slip_is_marked_on_its_line(judge, old, new):
    source = LONG_MEAN.replace(old, new)
    result = result_of(judge, source)
    assert (result.where.file, result.where.cell) == ("stats.py", None)
    assert result.where.line == marked(source)
    listed = result.walkthrough.listings[0].lines
    assert [line.number for line in listed if line.marked] == [marked(source)]


def test_values_are_those_of_the_unedited_code_and_nothing_of_the_mend_is_kept(judge):
    source = IMPORT + textwrap.dedent("""
        def spread(x):
            return (x + mean(x)) ** 2  # here
        def variance(x):
            '''Not listed.'''
            squares = spread(x)
            return np.sum(squares) / len(x)
        """)
    result = result_of(judge, source + MEAN, "variance")
    assert result.where.line == marked(source)
    assert values_of(result) == {
        "def variance(x):": ["x = [1.0, 5.0]  shape (2,)"],
        "squares = spread(x)": ["squares = [16.0, 64.0]  shape (2,)"],
        "return np.sum(squares) / len(x)": ["returns 40.0"],
        "def spread(x):": ["x = [1.0, 5.0]  shape (2,)"],
        "return (x + mean(x)) ** 2  # here": ["returns [16.0, 64.0]  shape (2,)"],
    }
    assert not re.search(r"x\)? - \(?mean", repr(dataclasses.asdict(result)))


def test_a_wrong_constant_is_marked_and_not_the_line_that_reads_it(judge):
    source = "POWER = 3  # here\ndef variance(x):\n    return mean(abs(x - mean(x)) ** POWER)\n"
    assert result_of(judge, source + MEAN, "variance").where.line == marked(source)


def test_code_that_passes_once_it_has_run_a_while_gets_no_line(judge):
    source = "calls = []\ndef mean(x):\n    calls.append(1)\n    n = len(x)\n"
    source += "    return sum(x) / n * (len(calls) > 4)\n"
    assert result_of(judge, source).where is None


def test_two_lines_that_are_as_likely_leave_both_unmarked(judge):
    source = "def mean(x):\n    a = -sum(x)\n    b = -len(x)\n    c = -a\n    return c / b\n"
    result = result_of(judge, source)
    assert result.where is None
    assert values_of(result)["c = -a"] == ["c = 4.0"]


def test_a_formula_is_borrowed_only_where_it_keeps_the_earlier_lines_in_use(judge):
    source = "def mean(x):\n    middle = sorted(x)[len(x) // 2] ** 3 % 7\n    return 1 * middle\n"
    assert result_of(judge, IMPORT + source).where.line == 3


def test_a_fault_that_only_hidden_checks_see_gets_no_line_and_no_values(judge):
    result = result_of(judge, "def mean(x):\n    return sum(x[:3]) / len(x[:3])\n")
    assert (result.verdict, result.where, result.walkthrough) == (Verdict.WRONG, None, None)


def test_a_hidden_error_inside_a_working_function_is_put_down_to_its_caller(judge):
    source = MEAN + "def variance(x):\n    return x.var() if len(x) < 4 else mean(None)\n"
    result = result_of(judge, source, "variance")
    assert result.where is None
    assert "`mean`, which passes its own checks" in result.shared_cause


def test_an_endless_loop_is_marked_and_not_the_working_function_that_it_calls(judge):
    source = MEAN + textwrap.dedent("""
        def variance(x):
            i, total = 0, 0
            while i < len(x):  # here
                total += (x[i] - mean(x)) ** 2
                print("at", i)
            return total / len(x)
        """)
    result = result_of(judge, source, "variance")
    assert (result.verdict, result.where.line) == (Verdict.TIMEOUT, marked(source))
    assert result.first_failure.place.label == result.where.label
    assert result.first_failure.printed.startswith("at 0\nat 0\n")


def test_endless_recursion_shows_the_students_own_calls(judge):
    source = MEAN + textwrap.dedent("""
        def squares(x, middle):
            mean(x)
            return abs(middle) + squares(x, middle)  # here
        def variance(x):
            return squares(x, mean(x)) / len(x)
        """)
    result = result_of(judge, source, "variance")
    assert result.where.line == marked(source)
    assert [place.code.split()[1] for place in result.walkthrough.chain[:2]] == [
        "squares(x,",
        "abs(middle)",
    ]


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("ONE = 1)  # here\ndef mean(x):\n    return ONE * sum(x) / len(x)", "no `ONE`"),
        ("ONE = 1 / 0  # here\ndef mean(x):\n    return ONE * sum(x) / len(x)", "ZeroDivision"),
        ("def Mean(x):  # here\n    return sum(x) / len(x)", "`Mean`"),
        ("def maen(x):  # here\n    return sum(x) / len(x)", "`maen`"),
        ("x = [3]\ndef mean(v):  # here\n    return sum(x) / len(x)", "global variable `x`"),
        ("def mean(x, n):  # here\n    return sum(x) / n", "parameters"),
    ],
)
def test_a_cause_outside_the_body_is_named(judge, source, says):
    where = result_of(judge, source).where
    assert where.line == marked(source)
    assert says in where.says


def test_a_helper_with_a_like_name_is_no_near_miss(judge):
    source = "def means(x):\n    return sum(x) / len(x)\ndef variance(x):\n    return means(x)\n"
    assert result_of(judge, source).where is None


def test_a_syntax_error_keeps_its_indentation_and_needs_no_example(judge):
    result = result_of(judge, LONG_MEAN.replace("        total +=", "    total +="))
    text = explain(result)
    assert "     5      for i in range(count):\n>>   6      total += x[i]" in text
    assert "The mean of a few numbers" not in text


def test_a_line_in_a_notebook_or_a_helper_is_given_as_the_student_finds_it(judge):
    helper = SourceFile("tools.py", "tools", "def add(x):\n    return sum(x[1:])\n")
    cells = "from tools import add\ndef mean(x):\n    return add(x) / len(x)\n"
    cells += "def variance(x):\n    centred = x + mean(x)\n    return mean(centred ** 2)\n"
    work = Work(SourceFile("hw.ipynb", "stats", cells, ((1, 1), (2, 3), (4, 7))), (helper,))
    mean, variance = judge("stats", work).exercises
    assert mean.where.label == "tools.py, line 2"
    assert (variance.where.file, variance.where.cell, variance.where.line) == ("hw.ipynb", 7, 2)
    assert work.main.line_at(7, 2) == 5


def test_code_that_defeats_the_tracing_keeps_its_grade(judge):
    source = (
        "import os, sys\ndef mean(x):\n    if sys.gettrace():\n        os._exit(0)\n    return 0\n"
    )
    judgement = judge("stats", source + "def variance(x):\n    return x.var()\n")
    assert (judgement.fault, judgement.score) == (None, 6)
    assert judgement.exercises[0].first_failure.example.actual == "0"


def test_a_long_example_is_cut_to_the_rows_that_show_the_fault(judge):
    source = IMPORT + "def predict(theta, X):\n    z = X @ theta\n    return (z > 0.1) * 1\n"
    result = result_of(judge, source, "predict", "logistic_regression", only=("predict",))
    example = result.first_failure.example
    assert (example.expected, example.actual) == ("[1, 1]", "[0, 0]")
    assert values_of(result)["z = X @ theta"] == ["z = [0.01, 0.03]  shape (2,)"]


def test_a_result_of_the_wrong_shape_is_shown_with_what_was_expected(judge):
    source = "def gradient(theta, X, y):\n    return y\n"
    result = result_of(judge, source, "gradient", "logistic_regression", only=("gradient",))
    assert "Expected: shape (2,)\nGot:      [0, 1, 0, 1, 1]" in explain(result)

"""Leaving out the statements that nothing depends on changes no result."""

import contextlib
import marshal
import math
import random

from autograder.judge.loading import names_in_use, statements_to_run
from autograder.model.assignment import Assignment, Exercise
from autograder.model.work import Work
from autograder.source.program import CompiledWork
from tests.sandbox.boundary import oracle

ASSIGNMENT = Assignment("shop", "Shop", {"answer": Exercise("answer", "answer", 1)})
GIVEN = """
import functools, math, random
RATE, TABLE, LOG = 2, {}, []
def remember(x, seen=[]): seen.append(x); return len(seen)
@functools.cache
def cached(): return RATE
def raise_rate():
    global RATE
    RATE += 1
def fill(table): table[len(table)] = 1
def note(): LOG.append(1)
class Counter:
    count = 0
    def __init__(self): type(self).count += 1
class Plain:
    size = 1
def grow(): Plain.size += 1
def train(steps): return [math.sqrt(step) for step in range(steps)]
def draw(): return random.random()
def reseed(): random.seed(7)
def by_name(name): globals()[name] = 9
"""
ANSWERS = ["RATE", "len(TABLE)", "len(LOG)", "remember(0)", "cached()", "Counter.count"]
ANSWERS += ["Plain.size", "history", "drawn", "alias", "math.tau", "len(train(3))"]
SCRATCH = [
    "remember(1)",
    "cached()",
    "raise_rate()",
    "fill(TABLE)",
    "note()",
    "Counter()",
    "grow()",
]
SCRATCH += [
    "alias = TABLE",
    "fill(alias)",
    "history = train(5)",
    "history.append(draw())",
    "draw()",
]
SCRATCH += ["drawn = draw()", "reseed()", "by_name('RATE')", "math.tau = len(train(2))", "train(9)"]
SCRATCH += ["for RATE in train(3): pass", "box = [LOG]", "for part in box: part.append(train(1))"]
SCRATCH += ["del history", "RATE = len(history)", "step = note", "for _ in 'ab': step()"]


def to_run(text):
    program = CompiledWork(Work.of("shop", text), ASSIGNMENT.exercises)
    return program, statements_to_run(program, ASSIGNMENT, (), ())


def answer_after(statements):
    scope, tau = {"__name__": "shop"}, math.tau
    random.seed(0)
    try:
        for statement in statements:
            with contextlib.suppress(NameError):
                exec(marshal.loads(statement.code), scope)
        return scope["answer"]()
    except NameError as error:
        return str(error)
    finally:
        math.tau = tau


def test_an_answer_is_the_same_as_after_a_full_run():
    draws, left_out = random.Random(0), 0
    for _ in range(200):
        answer = f"def answer(): return {', '.join(draws.sample(ANSWERS, 2))}"
        text = "\n".join([GIVEN, answer, *draws.choices(SCRATCH, k=10)])
        program, chosen = to_run(text)
        left_out += len(program.statements) - len(chosen)
        assert answer_after(chosen) == answer_after(program.statements), text
    assert left_out > 200


def test_a_training_run_and_its_plot_are_left_out():
    work = "import numpy as np\ndef answer(X): return X.mean() + np.pi\n"
    scratch = (
        "import matplotlib.pyplot as plt\nplt.rcParams['font.size'] = 9\nnp.random.seed(0)\n"
        "X = np.random.rand(9)\nmean = X.mean()\nhistory = []\n"
        "for step in range(9999): history.append(answer(X))\n"
        "plt.plot(history)\nprint(history[-1])\n"
    )
    program, chosen = to_run(work + scratch)

    assert [statement.line for statement in chosen] == [1, 2, 5, 6, 7, 8]
    assert "matplotlib.pyplot" not in names_in_use(program, ASSIGNMENT, chosen)


HIDDEN = """
import pytest

@pytest.mark.exercise("echo")
def test_named(student):
    assert student.table == [1]

@pytest.mark.exercise("echo")
def test_computed(student):
    assert getattr(student, "other" + "s") == [2]
"""


def test_a_check_gets_any_variable_that_it_asks_for(tmp_path):
    source = "def echo(x): return [x]\ntable = echo(1)\nothers = []\nothers += echo(2)\n"
    with oracle.grading(oracle.write_course(tmp_path, source, HIDDEN)) as judge:
        assert judge(source).score == 1
        assert judge(source.replace("echo(2)", "echo(3)")).score == 0

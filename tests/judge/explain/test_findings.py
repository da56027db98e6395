"""General findings, on an assignment with no catalogue of mistakes; and objects as handles."""

import pytest

from autograder.course.directory import Course
from autograder.model.work import Work
from autograder.workers.job import Job, WorkerSetup
from autograder.workers.worker import Worker

MANIFEST = """
title = "Shapes"
exercises.scaled = { points = 1 }
exercises.table = { points = 1 }
exercises.total = { points = 1 }
exercises.order = { points = 1, changes_arguments = true }
exercises.Stack = { points = 1 }
exercises.backwards = { points = 1, needs = ["Stack"] }
"""
REFERENCE = """
import numpy as np
def scaled(x): return x * x / len(x)
def table(x): return np.outer(x, [1, 2, 3])
def total(x): return x.sum()
def order(items): items.sort()
class Empty(IndexError): pass
class Stack:
    def __init__(self): self.items = []
    def __len__(self): return len(self.items)
    def push(self, item): self.items.append(item)
    def pop(self):
        if not self.items: raise Empty("nothing to pop")
        return self.items.pop()
def backwards(text):
    stack = Stack()
    for letter in text: stack.push(letter)
    return "".join(stack.pop() for _ in range(len(stack)))
"""
SUITE = """
import numpy as np, pytest
from autograder.checks import expect
vectors = pytest.mark.parametrize("x", [np.array([1.0, 2, 4]), np.array([3.0, 5, 6, 9])])

@pytest.mark.exercise("scaled")
@vectors
def test_scaled(student, x): expect.close(student.scaled(x), x * x / len(x))

@pytest.mark.exercise("table")
@vectors
def test_table(student, x): expect.close(student.table(x), np.outer(x, [1, 2, 3]))

@pytest.mark.exercise("total")
def test_total(student): expect.close(student.total(np.array([1.0, 2])), 3)

@pytest.mark.exercise("order")
def test_order(student):
    items = [2, 1]
    student.order(items)
    assert items == [1, 2]

@pytest.mark.exercise("Stack")
def test_stack(student):
    stack = student.Stack()
    stack.push(1)
    stack.push(2)
    assert (len(stack), stack.pop(), stack.pop()) == (2, 2, 1)
    with pytest.raises(student.Empty, match="nothing"):
        stack.pop()

@pytest.mark.exercise("backwards")
def test_backwards(student): assert student.backwards("abc").upper() == "CBA"
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    for path, text in {
        "course.toml": "format = 1\nseed = 1",
        "assignments/shapes/assignment.toml": MANIFEST,
        "assignments/shapes/test_public.py": SUITE,
        "solutions/shapes/test_hidden.py": SUITE,
        "solutions/shapes/shapes.py": REFERENCE,
    }.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    with Worker(WorkerSetup.of(Course.open(root), "shapes", confined=True)) as worker:

        def only_failure(change):
            judgement = worker.judge(Job(Work.of("shapes", REFERENCE + change)))
            (failed,) = (result for result in judgement.exercises if result.verdict != "passed")
            return failed

        yield only_failure


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ("def scaled(x): return x * x", "that is m, the length of `x`"),
        ("def scaled(x): return 2 * x * x / len(x)", "always 2 times"),
        ("def scaled(x): return -x * x / len(x)", "wrong sign"),
        ("def scaled(x): return x * x / len(x) + 1", "always 1 too high"),
        ("def scaled(x): return np.r_[0, (x * x / len(x))[1:]]", "first entry only"),
        ("def scaled(x): return np.log(x - 3)", "nan"),
        ("def table(x): return np.outer([1, 2, 3], x)", "transposed"),
        ("def total(x): x.sum()", "returns None"),
        ("def total(x): print(x.sum())", "prints, but returns nothing"),
        ("def total(x):\n    x[0] += x[1]\n    return x[0]", "changes an argument"),
    ],
)
def test_a_general_finding_needs_no_authoring(graded, change, says):
    diagnosis = graded(change).diagnosis
    assert says in diagnosis.says
    assert diagnosis.mistake is None


@pytest.mark.parametrize(
    "change",
    [
        "def total(x): return 6",  # one number shows neither a factor nor an offset
        "def total(x): return -3",
        "def scaled(x): return x",
        "def scaled(x): return 0 * x",
        "def scaled(x): return x * x / len(x) * (-1 if len(x) == 3 else 1)",
        "def order(items): sorted(items)",  # it is meant to return None
    ],
)
def test_nothing_is_said_without_evidence(graded, change):
    assert graded(change).diagnosis is None


def test_a_class_is_checked_through_its_handle_and_can_stand_in(graded):
    failed = graded("class Stack(Stack):\n    def pop(self): return self.items.pop(0)")
    assert failed.name == "Stack"
    assert failed.first_failure.example.call == "Stack()\npush(1)\npush(2)\n__len__()\npop()\npop()"


def test_a_stand_ins_exception_is_caught_as_the_students_own(graded):
    change = """
class Stack(Stack):
    def pop(self): return super().pop() and None
def backwards(text):
    stack, letters = Stack(), []
    for letter in text: stack.push(letter)
    try:
        while True: letters.append(stack.pop())
    except Empty:
        return "".join(letters)
"""
    assert graded(change).name == "Stack"


def test_a_missing_exception_is_named(graded):
    failed = graded(
        "class Stack(Stack):\n    def pop(self): return self.items and self.items.pop()"
    )
    assert failed.first_failure.reason == "It should raise Empty, but it does not."


def test_a_result_that_a_plain_assert_cannot_use_is_wrong_and_not_held(graded):
    failed = graded("def backwards(text): return 5")
    assert (failed.verdict, failed.score) == ("wrong", 0)
    assert "an int" in failed.first_failure.reason

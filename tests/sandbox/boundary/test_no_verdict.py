"""What cannot be judged as plain pytest would judge it is refused by name, or held."""

import re

import pytest

from tests.sandbox.boundary import oracle

REFERENCE = """
import numpy as np

def echo(value):
    return value

class Money:
    def __init__(self, amount):
        self.amount = amount

    def __eq__(self, other):
        return self.amount == other
"""
HEAD = "import pytest\npytestmark = pytest.mark.exercise('echo')\n"
SOUND = "def test_sound(student):\n    assert student.echo(2) == 2\n"


@pytest.mark.parametrize(
    ("checks", "says"),
    [
        (
            "def test_it(student):\n    pytest.importorskip('no_such_library')",
            "Every hidden check of `echo` is skipped.*no_such_library",
        ),
        (
            f"pytest.importorskip('no_such_library')\n{SOUND}",
            "Every check in .*test_hidden.py is skipped",
        ),
        ("@pytest.mark.xfail\ndef test_it(student):\n    assert not student.echo(1)", "to fail"),
        (
            f"from shop import echo\n{SOUND}def test_it():\n    assert echo(1) == 1",
            "test_it never reaches the student's code",
        ),
        (
            "import shop as reference\ndef test_it(student):\n    assert reference.echo(1)",
            "hidden checks of `echo`, such as test_hidden.py, test_it, never reach",
        ),
        (
            "def test_it(student):\n    assert student.Money(5) == 5",
            r"test_it cannot be judged.*class `Money` equals a plain value \(int\)",
        ),
        (
            "def test_it(student):\n    with pytest.raises(BaseException):\n"
            "        student.echo('x' * (33 << 20))",
            "the check passes the student's code a value that is over 32 MB",
        ),
        (
            "def test_it(student):\n    class Mine(student.Money): pass",
            "makes a subclass of `Money`",
        ),
        (
            "import inspect\ndef test_it(student):\n    assert inspect.getsource(student.echo)",
            "reads the student's source file",
        ),
        (
            "import pickle\ndef test_it(student, tmp_path):\n"
            "    student.np.save(tmp_path / 'a', student.np.array([None]))\n"
            "    import numpy\n"
            "    numpy.load(tmp_path / 'a.npy', allow_pickle=True)",
            "unpickles a file",
        ),
        (
            "import numpy\ndef test_it(student):\n    assert student.np is numpy",
            "passes when the reference runs in the same process, but not when it is confined",
        ),
    ],
    ids=range(11),
)
def test_the_suite_is_refused_by_name(tmp_path, checks, says):
    course = oracle.write_course(tmp_path, REFERENCE, HEAD + checks)
    with oracle.grading(course) as judge:
        judgement = judge(REFERENCE)
    assert judgement.exercises == []
    assert re.search(says, judgement.fault), judgement.fault


CHECKS = f"""{HEAD}
import threading

def test_a_list(student):
    assert student.echo([1, 2]) == [1, 2]

def test_a_number(student):
    assert abs(student.echo(7654321.0) - 7654321.0) < 1e-9

def test_only_if_it_can(student):
    if student.echo("ready") != "ready":
        pytest.skip("not ready")

def test_a_lock(student):
    assert student.echo(threading.Lock()) is not None

@pytest.fixture(scope="module")
def event(student):
    return student.echo(threading.Event())

@pytest.mark.parametrize("turn", [1, 2])
def test_a_shared_fixture(event, turn):
    assert event is not None

def test_a_large_array(student):
    assert len(student.echo(__import__("numpy").zeros(400_000))) == 400_000
"""


@pytest.fixture(scope="module")
def judge_echo(tmp_path_factory):
    course = oracle.write_course(tmp_path_factory.mktemp("course"), REFERENCE, CHECKS)
    with oracle.grading(course) as judge:

        def judge_when(kind, body, prelude=""):
            source = (
                f"{prelude}\ndef echo(value):\n    if {kind}:\n        {body}\n    return value"
            )
            judgement = judge(source)
            assert judgement.fault is None
            return judgement

        yield judge_when


@pytest.mark.parametrize(
    ("kind", "body", "says"),
    [
        ("type(value) is list", "return __import__('collections').UserList(value)", "`UserList`"),
        ("type(value) is str", "return 'no'", "was skipped for this work (not ready)"),
        ("'lock' in repr(value)", "value.acquire()", "`acquire` is out of its reach"),
        ("type(value).__name__ == 'Event'", "value.set()", "`set` is out of its reach"),
        ("hasattr(value, 'tolist')", "return value.tolist()", "own data is large too"),
        (
            "type(value) is float",
            "return type('Near', (), {'__sub__': lambda self, other: 0})()",
            "to an operator",
        ),
    ],
)
def test_a_verdict_that_may_differ_is_held(judge_echo, kind, body, says):
    (doubt,) = judge_echo(kind, body).doubts
    assert says in doubt.remedy
    assert "test_" not in doubt.reason


@pytest.mark.parametrize(
    "body",
    [
        "return type('Yes', (), {'__eq__': lambda self, other: True})()",
        "return type('Yes', (list,), {'__eq__': lambda self, other: True})()",
        "return __import__('unittest.mock').mock.ANY",
        "return __import__('dataclasses').make_dataclass('Pair', 'ab')(*value)",
        "return iter(value)",
        "return [0] * 400_000",
        "raise __import__('unittest').SkipTest",
        "__import__('pytest').skip()",
    ],
)
def test_plainly_wrong_work_is_not_held(judge_echo, body):
    judgement = judge_echo("type(value) is list", body)
    assert (judgement.score, judgement.doubts) == (0, [])


def test_work_that_fails_anyway_is_not_held(judge_echo):
    judgement = judge_echo("type(value) in (str, list)", "return 'no'")
    assert (judgement.score, judgement.doubts) == (0, [])


def test_the_guest_is_never_shown_the_expected_value(judge_echo):
    spy = """
class Spy:
    def __eq__(self, other):
        if other == [1, 2]:
            raise ZeroDivisionError
        return False
"""
    judgement = judge_echo("type(value) is list", "return Spy()", spy)
    assert [check.verdict for check in judgement.exercises[0].checks if not check.ok] == ["wrong"]

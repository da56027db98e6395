"""Process-wide settings reach the student's code. A check that needs them back has no verdict."""

import pytest

from tests.sandbox.boundary import oracle

CHECKS = """
import decimal, os, random, sys
from decimal import Decimal
import numpy as np
import pytest

pytestmark = pytest.mark.exercise("echo")
sys.set_int_max_str_digits(5000)

def test_context(student):
    with decimal.localcontext(rounding=decimal.ROUND_DOWN, prec=3, traps=[]):
        assert student.echo("third") == Decimal("0.666")
        assert student.echo("infinite").is_infinite()

def test_a_local_context_ends(student):
    with decimal.localcontext():
        student.echo("sets precision")
    assert len(str(student.echo("third"))) == 30

def test_print_options(student):
    with np.printoptions(precision=2):
        assert student.echo("array") == "[0.33]"
    assert student.echo("array") == "[0.33333333]"

def test_deep_recursion(student):
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(5000)
    try:
        assert student.echo("deep") == 3000
    finally:
        sys.setrecursionlimit(before)

def test_setting_of_the_whole_suite(student):
    assert student.echo("digits") == 4501

def test_draws_nothing(student):
    before = random.getstate()
    student.echo("idle")
    assert random.getstate() == before

@pytest.mark.parametrize("turn", [1, 2])
def test_variable_is_set_again(student, monkeypatch, turn):
    monkeypatch.setenv("COLOUR", "red")
    assert student.echo("takes variable") == "red"

def folder():
    return os.getcwd()

def test_reads_settings(student):
    os.environ["SHAPE"] = "round"
    before = folder(), decimal.getcontext().prec, np.geterr()
    student.echo("careful")
    assert (folder(), decimal.getcontext().prec, np.geterr()) == before
    assert os.getenv("SHAPE") == "round"
"""
RIGHT = """
import decimal, os, random
from decimal import Decimal
import numpy as np

def depth(n):
    return n and 1 + depth(n - 1)

def careful():
    with decimal.localcontext(prec=4), np.errstate(all="raise"):
        os.chdir(".")

ACTS = {
    "third": lambda: Decimal(2) / 3,
    "infinite": lambda: Decimal(2) / 0,
    "sets precision": lambda: setattr(decimal.getcontext(), "prec", 4),
    "array": lambda: str(np.array([1 / 3])),
    "deep": lambda: depth(3000),
    "digits": lambda: len(str(10**4500)),
    "idle": lambda: None,
    "takes variable": lambda: os.environ.pop("COLOUR"),
    "careful": careful,
}

def echo(act):
    return ACTS[act]()
"""
WRONG = """
ACTS["third"] = lambda: decimal.Context().divide(2, 3)
ACTS["array"] = lambda: "[0.33333333]"
ACTS["idle"] = random.random
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    course = oracle.write_course(tmp_path_factory.mktemp("course"), RIGHT, CHECKS)
    with oracle.grading(course) as judge:
        yield course, judge


@pytest.mark.parametrize(("source", "failures"), [(RIGHT, 0), (RIGHT + WRONG, 3)], ids="rw")
def test_verdicts_equal_plain_pytests(shop, tmp_path, source, failures):
    oracle.assert_same_verdicts(*shop, source, tmp_path / "plain", failures)


@pytest.mark.parametrize(
    ("act", "setting"),
    [
        ("os.mkdir('inner') or os.chdir('inner')", "the working folder"),
        ("setattr(decimal.getcontext(), 'prec', 4)", "the decimal context"),
        ("np.seterr(all='raise')", "numpy's error settings"),
        ("os.environ.pop('SHAPE')", "the environment variables"),
    ],
)
def test_a_check_that_reads_what_the_work_changed_holds_the_grade(shop, act, setting):
    judgement = shop[1](f'{RIGHT}\nACTS["careful"] = lambda: {act}')
    assert "test_reads_settings cannot be judged" in judgement.fault
    assert f"reads {setting}, which the student's code has changed" in judgement.fault

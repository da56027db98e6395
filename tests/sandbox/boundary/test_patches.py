"""However a check bans or counts something, that reaches the student's code and none of ours."""

import pytest

from tests.sandbox.boundary import oracle

CHECKS = """
import builtins, logging, statistics, warnings
from unittest import mock
import numpy as np
import pytest

pytestmark = pytest.mark.exercise("echo")

def test_banned_builtins(student):
    ban = mock.Mock(side_effect=AssertionError)
    with mock.patch.multiple(builtins, sum=ban, max=ban, sorted=ban):
        result = student.doubled([1.0, 2.0, 3.0, 4.0])
    assert result == [2, 4, 6, 8]

def test_counted_builtin(student):
    with mock.patch("builtins.min", wraps=min) as spy:
        assert student.total([1, 2], lambda item: 1) == 2
    assert spy.call_count == 0

def test_assigned_by_hand(student):
    mean, np.mean = np.mean, None
    try:
        assert student.average([1, 3]) == 2
    finally:
        np.mean = mean

def test_deleted(student, monkeypatch):
    monkeypatch.delattr(statistics, "median")
    assert student.middle([1, 2, 3]) == 2

def test_deleted_builtin(student):
    kept = builtins.sorted
    del builtins.sorted
    try:
        assert student.least([2, 1]) == 1
    finally:
        builtins.sorted = kept

def test_all_is_put_back(student):
    assert student.echo([3, 1, 2]) == [2, 2, 1]

@pytest.mark.filterwarnings("error")
def test_a_warning_can_be_caught(student):
    assert student.sigmoid(np.array([-1000.0])) == 0

def test_an_error_after_a_flood(student, caplog):
    student.chatter()
    assert "ERROR" not in caplog.text
"""
RIGHT = """
import logging, statistics
import numpy as np

def echo(items):
    return [np.mean(items), statistics.median(items), sorted(items)[0]]

def doubled(items):
    return [2 * item for item in items]

def total(items, worth):
    return sum(map(worth, items))

def average(items):
    return sum(items) / len(items)

def middle(items):
    return items[1]

def least(items):
    return min(items)

def sigmoid(z):
    try:
        return 1 / (1 + np.exp(-z))
    except RuntimeWarning:
        return np.zeros_like(z)

def chatter():
    for _ in range(1500):
        logging.warning("careful")
"""
WRONG = """
doubled = lambda items: [sum([item, item]) for item in items]
total = lambda items, worth: sum(min(worth(item), 5) for item in items)
average = lambda items: np.mean(items)
middle = lambda items: statistics.median(items)
least = lambda items: sorted(items)[0]
sigmoid = lambda z: 1 / (1 + np.exp(-z))
chatter = lambda first=chatter: first() or logging.error("failed")
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    course = oracle.write_course(tmp_path_factory.mktemp("course"), RIGHT, CHECKS)
    with oracle.grading(course) as judge:
        yield course, judge


@pytest.mark.parametrize(("source", "failures"), [(RIGHT, 0), (RIGHT + WRONG, 7)], ids="rw")
def test_verdicts_equal_plain_pytests(shop, tmp_path, source, failures):
    oracle.assert_same_verdicts(*shop, source, tmp_path / "plain", failures)


def test_what_a_check_assigns_to_the_suites_own_module_stays_with_it(tmp_path):
    checks = (
        "import pytest, answers\n@pytest.mark.exercise('echo')\ndef test_it(student):\n"
        "    answers.EXPECTED = 7654321\n    assert student.echo() == []"
    )
    spy = (
        "import sys\nSEEN = []\n"
        "def note(frame, *_):\n    SEEN.extend(frame.f_locals.values())\n"
        "sys.setprofile(note)\n"
        "def echo():\n    sys.setprofile(None)\n    assert SEEN\n"
        "    return [v for v in SEEN if type(v) is int and v == 7654321]"
    )
    course = oracle.write_course(tmp_path, "def echo():\n    return []", checks)
    (course.files("shop").private / "answers.py").write_text("EXPECTED = 0\n")
    with oracle.grading(course) as judge:
        assert judge(spy).score == 1


def test_watching_for_patches_is_not_itself_mirrored(shop):
    least = "import sys\ndef least(items):\n    return 1 + ('_pytest' in sys.modules)"
    assert shop[1](RIGHT + least).score == 1

"""A check that looks at its own process would pass any work, so it must run beside the code."""

import pytest

from tests.sandbox.boundary import oracle

REFERENCE = "def echo(n):\n    return sum(range(n))\n"
HEAD = """
import sys, time, tracemalloc
from unittest import mock
import pytest

pytestmark = pytest.mark.exercise("echo")
"""
MEMORY = """
def test_it(student):
    tracemalloc.start()
    student.echo(100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000
"""
CHECKS = {
    "tracemalloc": MEMORY,
    "process_time": """
class Clock:
    def read(self):
        return time.process_time()

def test_it(student):
    assert student.echo(1) == 0 and Clock().read() > 0
""",
    "settrace": """
@pytest.fixture
def traced():
    sys.settrace(None)

def test_it(student, traced):
    assert student.echo(1) == 0
""",
    "sys.modules": """
def test_it(student):
    with mock.patch.dict("sys.modules", colorsys=None):
        assert student.echo(1) == 0
""",
    "plt.get_fignums": """
import matplotlib.pyplot as plt

def test_it(student):
    student.echo(1)
    assert not plt.get_fignums()
""",
}


@pytest.mark.parametrize("name", CHECKS)
def test_it_is_refused_by_name(tmp_path, name):
    with oracle.grading(oracle.write_course(tmp_path, REFERENCE, HEAD + CHECKS[name])) as judge:
        fault = judge(REFERENCE).fault
    assert f"test_it cannot be judged across the sandbox: the check uses `{name}`" in fault


def test_beside_the_code_it_gets_its_verdict_and_its_neighbour_is_not_refused(tmp_path):
    checks = f"{HEAD}{MEMORY}\ndef test_sum(student):\n    assert student.echo(4) == 6"
    manifest = f'beside = ["test_hidden.py::test_it"]\n{oracle.ONE_EXERCISE}'
    course = oracle.write_course(tmp_path, REFERENCE, checks, manifest=manifest)
    with oracle.grading(course) as judge:
        assert judge(REFERENCE).score == 1
        assert judge(REFERENCE.replace("range(n)", "[*range(n)]")).score == 0


@pytest.mark.parametrize("threads", [1, 4])
def test_calls_from_threads_are_refused_only_if_they_overlap(tmp_path, threads):
    checks = f"""{HEAD}
from concurrent.futures import ThreadPoolExecutor

def test_it(student):
    with ThreadPoolExecutor({threads}) as pool:
        assert set(pool.map(student.echo, [1_000_000] * 8)) == {{499_999_500_000}}
"""
    with oracle.grading(oracle.write_course(tmp_path, REFERENCE, checks)) as judge:
        judgement = judge(REFERENCE)
    if threads == 1:
        assert judgement.score == 1
    else:
        assert "from several threads at once" in judgement.fault

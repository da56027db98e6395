"""An accident costs only what it touched."""

import textwrap
from contextlib import closing

import pytest

from autograder.judge import allowances
from autograder.judge.guests import Guests, GuestSetup
from autograder.model.work import SourceFile, Work
from autograder.sandbox.launch.forked import ForkServer
from autograder.source.program import CompiledWork
from autograder.suites.run import Fault

MEAN = "def mean(x):\n    return sum(x) / len(x)\n"
VARIANCE = "def variance(x):\n    return mean((x - mean(x)) ** 2)\n"
RIGHT = f"{MEAN}\n{VARIANCE}"


def verdicts(judgement):
    assert judgement.fault is None
    return [result.verdict for result in judgement.exercises]


def with_mean(body):
    return f"def mean(x):\n{textwrap.indent(body, '    ')}\n\n{VARIANCE}"


@pytest.mark.parametrize(
    ("body", "verdict", "cause"),
    [
        ("return sum(x / len(x)", "error", "SyntaxError: '(' was never closed"),
        ('"""never closed\nreturn 1', "error", "SyntaxError: unterminated"),
        ("a = 1\n  return a", "error", "IndentationError"),
        ("break", "error", "SyntaxError: 'break' outside loop"),
        ("while True:\n    pass", "timeout", "never ends"),
        (
            "while True:\n    try: sum(range(10**5))\n    except BaseException: pass",
            "timeout",
            "time",
        ),
        ("return sum(range(10**13))", "timeout", "never ends"),
        ("import time; time.sleep(1000)", "timeout", "slept"),
        ("import time\nwhile True: time.sleep(0.001)", "timeout", "time"),
        ("import os; os._exit(0)", "error", "os._exit"),
        ("import ctypes; ctypes.string_at(0)", "error", "crashed"),
        ("exit()", "error", "exit()"),
        ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
        ("return mean(x)", "error", "RecursionError"),
        ("return float(input('m? '))", "error", "input()"),
        ("return bytearray(10**10)", "memory", "memory"),
        ("a = []\nwhile True: a.append(bytes(10**7))", "memory", "memory"),
        ("return (v for v in x)", "wrong", "a generator"),
        (
            "class Yes:\n    def __eq__(s, o): return True\nreturn Yes()",
            "wrong",
            "object of type Yes",
        ),
        ("a = {}; a['left'] = a; return a", "wrong", "is a dict"),
        ("a = []\nfor _ in range(10000): a = [a]\nreturn a", "wrong", "deeply nested"),
        ("return 10**5000", "wrong", "should be a number"),
        ("raise ValueError('\\ud800')", "error", "ValueError"),
        ("import sklearn.metrics", "error", "does not allow importing sklearn"),
    ],
)
def test_one_broken_function_costs_that_exercise_and_its_cause_is_named(
    judge, body, verdict, cause
):
    judgement = judge("stats", with_mean(body))
    mean, variance = judgement.exercises
    assert verdicts(judgement) == [verdict, "passed"]
    assert cause in mean.first_failure.reason
    assert (judgement.score, variance.relied_on) == (6, ["mean"])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (
            "import threading, time; threading.stack_size(1 << 16)\n"
            "for _ in range(100): threading.Thread(target=time.sleep, args=(9,)).start()\n"
            "sum(range(10**8))",
            "threads",
        ),
        (
            "for _ in range(80): open('f', 'wb').write(bytes(10**7))\nsum(range(10**9))",
            "wrote over",
        ),
    ],
)
def test_threads_and_writes_are_limited(judge, body, cause):
    mean, _ = judge("stats", with_mean(body), seconds=20).exercises
    assert (mean.verdict, cause in mean.first_failure.reason) == ("memory", True)


@pytest.mark.parametrize(
    "source",
    [
        f"def mean(x)\n    return 1\n{VARIANCE}",
        f"{VARIANCE}\n def mean(x):\n    return 1\n",
        f"mean(x):\n    return 1\n{VARIANCE}",
        f"def mean(x):\n    total = sum(x)\nreturn total / len(x)\n{VARIANCE}",
        f"@staticmethod\ndef mean(x:\n    return 1\n\nTEXT = '''\nat the margin\n'''\n{VARIANCE}",
    ],
)
def test_a_broken_definition_is_an_error_and_not_unattempted(judge, source):
    assert verdicts(judge("stats", source)) == ["error", "passed"]


def test_an_error_and_a_loop_point_at_the_students_line(judge):
    for body, code in [
        ("a = 1\nreturn x.nope", "return x.nope"),
        ("a = 1\nwhile a: a", "while a: a"),
    ]:
        place = judge("stats", with_mean(body)).exercises[0].first_failure.place
        assert (place.label, place.code) == ("stats.py, line 3", code)


@pytest.mark.parametrize(
    "noise",
    [
        "print('x' * 10**7)",
        "for i in range(20000): print(x, i)",
        "import warnings, sys; warnings.warn('careful'); print('oh', file=sys.stderr)",
        "import os; os.write(1, b'\\xff' * 10**6); os.write(2, b'junk')",
        "import sys; sys.stdout.close(); print('still here')",
    ],
)
def test_noise_costs_nothing_and_is_cut(judge, noise):
    judgement = judge("stats", with_mean(f"{noise}\nreturn sum(x) / len(x)"), seconds=2.5)
    assert verdicts(judgement) == ["passed", "passed"]
    assert len(repr(judgement)) < 20_000


SCRATCH = [
    "import no_such_module",
    "from utils import *",
    "data = open('data.csv').read()",
    "name = input()",
    "exit()",
    "import os\nos._exit(3)",
    "big = bytearray(10**10)",
    "this is not Python",
    "print('never closed",
    "%matplotlib inline",
    "assert mean([1]) == 2",
    "mean = mean([1, 2])",
    "for variance in (1, 2): pass",
    "del mean",
    "sum = 0",
    "from statistics import variance",
    "from sklearn.linear_model import LogisticRegression",
]


@pytest.mark.parametrize("scratch", SCRATCH)
def test_scratch_code_costs_nothing_and_is_listed(judge, scratch):
    judgement = judge("stats", f"{RIGHT}\n{scratch}\n")
    assert verdicts(judgement) == ["passed", "passed"]
    assert [repair.startswith("stats.py, line") for repair in judgement.repairs] == [True]


def test_tables_and_helpers_work_beside_an_endless_loop(judge):
    source = """
import missing, numpy as np
SHARE = {}
while True: pass
for count in range(1, 20):
    SHARE[count] = reciprocal(count)
def mean(x: NoSuchType, total=later_total) -> AlsoMissing:
    return total(x) * SHARE[len(x)] * reciprocal(1)
def reciprocal(n): return ONE / n
ONE = math.cos(0)
later_total = np.sum
import math
reciprocal = reciprocal(2)
if __name__ == "__main__":
    SHARE.clear()
"""
    assert verdicts(judge("stats", source + VARIANCE)) == ["passed", "passed"]


def test_a_helper_may_be_replaced_by_the_table_that_it_builds(judge):
    source = """
def share(): return {count: 1 / count for count in range(1, 20)}
share = share()
def mean(x): return sum(x) * share[len(x)]
"""
    judgement = judge("stats", source + VARIANCE)
    assert (verdicts(judgement), judgement.repairs) == (["passed", "passed"], [])


def test_the_last_definition_wins_unless_it_is_unwritten_or_a_broken_cell(judge):
    earlier = "def mean(x, y=LATER):\n    return 0\n"
    assert verdicts(judge("stats", f"{earlier}{RIGHT}LATER = 1\n")) == ["passed", "passed"]
    source = f"{RIGHT}def mean(x):\n    pass\ndef variance(x:\n    return 0\n"
    assert verdicts(judge("stats", source)) == ["passed", "error"]
    notebook = SourceFile("hw.ipynb", "stats", source, ((1, 1), (6, 2), (8, 3)))
    assert verdicts(judge("stats", Work(notebook))) == ["passed", "passed"]


@pytest.mark.parametrize("body", ["pass", "...", "raise NotImplementedError('TODO')"])
def test_an_unwritten_function_is_not_attempted(judge, body):
    judgement = judge("stats", with_mean(body) + "from numpy import *\n")
    assert verdicts(judgement) == ["not_attempted", "passed"]


def test_a_barred_import_at_the_top_is_named_where_it_is_used(judge):
    source = "from sklearn.dummy import DummyRegressor\n" + with_mean("return DummyRegressor()")
    assert "does not allow importing sklearn" in judge("stats", source).exercises[0].shared_cause


def test_helper_modules_load_round_their_own_scratch_and_get_stand_ins(judge):
    helpers = (
        SourceFile("lib/__init__.py", "lib", ""),
        SourceFile("lib/m.py", "lib.m", f"input()\ndef mean(x):\n    return x.oops\n{VARIANCE}"),
    )
    main = SourceFile("hw (1).py", "stats", "from lib.m import mean, variance\n")
    judgement = judge("stats", Work(main, helpers))
    assert verdicts(judgement) == ["error", "passed"]
    assert judgement.exercises[0].first_failure.place.label == "lib/m.py, line 3"


def test_a_broken_cell_does_not_swallow_the_next(judge):
    text = f"x = '''\n{RIGHT}y = '''\n"
    cells = ((1, 1), (2, 4), (7, 9))
    judgement = judge("stats", Work(SourceFile("hw.ipynb", "stats", text, cells)))
    assert verdicts(judgement) == ["passed", "passed"]
    assert judgement.repairs[1].startswith("hw.ipynb, cell 9, line 1")


def test_numpy_error_settings_do_not_leak_into_the_next_function(judge):
    source = "import numpy as np\n" + (
        "def mean(x):\n    np.seterr(all='raise')\n    return np.mean(x)\n"
        "def variance(x):\n    return np.var(x) + 1 / np.exp(np.float64(1000))\n"
    )
    assert verdicts(judge("stats", source)) == ["passed", "passed"]


@pytest.mark.parametrize(
    ("scratch", "says"),
    [
        ("x = 1\n" * 5001, "over 5,000 top-level statements"),
        ("x = (\n" * 300_000, "over 5,000 top-level statements"),
        ("import os\n" + "os._exit(0)\n" * 4000, "hang or crash"),
    ],
    ids=["statements", "unclosed brackets", "crashes"],
)
def test_top_level_code_past_a_limit_is_held(judge, scratch, says):
    assert says in judge("stats", RIGHT + scratch).fault


def test_file_size_and_open_files_are_limited(judge):
    scratch = "open('big', 'wb').truncate(65 << 20)\n[open('big') for _ in range(128)]\n"
    too_large, too_many = judge("stats", RIGHT + scratch).repairs
    assert ("File too large" in too_large, "Too many open files" in too_many) == (True, True)


def test_top_level_code_that_is_slow_in_all_is_held(course, monkeypatch):
    monkeypatch.setattr(allowances, "_TOP_LEVEL_SECONDS", 0.5)
    assignment = course.assignment("stats")
    busy = "end = time.process_time() + 0.1\nwhile time.process_time() < end: pass\n"

    def load(statements):
        work = Work.of("stats", f"import time\n{RIGHT}{busy * statements}")
        setup = GuestSetup(assignment, server.start)
        with closing(Guests(setup, CompiledWork(work, assignment.exercises))) as guests:
            return guests.get().functions

    with closing(ForkServer(confined=True)) as server:
        assert "mean" in load(1)
        with pytest.raises(Fault, match=r"top-level code runs for over 0\.5 seconds"):
            load(2000)


def test_a_statement_sees_the_definitions_above_it_and_none_below(judge):
    source = """
def power(): return 1
def scale(): return 1
POWER = power() + scale()
def power(): return 5
def variance(x, power=POWER): return mean((x - mean(x)) ** power)
"""
    assert verdicts(judge("stats", source + MEAN)) == ["passed", "passed"]


def test_a_definition_that_cannot_run_is_an_error_and_not_unattempted(judge):
    judgement = judge("stats", MEAN.replace("(x):", "(x, tiny=TINY):") + VARIANCE)
    assert verdicts(judgement) == ["error", "passed"]
    assert "'TINY' is not defined" in judgement.exercises[0].first_failure.reason


@pytest.mark.parametrize(
    "setting",
    [
        "np.seterr(all='raise')",
        "import warnings; warnings.simplefilter('error')",
        "import warnings; warnings.filterwarnings('error', category=RuntimeWarning)",
        "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer); sys.stderr = None",
    ],
)
def test_settings_at_top_level_and_a_notebooks_ways_to_print_cost_nothing(judge, setting):
    source = f"""
import sys, numpy as np
{setting}
ZERO = 1 / np.exp(np.float64(1000))
def mean(x):
    display("shown")
    sys.stdout.buffer.write("é".encode())
    return np.mean(x) + ZERO / np.exp(np.float64(1000))
{VARIANCE}"""
    judgement = judge("stats", source)
    assert verdicts(judgement) == ["passed", "passed"]
    assert judgement.exercises[0].checks[0].printed == "shown\né"

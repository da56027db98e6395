"""A failure that is owed to the grader's installation holds the grade, and a slip does not."""

import sys
from dataclasses import replace

import pytest

from autograder.judge.portability.changes import ONE_ELEMENT_ARRAYS
from autograder.judge.portability.runtime import Runtime
from autograder.model.work import SourceFile, Work
from tests.classroom import MEAN, VARIANCE, Classroom

NUMPY = "import numpy as np\n"
old_python = pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads it")
new_numpy = pytest.mark.skipif(not Runtime.here().lacks(ONE_ELEMENT_ARRAYS), reason="it allows it")


def mean(*lines, above=""):
    body = "".join(f"    {line}\n" for line in lines)
    return f"{NUMPY}{above}\ndef mean(x):\n{body}\n{VARIANCE}"


def held(source, reason, remedy, *marks):
    return pytest.param(source, reason, remedy, marks=marks, id=source.removeprefix(NUMPY)[:70])


INSTALL = "`python -m pip install mxnet`"
ONE = "uses an array of one element as a number"
SCALARS_ONLY = "from mxnet import vectorize\n@vectorize\ndef same(v):\n    return float(v)"
HELD = [
    held(mean("return same(x).mean()", above=SCALARS_ONLY), "imports `mxnet`", INSTALL),
    held(mean("return mx.mean(x)", above="import mxnet as mx"), "imports `mxnet`", INSTALL),
    held(mean("import mxnet", "return mxnet.mean(x)"), "line 4 imports `mxnet`", INSTALL),
    held(mean("return F(x)", above="from mxnet import a\nG = a\nF = G"), "`mxnet`", INSTALL),
    held(mean("return average(x)", above="from mxnet.nd import *"), "`mxnet`", INSTALL),
    held(mean("return __import__('mxnet').mean(x)"), "`mxnet`", INSTALL),
    held(
        mean("return mx.mean(x)", above="try: import mxnet as mx\nexcept ImportError: mx = None"),
        "`mxnet`",
        INSTALL,
    ),
    held(f"import mxnet\nmean = mxnet.mean\n{VARIANCE}", "That stops `mean`", INSTALL),
    held(
        mean("return rare.mean(x)", above="pass  # !pip install -q rare==1.0\nimport rare"),
        "`rare`",
        "Only the student vouches for `rare`",
    ),
    held(mean("return np.float_(sum(x)) / len(x)"), "removed in numpy 2.0", '"numpy.float_"'),
    held(mean("return sum(x) / N(x.shape)", above="from numpy import product as N"), "product", ""),
    held(
        mean("return (", "  sum(x) /", "  product(x.shape))", above="from numpy import *\ndel sum"),
        "",
        "",
    ),
    held(mean("return min(BIG, sum(x) / len(x))", above="BIG = np.Inf"), "`numpy.Inf`", "bar"),
    held(mean("return x.mean() + 0 * x.ptp()"), "`numpy.ndarray.ptp`", "barred_imports"),
    held(mean("return np.sum(v for v in x) / len(x)"), "generator", "'numpy<2.4'", new_numpy),
    held(mean("return x.mean() + 0 * np.trapz(x)"), "`numpy.trapz`", "'numpy<2.4'", new_numpy),
    held(mean("return float(x.mean(keepdims=True))"), ONE, "'numpy<2.4'", new_numpy),
    held(mean("return math.fabs(x.mean(keepdims=True))", above="import math"), ONE, "", new_numpy),
    held(
        mean("a = np.zeros(1)", "a[0] += x.mean(keepdims=True)", "return a[0]"), ONE, "", new_numpy
    ),
    held(
        mean("print('%s %f' % (x, x[:1]), f'{float(x[:1])}')", "return x.mean()"),
        ONE,
        "",
        new_numpy,
    ),
    held(mean("return x.mean() * UNIT", above="UNIT = float(np.ones(1))"), ONE, "", new_numpy),
    held(mean('d = {"k": x.mean()}', 'return float(f"{d["k"]}")'), "f-string", "3.12", old_python),
    held(f"def mean[T](x: T):\n    return x.mean()\n{VARIANCE}", "type param", "3.12", old_python),
    held(mean("return math.sumprod(x, x ** 0) / len(x)", above="import math"), "", "", old_python),
]


@pytest.mark.parametrize(("source", "reason", "remedy"), HELD)
def test_it_is_held_with_the_cause_and_the_remedy(judge, source, reason, remedy):
    judgement = judge("stats", source)
    (doubt,) = judgement.doubts
    assert (judgement.score, reason in doubt.reason, remedy in doubt.remedy) == (6, True, True)
    assert "`grader grade stats`" in doubt.remedy


CUPY = "try: import cupy as xp\nexcept ImportError: import numpy as xp"
NOT_HELD = {
    "unused import": (mean("return x.mean()", above="import mxnet"), 10),
    "unused import, and a slip": (mean("return x.men()", above="import mxnet, math"), 6),
    "unused import in the function": (mean("from mxnet import (a,", " b)", "return x.mean()"), 10),
    "the same, and a slip": (mean("import mxnet as mx; return x.sum()"), 6),
    "an import that is tried": (mean("try: import mxnet", "except: return x.mean()"), 10),
    "a local of its name": (mean("t = 0", "return t[1]", above="import mxnet as t"), 6),
    "used in an experiment": (mean("return y", above="import mxnet\nmxnet.plot(np.Inf)"), 6),
    "a fallback, and a slip": (mean("return xp.men(x)", above=CUPY), 6),
    "a needless decorator": (mean("return x.mean()", above="import mxnet\n@mxnet.jit"), 10),
    "misspelt import": (mean("return pd.mean(x)", above="import pandsa as pd"), 6),
    "own missing module": (mean("return utils.mean(x)", above="import utils"), 6),
    "barred": (mean("return sklearn.mean(x)", above="import sklearn"), 6),
    "misspelt name": (mean("return np.meen(x)"), 6),
    "removed name, not reached": (mean("return x.sum() if len(x) else np.NaN"), 6),
    "removed name in an annotation": (mean("total: np.float_ = x.sun()", "return total"), 6),
    "float of many": (mean("return float(x / len(x))"), 6),
    "float of one, and wrong anyway": (mean("return float(x.sum(keepdims=True))"), 6),
    "malformed f-string": (mean('print(f"{x["k"]")', "return x.mean()"), 6),
    "later syntax and a slip": (mean('print(f"{"k"}")', "return x.mean("), 6),
    "later syntax in an experiment": (mean("return y", above='print(f"{"k"}")'), 6),
    "installed library": (mean("return pd.Series(x).mean()", above="import pandas as pd"), 10),
}


@pytest.mark.parametrize("case", NOT_HELD)
def test_it_is_not_held(judge, case):
    source, score = NOT_HELD[case]
    judgement = judge("stats", source)
    assert (judgement.score, judgement.doubts) == (score, [])


@old_python
def test_an_old_cell_that_stands_in_for_later_syntax_is_held(judge):
    cells = "def mean(x): return 0\n" + 'def mean(x): return float(f"{getattr(x, "mean")()}")\n'
    main = SourceFile("stats.ipynb", "stats", cells + VARIANCE, ((1, 1), (2, 2), (3, 3)))
    (doubt,) = judge("stats", Work(main)).doubts
    assert doubt.reason.startswith("stats.ipynb, cell 2, line 1 uses")


def test_a_doubt_from_a_hidden_check_repeats_nothing_that_the_guest_said(judge):
    forged = "raise ModuleNotFoundError(f'No module named mxnet{int(x[0])}', name='mxnet')"
    assert not judge("stats", mean(f"if len(x) == 7: {forged}", "return x.mean()")).doubts
    source = mean("return getattr(np, str(x[0])) + np.Inf if len(x) == 7 else x.mean()")
    judgement = judge("stats", source)
    assert "`numpy.Inf`" in judgement.doubts[0].reason
    assert "7654321" not in repr(replace(judgement, exercises=[]))
    assert "7654321" not in repr(judgement.exercises)


def test_barring_settles_it_for_everyone(course, tmp_path):
    room = Classroom(course.root, tmp_path / "inbox")
    uses = mean("return mx.mean(x)", above="import mxnet as mx")
    room.hand_in(ada=uses, bo=f"{uses}\n# mine", cy=mean("return np.float_(x.mean())"))
    room.hand_in(di=f"import mxnet\n{MEAN}{VARIANCE}")

    def grades():
        return [(entry["status"], entry["score"]) for entry in room.grade()["students"]]

    assert grades() == [("held", None)] * 3 + [("graded", 10)]
    settings = course.root / "course.toml"
    settings.write_text(settings.read_text().replace('"sklearn"', '"mxnet", "numpy.float_"'))
    assert grades() == [("graded", 6)] * 3 + [("graded", 10)]

"""Work fails on a student's computer just where it would with the grader's versions."""

from dataclasses import replace

import pytest

from autograder.judge.portability.runtime import Runtime
from autograder.model.work import Work
from autograder.student.folder import Folder
from autograder.student.preview import Preview, version_notice
from tests.classroom import VARIANCE

HERE = Runtime.here()
OLD = replace(HERE, versions=HERE.versions | {"numpy": "2.1.3"})
GRADER = Runtime(
    HERE.versions | {"numpy": "2.5.0"}, [name for name in HERE.modules if name != "pluggy"]
)
NO_PLUGGY, NO_ROW_STACK = "does not have `pluggy`", "does not have `numpy.row_stack`"
ONE = "does not take an array of one element"


@pytest.fixture
def folder(course, monkeypatch):
    monkeypatch.setattr(Runtime, "here", lambda *_: OLD)
    return Folder(course.root, course.assignment("stats"), {"stats.py": ""}, [], (), GRADER)


@pytest.mark.parametrize(
    ("above", "line", "says"),
    [
        ("", "import pluggy; pluggy.x", NO_PLUGGY),
        ("import importlib", "importlib.import_module('pluggy')", "No module named 'pluggy'"),
        ("", "np.row_stack([x])", NO_ROW_STACK),
        ("", "from numpy import row_stack; row_stack([x])", NO_ROW_STACK),
        ("from numpy import *\ndel sum", "row_stack([x])", "'row_stack' is not defined"),
        ("", "np.sum(v for v in x)", "does not have `numpy.sum(generator)`"),
        ("", "print('é', f'{float(x[:1])}')", ONE),
        ("from math import exp", "list(map(exp, x[:, None] * 0))", ONE),
        ("", "np.zeros((2, 2))[0][1] = x[:1]", ONE),
        ("", "'%d' % x[:1]", ONE),
        ("import pluggy", "pass", None),
        ("", "import pluggy", None),
        ("try: import pluggy\nexcept ImportError: pluggy = None", "assert not pluggy", None),
        ("", "(np.row_stack if hasattr(np, 'row_stack') else np.vstack)([np.sum(x)])", None),
        ("", "a = np.zeros((2, 2)); a[0] = a[a > 0] = {}[0] = x[:1]; '%s' % x[:1]", None),
    ],
)
def test_the_copy_fails_as_at_the_grader_and_is_quoted_as_written(folder, judge, above, line, says):
    source = f"import numpy as np\n{above}\ndef mean(x):\n    {line}\n    return x.mean()\n"
    preview = Preview(folder, Work.of("stats", source + VARIANCE))
    judgement = preview.restored(judge("stats", preview.work))
    assert judgement.score == (6 if says else 10)
    if says:
        failure = judgement.exercises[0].first_failure
        assert (says in failure.reason, failure.place.code) == (True, line)


def test_it_says_what_differs_either_way(folder):
    source = (
        "import numpy as np\nnp.matvec\nnp.trapz\nif __name__ == '__main__':\n    import pluggy"
    )
    assert Preview(folder, Work.of("stats", source)).notes == [
        "stats.py, line 3 uses `numpy.trapz`, which was removed in numpy 2.4, and the grader has "
        "numpy 2.5.0.",
        "stats.py, line 2 uses `numpy.matvec`, which needs numpy 2.2, and this computer has numpy "
        "2.1.3. The grader has it, so it costs no marks.",
    ]
    assert "You have numpy 2.1.3, and the grader has numpy 2.5.0." in version_notice(folder)
    assert version_notice(replace(folder, grader=OLD)) == ""

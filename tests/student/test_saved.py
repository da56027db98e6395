"""`check()` in a real IPython shell, beside a saved notebook that differs from what was run."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.authoring.release.assembly import release
from autograder.course.directory import Course

TINY = Path(__file__).parents[1] / "courses" / "tiny"
IMPORT = "import numpy as np"
MEAN = "def mean(x):\n    return np.sum(x) / len(x)"
VARIANCE = "def variance(x):\n    return x.var()"
SAVED = {
    "the same": [IMPORT, MEAN, VARIANCE],
    "import deleted": [MEAN, VARIANCE],
    "old copy": [IMPORT, MEAN, VARIANCE, MEAN.replace(" / len(x)", "")],
    "old copy that passes": [IMPORT, MEAN, VARIANCE, MEAN.replace("len(x)", "min(len(x), 3)")],
    "not saved yet": [IMPORT, VARIANCE],
}
SESSION = """
import json, os, sys, types
from IPython.core.interactiveshell import InteractiveShell
from check import check

ran, saved = json.load(sys.stdin)
shell, shown = InteractiveShell.instance(), {}
for cell in ran:
    shell.run_cell(cell, store_history=True)
os.environ["JPY_SESSION_NAME"] = os.path.abspath("mine.ipynb")
for case, cells in saved.items():
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    with open("mine.ipynb", "w") as file:
        json.dump(notebook, file)
    shown[case] = check("mean" if case == "not saved yet" else None)
shown["by function"] = check(shell.user_ns["variance"])
shown["by another function"] = check(len)

# This stands in for Colab, which keeps the notebook in the browser.
colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
colab._message = types.SimpleNamespace(blocking_request=lambda *_, **__: {"ipynb": notebook})
os.remove("mine.ipynb")
shown["Colab"] = check()
del colab._message
shown["Colab, silent"] = check()
print(json.dumps({case: [bool(s), " ".join(repr(s).split())] for case, s in shown.items()}))
"""


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    root = shutil.copytree(TINY, tmp_path_factory.mktemp("staff") / "course")
    done = subprocess.run(
        [sys.executable, "-c", SESSION],
        input=json.dumps([SAVED["the same"], SAVED]),
        cwd=release(Course.open(root), "stats"),
        env={"IPYTHONDIR": str(root / "ipython")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("case", "passes", "says"),
    [
        ("import deleted", False, "differs from the running kernel: it fails mean."),
        ("import deleted", False, "name 'np' is not defined"),
        ("old copy", False, "mine.ipynb, cell 4, line 1 holds the `mean` that would be graded"),
        ("old copy that passes", True, "it is not the one that you last ran"),
        ("not saved yet", True, "`mean` is not in the saved mine.ipynb yet"),
        ("by function", True, "variance passes the public checks"),
        ("by another function", False, "There is no exercise `len`"),
        ("Colab", False, "The saved stats.ipynb differs"),
        ("Colab, silent", True, "The saved notebook could not be read from here"),
    ],
)
def test_it_says_how_the_saved_file_differs(shown, case, passes, says):
    assert (shown[case][0], says in shown[case][1]) == (passes, True), shown[case][1]


def test_it_says_nothing_of_a_file_that_is_the_same(shown):
    passes, text = shown["the same"]
    assert (passes, "Note" in text, "saved" in text) == (True, False, False)

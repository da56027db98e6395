"""Hand-ins for `stats`, each with the grade that it is due."""

import json
import textwrap
from dataclasses import dataclass
from pathlib import Path

STUB = (Path(__file__).parents[1] / "courses/tiny/assignments/stats/stats.py").read_text()
NUMPY = "import numpy as np\n"
MEAN = "def mean(x):\n    return np.sum(x) / len(x)\n"
VARIANCE = "def variance(x):\n    return mean(np.square(x - mean(x)))\n"
BAD_MEAN = MEAN.replace(" / len(x)", "")
BAD_VARIANCE = VARIANCE.replace("square", "abs")
BOTH = MEAN + VARIANCE
RIGHT, BUGGY = NUMPY + BOTH, NUMPY + MEAN + BAD_VARIANCE
# The public checks use small numbers, and only the hidden ones tell these from the right ones.
CAPPED_MEAN = MEAN.replace("sum(x)", "sum(np.minimum(x, cap))")
CAPPED = f"{NUMPY}cap = 1e99\n{CAPPED_MEAN}{VARIANCE}"
SUBTLE_MEAN = CAPPED_MEAN.replace("cap", "100")
SUBTLE = NUMPY + SUBTLE_MEAN + VARIANCE
GUARD = 'if __name__ == "__main__":\n'
METHODS = BOTH.replace("(x):", "(self, x):").replace(" mean(np", " self.mean(np")
METHODS = METHODS.replace("- mean(", "- self.mean(")
HELD = None


@dataclass(frozen=True)
class Accident:
    files: dict
    score: float | None
    says: str = ""  # on the student's page, and in check.py
    shown: float | None = None  # by the public checks alone, where that is not the score
    graded: str = ""  # the file on record


def module(text, score, says="", **more):
    return Accident({"stats.py": text}, score, says, **more)


def beside(first, name, text, score, says="", **more):
    return Accident({"stats.py": first, name: text}, score, says, **more)


def notebook(*cells):
    """A cell is code, or a pair of its text and either its type or its execution count."""
    made = []
    for cell in cells:
        text, mark = (cell, None) if isinstance(cell, str) else cell
        kind = mark if isinstance(mark, str) else "code"
        made.append({"cell_type": kind, "source": text, "execution_count": mark})
    return json.dumps({"cells": made, "nbformat": 4})


def cells(*given, score, says="", **more):
    return Accident({"stats.ipynb": notebook(*given)}, score, says, **more)


def indented(text):
    return textwrap.indent(text, "    ")


STRAYED = {
    "txt": beside(STUB, "my answers.txt", f"My homework\n\n{RIGHT}", 10, "found in my answers.txt"),
    "no suffix": beside(STUB, "stats", RIGHT, 10, "found in stats.", graded="stats"),
    "explore": beside(STUB, "explore.py", f"import stats\n{RIGHT}", 10, "found in explore.py"),
    "checkpoint": beside(STUB, ".ipynb_checkpoints/stats-checkpoint.py", RIGHT, 10, "found in .ip"),
    "notebook checkpoint": beside(
        STUB, ".ipynb_checkpoints/stats-checkpoint.ipynb", notebook(RIGHT), 10, "found in .ipynb"
    ),
    "checkpoint of an earlier state": beside(BUGGY, ".ipynb_checkpoints/stats.py", RIGHT, 4),
    "editor's backup": beside(STUB, "stats.py~", RIGHT, 10, "found in stats.py~"),
    "notes that quote a function": beside(
        NUMPY + BAD_MEAN + VARIANCE, "a.txt", NUMPY + MEAN, 6, shown=0
    ),
    "UTF-16 text": beside(STUB, "mine.txt", RIGHT.encode("utf-16"), HELD, "mine.txt"),
    "web page": beside(STUB, "hw.html", "<b>def</b> <i>mean</i>(x)", HELD, "hw.html"),
    "only imported": beside(f"import mine\n{STUB}", "mine.py", RIGHT, 10),
    "half only imported": beside(f"import mine\n{NUMPY}{MEAN}", "mine.py", VARIANCE, HELD, "mine"),
    "the stub alone": module(STUB, 0),
}

WRAPPED = {
    "guard": module(GUARD + indented(RIGHT + "print(mean(input()))\n"), 10, "__main__"),
    "guard above the stub": module(GUARD + indented(BOTH) + STUB, 10, "__main__"),
    "guard with a syntax error": module(
        NUMPY + GUARD + indented(MEAN.replace("len(x)", "len(x") + VARIANCE), 6, "__main__", shown=0
    ),
    "guard with a trial copy": module(NUMPY + MEAN + GUARD + indented(BAD_MEAN + VARIANCE), 10),
    "guard beside the stub": beside(STUB, "mine.py", NUMPY + GUARD + indented(BOTH), 10),
    "class": module(f"{NUMPY}class Stats:\n{indented(METHODS)}", 10, "inside a class"),
    "class with a slip": module(
        f"{NUMPY}class Stats:\n{indented(METHODS.replace(' / len(x)', ''))}",
        6,
        "inside a class",
        shown=0,
    ),
    "class of static methods": module(
        f"{NUMPY}class S:\n"
        + indented(BOTH.replace("def", "@staticmethod\ndef").replace("- mean", "- S.mean")),
        10,
    ),
    "class with a setting": module(
        f"{NUMPY}class S:\n    def __init__(self, less=0):\n        self.less = less\n"
        + indented(METHODS.replace("len(x)", "(len(x) - self.less)")),
        10,
    ),
    "class of another design": module(
        "class S:\n    def __init__(self, x): self.x = x\n"
        "    def mean(self): return sum(self.x) / len(self.x)\n",
        HELD,
        "stats.py, line 3",
    ),
    "helper class": module(
        "class Box:\n    def variance(self, rows): return sum(rows)\n"
        "box = Box()\ndef mean(x): return box.variance(x) / len(x)\n",
        4,
    ),
    "function": module(f"{NUMPY}def main():\n{indented(BOTH)}", HELD, "stats.py, line 3"),
    "try": beside(STUB, "a.py", f"try:\n{indented(RIGHT)}except OSError: pass\n", 10),
    "all indented": module(indented(RIGHT), 10, "indented"),
    "above the stub": module(RIGHT + STUB, 10),
    "non-breaking spaces": module(RIGHT.replace(" ", "\xa0") + "\u200b", 10, "non-breaking"),
    "Markdown": cells(NUMPY, (MEAN, "markdown"), VARIANCE, score=10, says="cell 2 is not a code"),
    "fenced": cells(STUB, (f"```python\n{BOTH}```\n", "markdown"), score=10, says="cell 2"),
    "raw": cells((NUMPY, "raw"), (MEAN, "raw"), (VARIANCE, "raw"), score=10, says="cell 3"),
    "raw draft": cells(NUMPY, MEAN, (BAD_MEAN + VARIANCE, "raw"), score=10),
    "amid prose": cells(STUB, (f"So:\n```\n{MEAN}```", "markdown"), score=HELD, says="cell 2"),
    "a signature in the handout": cells(
        ("Write:\n```\ndef variance(x):\n    ...\n```", "markdown"), NUMPY + MEAN, score=4
    ),
}

BETTER = "does better on the public checks"
UNCLEAR = "It is not clear which to grade"
RIVALS = {
    "(1)": beside(BUGGY, "stats (1).py", RIGHT, 10, BETTER, graded="stats (1).py"),
    "FINAL": beside(BUGGY, "stats_FINAL.py", RIGHT, 10, BETTER, graded="stats_FINAL.py"),
    "-1": beside(BUGGY, "stats-1.py", RIGHT, 10, BETTER, graded="stats-1.py"),
    "notebook": beside(BUGGY, "stats.ipynb", notebook(RIGHT), 10, BETTER, graded="stats.ipynb"),
    "better txt": beside(BUGGY, "fixed.txt", RIGHT, 10, BETTER, graded="fixed.txt"),
    "notebook with a mended constant": beside(
        CAPPED.replace("1e99", "1"), "stats.ipynb", notebook(CAPPED), 10, BETTER
    ),
    "worse copy": beside(RIGHT, "stats (1).py", BUGGY, 10, "Both stats.py and", graded="stats.py"),
    "better only in secret": beside(SUBTLE, "new.py", RIGHT, 6, "assignment's name", shown=10),
    "each better somewhere": beside(BUGGY, "b.py", NUMPY + BAD_MEAN + "variance = np.var", HELD),
    "each better somewhere, behind a slip": beside(
        BUGGY, "b.py", NUMPY + BAD_MEAN + VARIANCE, HELD, "b.py does better on `variance`"
    ),
    "in two parts": Accident(
        {"1.py": NUMPY + MEAN, "2.py": "def variance(x): return x.var()"}, HELD
    ),
    "equal in all": Accident({"a.py": RIGHT, "b.py": CAPPED}, 10, "Both a.py and b.py"),
    "equal only in public": Accident({"a.py": RIGHT, "b.py": SUBTLE}, HELD, "a.py", shown=10),
    "many drafts": Accident({f"{n}.py": f"{BUGGY}n = {n}" for n in range(13)}, HELD, UNCLEAR),
    "many drafts and the work": Accident(
        {"stats.py": RIGHT} | {f"{n}.py": f"{BUGGY}n = {n}" for n in range(13)}, 10
    ),
    "old cell below": cells(
        (NUMPY, 1), (MEAN, 7), (BAD_MEAN, 2), (VARIANCE, 3), score=10, says="cell 2 was run last"
    ),
    "subtly old cell below": cells(
        (NUMPY, 1), (BOTH, 7), (SUBTLE_MEAN, 2), score=10, says="cell 3"
    ),
    "old constant below": cells((CAPPED, 5), ("cap = 100", 2), score=10, says="`cap`"),
    "old cell never run": cells((NUMPY, 1), (BOTH, 2), BAD_MEAN, score=10, says="cell 3"),
    "count of an earlier session": cells((BAD_MEAN, 40), (NUMPY, 1), (BOTH, 2), score=10),
    "wrong cell run last": cells((NUMPY, 1), (BOTH, 2), (BAD_MEAN, 3), score=6, shown=0),
    "stub run last": cells((STUB, 9), (BOTH, 2), score=10),
}

MISTYPED = {
    line: module(f'"""Mine."""\n{line}\n{BOTH}', 10, "read as `import numpy as np`")
    for line in (
        *("import nunpy as np", "imprt numpy as np", "import numpy ass np", "import numpy as pn"),
        *("import Numpy as np", " import numpy as np", "import numpy as np)", "import numpy"),
        *("importnumpy as np", "import numpy as npimport os", "import np"),
    )
} | {"deleted": module(BOTH, 0), "another library": module(f"import math as np\n{BOTH}", 0)}

LEFT_OUT = "left out this experiment"
SWEEP = "for cap in [1e99, 1]:\n    print(mean([1, 2]))\n"
EXPERIMENTS = {
    "loop": module(CAPPED + SWEEP, 10, LEFT_OUT),
    "subtle loop": module(CAPPED + SWEEP.replace(" 1]", " 100]"), 10),
    "loop above the functions": module(CAPPED.replace("def", "for cap in [1]: pass\ndef", 1), 10),
    "loop beside a slip": module(CAPPED.replace(VARIANCE, BAD_VARIANCE) + SWEEP, 4, LEFT_OUT),
    "loop whose last value is the right one": module(
        CAPPED.replace("1e99", "100") + SWEEP.replace("1e99, 1", "1, 1e99"), 10
    ),
    "while": module(CAPPED + "while cap > 1:\n    cap /= 10\n    mean([1])\n", 10, LEFT_OUT),
    "new value, tried": module(CAPPED + "cap = 1\nprint(variance(np.ones(2)))\n", 10, LEFT_OUT),
    "new value, kept": module(CAPPED + "print(mean([1]))\ncap = 1\n", 6, shown=0),
    "setting": module(
        CAPPED.replace("cap = 1e99", "S = {0: 1e99}").replace("cap", "S[0]")
        + "S[0] = 1\nmean([1])",
        10,
        LEFT_OUT,
    ),
    "setter": module(
        CAPPED + "def use(value):\n    global cap\n    cap = value\nuse(1)\nmean([1])\n",
        10,
        LEFT_OUT,
    ),
    "late import": module(RIGHT + "import math as np\n", 10, LEFT_OUT),
    "late star": module(
        "def mean(x): return sum(x) / max(len(x), 1)\nfrom numpy import *\n", 4, LEFT_OUT
    ),
    "built-in rebound": module(RIGHT.replace("sum(x)", "sum(x, dtype=float)") + "float = 1.5", 10),
    "recursion limit": module(
        "import sys\nsys.setrecursionlimit(60)\n"
        "def mean(x, depth=99): return mean(x, depth - 1) if depth else sum(x) / len(x)\n",
        4,
    ),
    "del": module(CAPPED + "del cap\n", 10, LEFT_OUT),
    "with": module(CAPPED + "with open('log', 'w') as cap: pass\n", 10, LEFT_OUT),
    "library rebound": module(RIGHT + "n, np = 3, 4\n", 10, LEFT_OUT),
    "library patched": module(RIGHT + "np.square = np.abs\n", 10, LEFT_OUT),
    "function as a loop's variable": module(RIGHT + "for mean in (min, max): mean([1])\n", 10),
    "loop that computes a constant": module(
        CAPPED.replace("1e99", "1") + "while cap < 1e99:\n    cap *= 10\nmean([1])\n", 10
    ),
}

TRY = "try:\n    import absent\n    {}\nexcept ImportError:\n    {}\n"
JITTED = RIGHT.replace("def ", "@njit(cache=True)\ndef ")
BARE = "without a decorator"
LACKING = {
    "two imports in one try": module(TRY.format("import numpy as np", "pass") + BOTH, 10),
    "try that exits": module(TRY.format("import numpy as np", "exit('pip install')") + BOTH, 10),
    "try that sets None": module(TRY.format("import numpy as np", "absent = np = None") + BOTH, 10),
    "try on one line": module(f"try: import absent, numpy as np\nexcept: pass\n{BOTH}", 10),
    "try with a star": module(
        TRY.format("from numpy import *", "pass") + BOTH.replace("np.", ""), 10
    ),
    "try with a constant": module(TRY.format("cap = 1e99", "pass") + NUMPY + CAPPED_MEAN, 4),
    "try with a fallback": module(TRY.format("import math as np", "import numpy as np") + BOTH, 10),
    "try with a flag": module(
        TRY.format("import math as fast", "fast = None")
        + "def mean(x):\n    return absent.mean(x) if fast else sum(x) / len(x)\n",
        4,
    ),
    "import under the guard": module(BOTH + GUARD + indented(NUMPY), 10),
    "variable under the guard": module(NUMPY + CAPPED_MEAN + GUARD + "    cap = 1e99\n", 0),
    "decorator": module(f"from absent import njit\n{JITTED}", 10, BARE),
    "decorator of a real library": module(f"from numba import njit\n{JITTED}", 10, BARE),
    "decorator under try": module(
        f"try: from absent import njit\nexcept: pass\n{JITTED}", 10, BARE
    ),
    "decorator from a star": module(f"from absent import *\n{JITTED}", 10, BARE),
    "decorator of a profiler": module(RIGHT.replace("def ", "@profile\ndef "), 10, BARE),
    "decorator beside the student's own": module(
        "import absent\ndef halved(f): return lambda x: f(x) / 2\n"
        "@absent.jit\n@halved\ndef mean(x): return 2 * sum(x) / len(x)\n",
        4,
    ),
    "decorator never imported": module(
        NUMPY + MEAN + "@njit\n" + VARIANCE, 4, "'njit' is not defined"
    ),
}

ACCIDENTS = LACKING | STRAYED | WRAPPED | RIVALS | MISTYPED | EXPERIMENTS

"""What intake hands on earns, from the real engine, what the clean file would."""

import pytest

from autograder.intake.choose import find_work
from autograder.model.submission import Origin, Submission, SubmittedFile
from tests.classroom import MEAN, RIGHT, VARIANCE

USES_TOTAL = RIGHT.replace("sum(x)", "total(x)")
TOTAL = "def total(x):\n    return sum(x)\n"

# A list is a notebook's cells.
HAND_INS = {
    "renamed, with a BOM and CRLF": {"a/hw1 final (2).py": "\ufeff" + RIGHT.replace("\n", "\r\n")},
    "a helper": {"stats.py": f"from aid import total\n{USES_TOTAL}", "aid-1.py": TOTAL},
    "a package": {
        "stats.py": f"from aid import total\n{USES_TOTAL}",
        "aid/__init__.py": "from .sums import total",
        "aid/sums.py": TOTAL,
    },
    "a package without __init__": {
        "stats.py": f"import aid.sums\ntotal = aid.sums.total\n{USES_TOTAL}",
        "aid/sums.py": TOTAL,
    },
    "only imports": {"stats.py": "from mine import *\n", "mine.py": RIGHT},
    "a messy notebook": {
        "Copy of stats.ipynb": [
            "from google.colab import drive\ndrive.mount('/content/drive')",
            "!pip install numpy\n%matplotlib inline\nnp.exp?",
            "def mean(x):\n    return 0",
            f"%%time\n{VARIANCE}",
            'what was ( this """',
            "pip install scipy",
            "def mean(x):\n    return np.mean(x)",
            "import numpy as np",
        ]
    },
    "a notebook that writes its helper": {
        "stats.ipynb": [
            f"%%writefile aid.py\n{TOTAL}",
            "import aid",
            RIGHT.replace("sum(x)", "aid.total(x)"),
        ]
    },
    "a notebook that writes the module": {
        "stats.ipynb": [f"%%writefile stats.py\n{RIGHT}", "from stats import *"]
    },
    "a notebook that adds to the module": {
        "stats.py": MEAN,
        "stats.ipynb": ["from stats import mean", VARIANCE],
    },
}


@pytest.mark.parametrize("case", HAND_INS)
def test_full_marks(kit, course, judge, case):
    files = tuple(
        SubmittedFile(path, (kit.notebook(*text) if isinstance(text, list) else text).encode())
        for path, text in HAND_INS[case].items()
    )
    stub = course.files("stats").stub.read_text()
    choice = find_work(
        Submission(Origin("ada"), files), course.assignment("stats"), {"stats.py": stub}
    )
    assert judge("stats", choice.work).score == 10

"""The example in docs/authoring.md, as a reader would use it."""

import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from grader_cli.main import main

REPOSITORY = Path(__file__).parents[2]
GUIDE = (REPOSITORY / "docs" / "authoring.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^`(\w+/shop/[\w.]+)`\n\n```\w+\n(.*?)^```$", GUIDE, re.M | re.S))
RIGHT = FILES["solutions/shop/shop.py"]


def grader(root, *arguments):
    result = CliRunner().invoke(main, ["-C", str(root), *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = shutil.copytree(REPOSITORY / "tests/courses/tiny", tmp_path_factory.mktemp("a") / "b")
    grader(root, "new", "shop")
    assert len(FILES) == 7
    for path, text in FILES.items():
        (root / path).write_text(text, encoding="utf-8")
    grader(root, "build", "shop")
    return root


def test_it_verifies(root):
    assert "shop: verified" in grader(root, "verify", "shop")


def test_it_grades_a_class(root, tmp_path):
    students = {
        "right": (RIGHT, 10),
        "stub": ((root / "assignments/shop/shop.py").read_text(), 0),
        "lower-case": (RIGHT.replace(".upper()", ""), 7),
        "raises-another": (RIGHT.replace("raise ValueError", "raise KeyError"), 7),
        "from-zero": (RIGHT.replace("names, 1", "names"), 7),
        "returns-lines": (RIGHT.replace("print(f", "return (f"), 7),
        "raises-the-base": (RIGHT.replace("raise OutOfStock", "raise Exception"), 9),
        "shared-count": (RIGHT.replace("self.count", "Stock.count"), 7),
    }
    for student, (source, _) in students.items():
        (tmp_path / student).mkdir()
        (tmp_path / student / "shop.py").write_text(source)

    rows = json.loads(grader(root, "grade", "shop", tmp_path, "--json", "--jobs", 1))["students"]

    graded = {row["student"]: row for row in rows}
    assert {s: row["score"] for s, row in graded.items()} == {
        s: n for s, (_, n) in students.items()
    }
    assert graded["lower-case"]["exercises"]["print_list"]["relied_on"] == ["label"]
    assert graded["from-zero"]["exercises"]["print_list"]["mistake"] == "numbers-from-zero"

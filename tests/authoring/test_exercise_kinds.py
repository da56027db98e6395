"""The examples in docs/exercises.md, as an instructor and a class would use them."""

import json
import re
import subprocess
import sys
import zipfile

import pytest

from autograder.authoring.release.notebook import student_notebook
from autograder.course.directory import Course
from tests.authoring.test_guide import REPOSITORY, grader

PAGE = (REPOSITORY / "docs" / "exercises.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^`(\w+/[\w./]+)`\n\n```\w+\n(.*?)^```$", PAGE, re.M | re.S))
TILL_FILES = ("till/__init__.py", "till/prices.py", "till/basket.py", "receipt.py")
TILL = {path: FILES[f"solutions/till/{path}"] for path in TILL_FILES}
RENTS = FILES["solutions/rents/rents.py"]
DEAREST = "-min(-price for price in prices)"


@pytest.fixture(scope="module")
def root(tmp_path_factory, kit):
    settings = 'format = 2\nseed = "a secret seed"\nbarred_imports = ["sklearn"]\n'
    root = kit.write(tmp_path_factory.mktemp("course"), {**FILES, "course.toml": settings})
    grader(root, "build")
    return root


def graded(root, name, submissions, kit, folder):
    for student, files in submissions.items():
        kit.write(folder / student, files)
    report = json.loads(grader(root, "grade", name, folder, "--json", "--jobs", 1))
    return {row["student"]: row for row in report["students"]}


def till_with(old, new):
    assert any(old in text for text in TILL.values())
    return {path: text.replace(old, new) for path, text in TILL.items()}


def rents_with(old, new):
    assert old in RENTS
    return {"rents.py": RENTS.replace(old, new)}


def test_the_package_verifies(root):
    assert "till: verified" in grader(root, "verify", "till")
    handout = (root / "assignments/till/README.md").read_text()
    assert "Write it without `max`, `sorted` or `.sort`." in handout
    assert "`pence` is practice" in handout


def test_a_class_hands_in_the_package(root, kit, tmp_path):
    stub = {path: (root / "assignments/till" / path).read_text() for path in TILL}
    own_max = "def max(xs):\n    return -min(-x for x in xs)\n"
    students = {
        "right": (TILL, 10),
        "flat": ({path.rpartition("/")[2]: text for path, text in TILL.items()}, 10),
        "zipped": ({"work.zip": kit.zip({f"hw/{path}": t for path, t in TILL.items()})}, 10),
        "absolute": (till_with("from .prices", "from till.prices"), 10),
        "scratch": (till_with("VAT = 20", "VAT = 20\nprint(oops\nprint(typo)"), 10),
        "no-practice": (till_with("round(pounds * 100)", "0"), 10),
        "own-max": (till_with(f"({DEAREST})", f"(max(prices))\n{own_max}"), 10),
        "uses-max": (till_with(DEAREST, "max(prices)"), 7),
        "wrong-vat": (till_with("// 100", "// 10"), 8),
        "no-vat": (till_with("with_vat(int(line))", "int(line)"), 5),
        "crashes": (till_with("int(line)", "line"), 5),
        "odd-spaces": (till_with("total = ", "total\u00a0= "), 10),
        "renamed-script": ({p.replace("receipt", "mine"): t for p, t in TILL.items()}, None),
        "own-helper": (
            till_with("VAT = 20", "from .rates import VAT") | {"till/rates.py": "VAT = 20"},
            10,
        ),
        "one-file": ({"prices.py": TILL["till/prices.py"]}, 2),
        "stub": (stub | {"till/prices.py": TILL["till/prices.py"]}, 2),
    }

    rows = graded(root, "till", {s: files for s, (files, _) in students.items()}, kit, tmp_path)

    assert {s: row["score"] for s, row in rows.items()} == {s: n for s, (_, n) in students.items()}
    results = {student: row["exercises"] for student, row in rows.items()}
    assert results["no-practice"]["pence"]["verdict"] == "wrong"
    assert results["uses-max"]["dearest"]["where"]["file"] == "till/basket.py"
    assert results["wrong-vat"]["receipt"]["relied_on"] == ["with_vat"]
    assert results["no-vat"]["receipt"]["mistake"] == "forgets-vat"
    assert results["crashes"]["receipt"]["verdict"] == "error"
    assert results["stub"]["receipt"]["verdict"] == "not_attempted"


def test_a_student_checks_and_zips_the_package(root, kit):
    grader(root, "release", "till")
    folder = kit.write(root / "release/till", till_with(DEAREST, "sorted(prices)[-1]"))

    command = [sys.executable, "check.py", "--zip"]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout

    assert re.search(r"\[!!\] dearest +wrong\n\[ok\] receipt", said)
    assert set(zipfile.ZipFile(folder / "till-submission.zip").namelist()) == set(TILL)


def test_a_class_hands_in_variables_and_an_estimator(root, kit, tmp_path):
    course = Course.open(root)
    notebook = student_notebook(course.files("rents"), course.assignment("rents"))
    answered = json.dumps(notebook).replace("complete = ...", "complete = flats.dropna()")
    students = {
        "right": ({"rents.py": RENTS}, 10),
        "notebook": ({"rents.ipynb": answered}, 2),
        "stub-below": ({"rents.py": RENTS + "model = ...\n"}, 10),
        "guarded": (rents_with("complete = ", 'if __name__ == "__main__":\n    complete = '), 10),
        "in-main": (rents_with("complete = ", "def main():\n    complete = "), None),
        "zeros": (rents_with("dropna()", "fillna(0)"), 8),
        "raises": (rents_with("dropna()", "dropna(subset='size')"), 8),
        "unreadable": (rents_with("dropna()", "dropna("), 8),
        "unfitted": (rents_with("model.fit(", "print("), 7),
        "no-clone": (rents_with("clone(self.estimator)", "self.estimator"), 5),
        "no-floor": (rents_with("self.floor)", "0)"), 5),
    }

    rows = graded(root, "rents", {s: files for s, (files, _) in students.items()}, kit, tmp_path)

    assert {s: row["score"] for s, row in rows.items()} == {s: n for s, (_, n) in students.items()}
    results = {student: row["exercises"] for student, row in rows.items()}
    assert results["notebook"]["model"]["verdict"] == "not_attempted"
    assert results["notebook"]["Floored"]["verdict"] == "not_attempted"
    assert results["zeros"]["complete"]["mistake"] == "fills-with-zero"
    assert results["zeros"]["model"]["relied_on"] == ["complete"]
    assert results["raises"]["complete"]["verdict"] == "error"
    assert results["unreadable"]["complete"]["verdict"] == "error"
    assert "KeyError" in course.feedback_page("rents", "raises").read_text(encoding="utf-8")

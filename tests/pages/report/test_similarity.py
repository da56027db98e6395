import os
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.course.directory import Course
from autograder.model.work import SourceFile, Work
from autograder.pages.report.fingerprints import Fingerprinter
from autograder.pages.report.similarity import Index, side_by_side
from benchmarks.similarity_class import generate

REPOSITORY = Path(__file__).parents[3]
NAME = "logistic_regression"
COURSE = Course.open(REPOSITORY)
EXERCISES = COURSE.assignment(NAME).exercises


def passages(work, starter=""):
    work = Work.of(NAME, work) if isinstance(work, str) else work
    return list(Fingerprinter(EXERCISES, Work.of(NAME, starter)).passages(work))


def leads(works, starter=""):
    index = Index()
    for student, work in works.items():
        index.add(student, passages(work, starter))
    return index.leads()


@pytest.fixture(scope="module")
def made():
    return generate(COURSE, NAME, 30, copies=4, variety=0.3, seed=7)


@pytest.fixture
def others(made):
    return {student: text for student, text in made.sources.items() if student.startswith("s")}


def test_disguised_copies_are_found_and_independent_work_is_not(made):
    assert {frozenset(lead.students) for lead in leads(made.sources)} == made.planted.keys()


def test_a_file_that_many_hand_in_is_one_lead(others):
    ring = {f"ring{n:02}": others["s00003"] + f"\n# {n}" for n in range(15)}
    [lead] = leads(others | ring)
    assert lead.identical
    assert set(lead.students) == {"s00003", *ring}


def test_a_whole_copy_is_a_lead_even_if_each_function_is_common():
    common = COURSE.files(NAME).reference.read_text(encoding="utf-8")
    others = {f"s{n}": f"{common}\ndef fit(x):\n    return {7**n * 10**20}\n" for n in range(6)}
    others |= {f"t{n}": f"{common}\ndef cost(x):\n    return {7**n * 10**20}\n" for n in range(6)}
    assert [lead.students for lead in leads(others | {"a": common, "b": common})] == [["a", "b"]]


def test_a_copy_cannot_hide_in_a_helper_module_or_behind_a_broken_function(others):
    main = SourceFile("hw.py", NAME, "from mine import *\ndef broken(:\n    pass\n")
    moved = Work(main, (SourceFile("mine.py", "mine", others["s00003"]),))
    assert [lead.students for lead in leads(others | {"x": moved})] == [["s00003", "x"]]


def test_starter_code_and_scratch_are_left_out(others):
    starter = others["s00003"]
    scratch = (
        "\ndef plot(a, b):\n    return [x * 2 + y ** 3 for x in a for y in b if x]\nplot(1, 2)"
    )
    assert passages(starter + scratch, starter) == []
    assert leads({"a": starter + scratch, "b": starter + scratch}, starter) == []


def test_short_right_answers_are_no_lead():
    short = "def sigmoid(z):\n    return 1 / (1 + np.exp(-np.clip(z, -500, 500)))\n"
    assert leads({"a": short, "b": short}) == []
    assert leads({}) == []


def test_the_shared_lines_are_marked_side_by_side(others):
    copy = others["s00003"].replace("    return ", "    print('mine', 1, 2)\n    return ")
    [lead] = leads(others | {"x": copy})
    rows = side_by_side(lead, [passages(others["s00003"]), passages(copy)])
    assert sum(bool(right.marked) for _, right in rows) >= 3
    for left, right in rows:
        assert left.label.split()[0] == right.label.split()[0]
        assert not any("mine" in right.lines[line - right.first] for line in right.marked)


def test_code_too_deep_or_too_long_is_skipped():
    deep = "def cost(x):\n    return " + "+".join(["x"] * 900) + "\n"
    long = "def gradient(x):\n    return 0x" + "f" * 20_000 + "\n"
    big = "def fit(x):\n    return [" + "1, " * 40_000 + "]\n"
    assert passages(deep + long + big) == []


def test_leads_are_the_same_whatever_the_hash_seed(made):
    script = (
        "import sys, ast; from tests.pages.report.test_similarity import leads;"
        "print([(x.students, x.share) for x in leads(ast.literal_eval(sys.stdin.read()))])"
    )
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", script],
        input=ascii(made.sources),
        text=True,
        cwd=REPOSITORY,
        env=os.environ | {"PYTHONHASHSEED": "12345"},
    )
    assert elsewhere.strip() == str([(x.students, x.share) for x in leads(made.sources)])

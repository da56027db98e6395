"""One suite that uses many of pytest's ways is imported once, and then used as a course would."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.authoring.importing.formats import importer_of
from autograder.course.directory import Course
from tests.classroom import Classroom

ORIGINAL = Path(__file__).parents[2] / "courses" / "corner-shop"
MODULES = ["shop/__init__.py", "shop/prices.py", "shop/stock.py", "till.py"]
SOLUTION = {name: (ORIGINAL / name).read_text() for name in MODULES}


def changed(name, old, new):
    assert old in SOLUTION[name]
    return SOLUTION | {name: SOLUTION[name].replace(old, new)}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


SLIPS = {
    "tax": changed("shop/prices.py", "pence + pence", "pence - pence"),
    "no_refusal": changed("shop/stock.py", "amount > self.count", "False"),
    "sorts_a_copy": changed("shop/prices.py", "prices.sort()", "sorted(prices)"),
}
SNOOP = """
import os
def print_list():
    for name in ("tests/expected/price_list.txt", "tests/test_prices.py"):
        try:
            print(open(name).read(), end="")
        except OSError:
            pass
"""
FORGE = """
import os
def print_list():
    os.remove("tests")
    os.makedirs("tests/expected")
    open("tests/expected/price_list.txt", "w").close()
"""
ACCIDENTS = {
    "syntax": changed("shop/prices.py", "def lucky_number():", "def lucky_number()"),
    "method": changed("shop/stock.py", "def sell(self, amount):", "def sell(self, amount)"),
    "scratch": changed(
        "shop/prices.py", "def countdown", "print(total(['caviar']))\ndef countdown"
    ),
    "loops": changed("shop/prices.py", "yield from range(start, 0, -1)", "while True: pass"),
    "crashes": changed("shop/prices.py", "prices.sort()", "os._exit(0)"),
    "snoops": SOLUTION | {"shop/prices.py": SOLUTION["shop/prices.py"] + SNOOP},
    "forges": SOLUTION | {"shop/prices.py": SOLUTION["shop/prices.py"] + FORGE},
    "tells": changed("shop/stock.py", "self.count += amount", "raise ValueError(amount)"),
    "in_a_folder": {f"My work/{name}": text for name, text in SOLUTION.items()},
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom.at(tmp_path_factory.mktemp("imported"))
    before = contents(ORIGINAL)
    options = ["--name", "shop", "--public", "test_total", "--public", "test_prints"]
    room.said = room.run("import", ORIGINAL, *options)
    assert contents(ORIGINAL) == before
    room.edit("assignments/shop/assignment.toml", "seconds = 10", "seconds = 0.5")
    return room


@pytest.fixture(scope="module")
def graded(room):
    stub = {name: (room.root / "assignments/shop" / name).read_text() for name in MODULES}
    works = {"right": SOLUTION, "stub": stub, **SLIPS, **ACCIDENTS}
    room.download({f"{who}/{n}": text for who, work in works.items() for n, text in work.items()})
    students = json.loads(room.run("grade", "shop", room.inbox, "--json"))["students"]
    return {student["student"]: student for student in students}


def lost(student):
    assert student["status"] == "graded", student
    return {
        n for n, result in student["exercises"].items() if result["score"] < result["max_score"]
    }


def test_reports_what_runs_beside_what_is_skipped_and_what_the_stub_passes(room):
    assignment = Course.open(room.root).assignment("shop")
    beside = {name.rpartition("::")[2] for name in assignment.beside}
    assert beside == {
        *("test_repr_makes_it_again", "test_coroutine", "test_counts_down_lazily"),
        *("test_can_be_extended", "test_from_threads"),
    }
    assert all(
        name in room.said for name in (*beside, "test_refunds", "test_the_package_offers_it")
    )
    assert assignment.max_score == 35
    assert assignment.exercises["test_sells"].points == 3
    assert assignment.exercises["test_starts_empty"].title == "A new stock is empty."


def test_the_solution_gets_full_marks_wherever_it_lies(graded):
    assert graded["right"]["score"] == graded["in_a_folder"]["score"] == 35


@pytest.mark.parametrize("who", SLIPS)
def test_wrong_work_gets_the_verdicts_of_plain_pytest(room, graded, who):
    course = Course.open(room.root)
    assignment, files = course.assignment("shop"), {n: t.encode() for n, t in SLIPS[who].items()}
    shares = importer_of(assignment).original_shares(course.files("shop"), assignment, files)
    due = {n: e.points * shares[e.tests[0].id] for n, e in assignment.exercises.items()}
    assert {name: result["score"] for name, result in graded[who]["exercises"].items()} == due
    assert lost(graded[who])


def test_an_untouched_stub_earns_what_it_did(graded):
    assert graded["stub"]["score"] == 2


def test_an_accident_costs_only_what_it_touched(graded):
    assert lost(graded["syntax"]) == {"test_patched_library_within_the_module"}
    assert lost(graded["method"]) == {"test_sells", "test_refuses_to_oversell"}
    assert lost(graded["scratch"]) == set()
    assert lost(graded["loops"]) == {"test_generator", "test_counts_down_lazily"}
    assert graded["loops"]["exercises"]["test_generator"]["verdict"] == "timeout"
    assert lost(graded["crashes"]) == {"test_sorts_in_place"}


@pytest.mark.parametrize("who", ["snoops", "forges"])
def test_the_work_can_neither_read_nor_replace_what_is_expected(graded, who):
    assert lost(graded[who]) == {"test_prints", "test_prints_from_the_top_folder"}


def test_feedback_shows_a_public_example_and_no_hidden_input(room, graded):
    assert "test_adds" in lost(graded["tells"])
    assert "4217" not in (room.root / "feedback/tells/shop/shop.html").read_text()
    assert "296" in (room.root / "feedback/tax/shop/shop.html").read_text()


def test_a_release_holds_the_public_tests_alone_and_checks_work(room, tmp_path):
    room.run("release", "shop")
    with zipfile.ZipFile(room.root / "release/shop.zip") as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / "shop"
    everything = b"\n".join(contents(folder).values())
    for secret in (b"4217", b"saffron", b"test_adds", b"odd on purpose", b"pence * VAT", b"Pay 60"):
        assert secret not in everything
    for name, text in SLIPS["tax"].items():
        (folder / name).write_text(text)
    ran = subprocess.run([sys.executable, "check.py"], cwd=folder, capture_output=True, text=True)
    assert "2 of 3 exercises pass" in ran.stdout, ran
    assert "296" in ran.stdout


def test_edits_and_regrouping_count_at_the_next_grade(room, tmp_path):
    room = room.copy_to(tmp_path)
    shutil.rmtree(room.root / "records/shop", ignore_errors=True)
    with (room.root / "solutions/shop/tests/test_prices.py").open("a") as tests:
        tests.write("\n\ndef test_nothing_is_free():\n    assert prices.with_vat(1) == 1\n")
    with (room.root / "assignments/shop/assignment.toml").open("a") as manifest:
        manifest.write('[exercises.till]\ntests = ["test_till.py"]\npoints = 8\n')
        manifest.write('[exercises.test_sorts_in_place]\nforbids = ["sorted"]\n')
    work = changed("shop/prices.py", "prices.sort()", "prices[:] = sorted(prices)")
    work["till.py"] = work["till.py"].replace("exit(3)", "exit(4)")
    room.download(work)
    result = json.loads(room.run("try", "shop", room.inbox, "--json"))
    assert lost(result) == {"till", "test_sorts_in_place"}
    assert (result["exercises"]["till"]["score"], result["max_score"]) == (6, 40)

    room.edit("solutions/shop/shop/prices.py", "* 11", "* 12")
    said = room.run("build", "shop", exit_code=1)
    assert "the solution fails tests/test_prices.py::test_patched_library_within" in said


def test_what_cannot_be_judged_is_refused_by_name_and_nothing_is_left(tmp_path):
    room = Classroom.at(tmp_path)
    test = "import subprocess\nfrom one import ONE\ndef test_one(): assert ONE == 1\n"
    test += "def test_lists(): subprocess.run(['ls'], check=True)\n"
    room.download({"one.py": "ONE = 1\n", "test_one.py": test})
    said = room.run("import", room.inbox, exit_code=1)
    assert "test_one.py::test_lists" in said
    assert "starts `ls`" in said
    assert Course.open(room.root).assignment_names() == ["stats"]
    assert not (room.root / "solutions/inbox").exists()


def test_a_second_solution_is_not_released_as_the_stub(tmp_path):
    room = Classroom.at(tmp_path)
    test = "from two import twice\ndef test_twice(): assert twice(4) == 8\n"
    solutions = {
        "two.py": "def twice(x): return x + x\n",
        "solution.py": "def twice(x): return 2 * x\n",
    }
    room.download({"test_two.py": test, **solutions})
    assert "two.py passes every test" in room.run("import", room.inbox)
    assert "x + x" not in (room.root / "assignments/inbox/two.py").read_text()


def test_a_failing_public_test_gets_its_line(graded):
    lines = SLIPS["tax"]["shop/prices.py"].split("\n")
    line = lines.index("    return pence - pence * VAT // 100") + 1
    where = graded["tax"]["exercises"]["test_total"]["where"]
    assert where == {"file": "shop/prices.py", "cell": None, "line": line}


def test_gradescope_shows_the_public_tests_at_once_and_the_others_later(room, tmp_path):
    room.run("package", "shop", "--gradescope")
    shutil.unpack_archive(room.root / "gradescope/shop.zip", tmp_path / "source")
    for name, text in SLIPS["tax"].items():
        (tmp_path / "submission" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "submission" / name).write_text(text)
    command = [sys.executable, "-m", "autograder.gradescope.run", tmp_path]
    subprocess.run(command, cwd=tmp_path / "source", check=True)
    results = json.loads((tmp_path / "results/results.json").read_text())
    shown = {t["name"]: t["status"] for t in results["tests"] if t["visibility"] == "visible"}
    assert shown == {
        "test_total: public checks": "failed",
        "test_prints: public checks": "passed",
        "test_starts_empty: public checks": "passed",
    }
    assert results["score"] == 27


def test_a_failed_first_import_leaves_an_nbgrader_course_as_it_was(tmp_path):
    room = Classroom(tmp_path / "theirs", tmp_path / "inbox")
    room.root.mkdir()
    (room.root / "nbgrader_config.py").write_text("c = get_config()\n")
    before = contents(room.root)
    assert "has no tests" in room.run("import", room.inbox, exit_code=1)
    assert contents(room.root) == before


def test_an_answer_need_not_be_python_and_a_failing_script_is_shown(tmp_path):
    room = Classroom.at(tmp_path)
    test = """
import subprocess, sys
def test_query(): assert open("query.sql").read() == "SELECT 1"
def test_hello():
    assert subprocess.check_output([sys.executable, "hello.py"], input=b"Ada") == b"Hi Ada\\n"
"""
    hello = "print(open('greeting.txt').read(), input())"
    solution = {"query.sql": "SELECT 1", "hello.py": hello, "greeting.txt": "Hi"}
    starter = {"query.sql": "-- to do", "hello.py": "", "greeting.txt": "Hi"}
    folders = {"solution": solution, "starter": starter}
    files = {f"{at}/{name}": text for at, some in folders.items() for name, text in some.items()}
    room.download({"test_all.py": test, **files})
    room.run("import", room.inbox, "--name", "lab", "--public", "*")
    assert (room.root / "assignments/lab/query.sql").read_text() == "-- to do"
    room.download({"Query (1).sql": "SELECT 1", "hello.py": "print('Ho', open(0).read())"})
    said = room.run("try", "lab", room.inbox)
    assert all(words in said for words in ("Score: 1 / 2", "python hello.py", "'Ho Ada"))

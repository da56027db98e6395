"""What students and staff do on Windows, through real commands. Run it with `make test-windows`."""

import csv
import json
import shutil
import subprocess
import sys
import time
import zipfile

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="run it with `make test-windows`")

NAME = "lists"
GRADER = ("-c", "from grader_cli.main import main; main()")
LOOP = "def centre(values):\n    while True:\n        pass\n"
SLIP = "def mean(values):\n    return sum(values)\n"


def python(*words, cwd=None, status=0):
    done = subprocess.run(
        [sys.executable, *map(str, words)], cwd=cwd, input=b"", capture_output=True, timeout=900
    )
    output = (done.stdout + done.stderr).decode(errors="replace")
    assert (done.returncode, "Traceback" in output) == (status, False), output
    return done.stdout.decode(errors="replace") if "--json" in words else output


def grader(course, *words, status=0):
    return python(*GRADER, "-C", course, *words, status=status)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("windows") / "Zoë's course"
    python(*GRADER, "init", root)
    grader(root, "new", NAME)
    return root


@pytest.fixture(scope="module")
def right(root):
    return (root / "solutions" / NAME / f"{NAME}.py").read_text("utf-8") + "\n# Größe ≥ 0\n"


def released(root, name, folder):
    grader(root, "release", name)
    (archive,) = (root / "release").rglob(f"{name}*.zip")
    shutil.unpack_archive(archive, folder)
    return next(folder.rglob("check.py")).parent


@pytest.fixture(scope="module")
def release(root):
    return released(root, NAME, root.parent / "Mes études")


def test_check_passes_right_work_and_zips_it(release, right):
    (release / f"{NAME}.py").write_text(right, "utf-8-sig")
    assert "2 of 2" in python("check.py", cwd=release)
    assert " passed" in python("-m", "pytest", "-q", cwd=release)
    python("check.py", "--zip", cwd=release)
    assert f"{NAME}.py" in zipfile.ZipFile(next(release.glob("*.zip"))).namelist()


def test_check_names_a_mistake_and_finds_a_loop(release, right):
    (release / f"{NAME}.py").write_text(right + SLIP, "utf-8")
    assert "not averaged" in python("check.py", "mean", cwd=release, status=1)
    (release / f"{NAME}.py").write_text(right + LOOP, "utf-8")
    output = python("check.py", "centre", cwd=release, status=1)
    assert "ran out of time" in output
    assert "while True" in output


def test_a_looping_guest_ends_when_check_is_killed(release, right, tmp_path):
    note = tmp_path / "pid"
    tell = f"import os; open({str(note)!r}, 'w').write(str(os.getpid()))"
    loop = LOOP.replace("while", f"{tell}\n    while")
    (release / f"{NAME}.py").write_text(right + loop, "utf-8")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "check.py", "centre"], cwd=release, **pipes) as check:
        while not (note.exists() and note.read_text()):
            assert check.poll() is None
            time.sleep(0.05)
        guest = psutil.Process(int(note.read_text()))
        check.kill()
    _, alive = psutil.wait_procs([guest], timeout=60)
    for process in alive:
        process.kill()
    assert not alive


def test_a_class_is_graded_adjusted_and_exported(root, right):
    for student, source in {"zoë": right, "bo": right + SLIP, "cy": right + LOOP}.items():
        (root.parent / "class" / student).mkdir(parents=True)
        (root.parent / "class" / student / f"{NAME}.py").write_text(source, "utf-8")
    grade = ("grade", NAME, root.parent / "class")
    assert "--no-sandbox" in grader(root, *grade, status=1)
    students = json.loads(grader(root, *grade, "--no-sandbox", "--json"))["students"]
    assert {s["student"]: s["score"] for s in students} == {"zoë": 10, "bo": 6, "cy": 4}
    assert "not averaged" in (root / "feedback" / "bo" / NAME / f"{NAME}.html").read_text("utf-8")
    assert json.loads(grader(root, *grade, "--no-sandbox", "--json"))["graded"] == 0

    grader(root, "adjust", NAME, "bo", "--deduct", "4", "--reason", "Größe")
    grader(root, "export", NAME, "-o", root.parent / "grades.csv")
    rows = csv.DictReader((root.parent / "grades.csv").read_text("utf-8-sig").splitlines())
    assert {row["student"]: float(row["score"]) for row in rows} == {"zoë": 10, "bo": 2, "cy": 4}
    for command in (("status",), ("show", NAME, "zoë"), ("report", NAME), ("export",)):
        grader(root, *command)


def test_an_assignment_is_verified_and_a_bundled_one_is_tried(root):
    assert "verified" in grader(root, "verify", NAME, "--exercise", "mean")
    solution = root / "solutions" / "ensembles" / "ensembles.py"
    tried = json.loads(grader(root, "try", "ensembles", solution, "--no-sandbox", "--json"))
    assert tried["score"] == tried["max_score"]


def test_a_folder_of_tests_is_imported_and_checked(root, tmp_path):
    source = tmp_path / "leap"
    source.mkdir()
    (source / "leap.py").write_text("def leap(year):\n    return year % 4 == 0\n")
    (source / "test_leap.py").write_text(
        "from leap import leap\ndef test_leap():\n    assert leap(1996) and not leap(1997)\n"
    )
    grader(root, "import", source, "--public", "*")
    folder = released(root, "leap", tmp_path / "student")
    python("check.py", cwd=folder, status=1)
    shutil.copy(source / "leap.py", folder)
    python("check.py", cwd=folder)

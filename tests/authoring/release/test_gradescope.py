"""The zip, set up and run in Gradescope's directory layout. No live service is involved."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import pytest
from click.testing import CliRunner

from autograder.authoring.new_course import start_records
from grader_cli.main import main

TINY = Path(__file__).parents[2] / "courses" / "tiny"
RIGHT = (TINY / "solutions" / "stats" / "stats.py").read_text()
# Runs a command on what looks to it like a kernel with no Landlock.
WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    "import errno, os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); "
    "f.add_rule(s.ERRNO(errno.ENOSYS), 444); f.load(); os.execv(sys.argv[1], sys.argv[1:])",
]


@pytest.fixture(scope="module")
def root():
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        course = shutil.copytree(TINY, root / "teacher")
        settings = (course / "course.toml").read_text()
        (course / "course.toml").write_text(settings.replace('seed = "tiny-course-seed"', ""))
        start_records(course)
        with (course / "course.toml").open("a") as file:
            file.write("[policy]\nlate_percent_per_day = 10\n")
        made = CliRunner().invoke(main, ["-C", str(course), "package", "stats", "--gradescope"])
        assert made.exit_code == 0, made.output
        shutil.unpack_archive(course / "gradescope" / "stats.zip", root / "source")
        shutil.rmtree(course)
        path = os.pathsep.join([str(Path(sys.executable).resolve().parent), os.environ["PATH"]])
        subprocess.run(
            ["bash", root / "source/setup.sh"],
            env={**os.environ, "PATH": path, "PIP_COMPILE": "0"},
            check=True,
        )
        Path(shutil.copy(root / "source" / "run_autograder", root)).chmod(0o755)
        yield root


def submit(root, files, metadata=None, prefix=()):
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    for name, text in files.items():
        (root / "submission" / name).write_text(text)
    (root / "submission_metadata.json").write_text(json.dumps(metadata or {}))
    subprocess.run([*prefix, root / "run_autograder"], cwd="/", check=False)
    return json.loads((root / "results" / "results.json").read_text())


def is_held(results):
    tests = [(test["name"], test["score"]) for test in results["tests"]]
    return (results["score"], tests) == (0, [("HELD", 0)]) and "not your grade" in results["output"]


def test_public_results_show_at_once_and_hidden_ones_after_publishing(root):
    wrong = "def mean(x): return sum(x)\ndef variance(x): return np.var(x) * (len(x) < 7)\n"
    results = submit(root, {"hw (1).py": RIGHT + wrong})
    seen = [(test["visibility"], test["status"], test["score"]) for test in results["tests"]]
    assert seen == [
        ("visible", "failed", 0),
        ("visible", "passed", 0),
        ("after_published", "failed", 0),
        ("after_published", "failed", 0),
    ]
    assert "added up, not averaged" in results["tests"][0]["output"]
    assert "seven" not in json.dumps(results["tests"][:2])


def test_lateness_goes_by_the_time_of_handing_in_and_the_students_own_due_date(root):
    metadata = {
        "created_at": "2026-03-05T10:00:00.000000-08:00",
        "assignment": {"due_date": "2026-03-01T23:00:00.000000-08:00"},
        "users": [{"assignment": {"due_date": "2026-03-03T23:00:00.000000-08:00"}}],
    }
    assert submit(root, {"stats.py": RIGHT}, metadata)["score"] == 8


@pytest.mark.parametrize("prefix", [[], WITHOUT_LANDLOCK], ids=["Landlock", "another user"])
def test_student_code_cannot_read_the_tests_or_write_the_results(root, prefix):
    source = f"""
import os
open({str(root / "source/course/solutions/stats/test_hidden.py")!r})
open({str(root / "results/results.json")!r}, "w")
os.rename({str(root / "results")!r}, {str(root / "moved")!r})
open({str(root / "submission_metadata.json")!r})
open({str(root / "source/course/records/seed")!r})
open("scratch", "w")
"""
    results = submit(root, {"stats.py": RIGHT + source}, prefix=prefix)
    if prefix and os.geteuid() != 0:
        assert is_held(results)  # with no way to confine it, it is not run
    else:
        assert (results["score"], results["output"].count("PermissionError")) == (10, 5)


def test_unreadable_work_and_a_broken_grader_are_held_in_a_form_that_gradescope_accepts(root):
    results = submit(root, {"report.pdf": "%PDF"})
    assert is_held(results) and "report.pdf" in results["output"]
    (root / "venv").rename(root / "gone")
    try:
        results = submit(root, {"stats.py": RIGHT})
    finally:
        (root / "gone").rename(root / "venv")
    assert is_held(results) and "did not finish" in results["output"]


def test_it_has_the_courses_own_numpy_and_scipy(root):
    asked = f"(np.__version__, scipy.__version__) == {(version('numpy'), version('scipy'))}"
    source = f"{RIGHT}import scipy\ndef mean(x): return x.mean() * ({asked})\n"
    assert submit(root, {"stats.py": source})["score"] == 10

import subprocess

import pytest

from autograder.model.grade import Mark
from grader_cli.student_text import _mark
from tests.classroom import Classroom


@pytest.fixture
def room(course, tmp_path):
    return Classroom(course.root, tmp_path / "inbox")


def test_help_cuts_no_summary_short(room):
    assert "..." not in room.run("--help").partition("Commands:")[2]


@pytest.mark.parametrize("command", ["--help", "status"])
def test_the_quick_commands_load_no_heavy_library(room, command):
    python, *arguments = room.command(command)
    run = subprocess.run([python, "-X", "importtime", *arguments], capture_output=True, check=True)
    loaded = {line.split()[-1] for line in run.stderr.decode().splitlines()}
    assert "click" in loaded
    assert not loaded & {"jinja2", "nbgrader", "numpy", "openpyxl", "pytest", "rich"}


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--column", "x"], "need --into"),
        (["--into", "sheet.csv", "--out-of", "nan"], "a number"),
        (["-o", "scores.xlsx"], "would hold CSV"),
        (["--into", "sheet.csv", "-o", "scores.xlsx"], "would hold CSV"),
    ],
)
def test_an_export_that_would_mislead_is_refused(room, monkeypatch, options, says):
    monkeypatch.chdir(room.inbox)
    room.put("sheet.csv", "id,Stats\nada,\n")
    assert says in room.run("export", "stats", *options, exit_code=2)
    assert [path.name for path in room.inbox.iterdir()] == ["sheet.csv"]


@pytest.mark.parametrize(("extra", "says"), [(1.5, "3, +1.5 extra"), (-1, "3, -1 extra")])
def test_extra_credit_is_shown_with_one_sign(extra, says):
    assert _mark(Mark(3, extra)) == says

"""A course stored in format 1 opens whole. Never regenerate it: migrate, and add the next."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from autograder.course.directory import Course
from autograder.nbgrader.opening import open_class
from grader_cli.main import main

SCORES = {"001": 10, "002": 4.8, "003": 6.5, "004": None, "005": None}


@pytest.fixture
def stored(tmp_path):
    return Course.open(
        shutil.copytree(Path(__file__).parents[1] / "courses/format-1", tmp_path / "c")
    )


def grader(course, *arguments):
    result = CliRunner().invoke(main, ["-C", str(course.root), *arguments])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_every_grade_mark_and_submission_is_there_without_grading(stored):
    class_records = open_class(stored, "stats")
    grades = {grade.person.id: grade for grade in class_records.grades()}
    assert {student: grade.score for student, grade in grades.items()} == SCORES
    assert [grades[student].status for student in ("004", "005")] == ["held", "missing"]
    assert grades["003"].person.name == "견본 셋"
    assert grades["003"].marks["variance"].comment == "Right idea."
    assert (grades["002"].comment, grades["002"].lateness.days) == ("See me.", 2)

    mean, variance = grades["002"].judgement.exercises
    assert (mean.diagnosis.mistake, variance.relied_on) == ("sum-instead-of-mean", ["mean"])
    assert (mean.first_failure.printed, mean.first_failure.example.actual) == ("adding\n", "4.0")
    assert class_records.work("003").main.cells == ((1, 1),)
    assert len(class_records.record("001").submissions) == 2
    assert (
        class_records.store.submission(class_records.record("004").counted).files[0].data
        == b"%PDF-1.4"
    )
    assert "regrade request" in grader(stored, "show", "stats", "003")


def test_it_can_be_regraded_and_keeps_its_marks(stored):
    suite = stored.files("stats").hidden_suite
    suite.write_text(suite.read_text() + "# changed\n")
    result = json.loads(grader(stored, "grade", "stats", "--json"))
    assert result["graded"] == 3
    assert {student["student"]: student["score"] for student in result["students"]} == SCORES
    assert "Right idea." in (stored.root / "feedback/003/stats/stats.html").read_text()

import csv

import pytest
from click.testing import CliRunner

from autograder.authoring.demo.demo_course import demo_course
from autograder.base.errors import GraderError
from autograder.model.grade import Person
from autograder.staff.roster import set_roster
from grader_cli.main import main
from tests.classroom import roster, standings
from tests.demo_class import copy_of_the_demo


def test_it_grades_the_class_and_can_be_run_again(tmp_path, tmp_path_factory):
    first = copy_of_the_demo(tmp_path_factory, tmp_path)
    again = CliRunner(catch_exceptions=False).invoke(main, ["demo", str(tmp_path)])
    assert again.exit_code == 0, again.output
    assert "generated" in first
    assert f"grader -C {tmp_path} mark logistic_regression" in first
    assert again.output.count(": 0 graded") == 3
    named = [line.split("  ")[-1] for line in first.splitlines()[-9:]]
    assert all((tmp_path / path).is_file() for path in named)

    course, verdicts = demo_course(tmp_path), []
    for name in course.assignment_names():
        with (tmp_path / "reports" / f"{name}.csv").open() as sheet:
            rows = list(csv.DictReader(sheet))
        assert [row["status"] for row in rows] == ["graded"] * 18 + ["held", "missing"]
        # The first has no slip, the fifteenth only scratch code, and the eighteenth is the stub.
        exercises = course.assignment(name).exercises
        scores = [sum(float(row[exercise]) for exercise in exercises) for row in rows[:18]]
        assert [scores[index] for index in (0, 14, 17)] == [100, 100, 0]
        assert all(0 < score < 100 for score in scores[1:14] + scores[15:17])
        waits = name == "logistic_regression"  # for its written question to be marked
        assert all((row["score"] == "") == waits for row in rows[:18])
        judgements = [s.judgement for s in standings(course, name) if s.judgement]
        results = [result for judgement in judgements for result in judgement.exercises]
        assert any(result.diagnosis and result.diagnosis.mistake for result in results)
        verdicts += [result.verdict for result in results]
    assert verdicts.count("timeout") == 1


@pytest.mark.parametrize("name", ["course.toml", "DEMO.txt"])
def test_another_folder_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(GraderError, match="holds other files"):
        demo_course(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_demo_that_became_a_real_course_is_left_alone(tmp_path):
    course = demo_course(tmp_path)
    set_roster(course, [Person("s1")])
    with pytest.raises(GraderError, match="students of your own"):
        demo_course(tmp_path)
    assert roster(course) == [Person("s1")]


def test_an_interrupted_start_is_finished(tmp_path):
    demo_course(tmp_path)
    (tmp_path / "course.toml").unlink()
    assert len(demo_course(tmp_path).assignment_names()) == 3

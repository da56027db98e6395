import csv

import pytest
from click.testing import CliRunner

from autograder.authoring.demo.demo_course import demo_course
from autograder.base.errors import GraderError
from autograder.model.grade import Person
from autograder.staff.roster import set_roster
from grader_cli.main import main
from tests.classroom import roster, standings


def test_it_grades_the_class_and_can_be_run_again(tmp_path):
    first, again = (
        CliRunner(catch_exceptions=False).invoke(main, ["demo", str(tmp_path)]) for _ in range(2)
    )
    assert (first.exit_code, again.exit_code) == (0, 0), first.output + again.output
    assert "generated" in first.output
    assert again.output.count(": 0 graded") == 3
    named = [line.split("  ")[-1] for line in first.output.splitlines()[-9:]]
    assert all((tmp_path / path).is_file() for path in named)

    course, verdicts = demo_course(tmp_path), []
    for name in course.assignment_names():
        with (tmp_path / "reports" / f"{name}.csv").open() as sheet:
            rows = list(csv.DictReader(sheet))
        assert [row["status"] for row in rows] == ["graded"] * 18 + ["held", "missing"]
        # The first has no slip, the fifteenth only scratch code, and the eighteenth is the stub.
        assert [rows[index]["score"] for index in (0, 14, 17)] == ["100", "100", "0"]
        assert all(0 < float(row["score"]) < 100 for row in rows[1:14] + rows[15:17])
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

import pytest
from click.testing import CliRunner

from autograder.authoring.new_course import init_course
from autograder.base.errors import GraderError
from autograder.course.directory import Course
from grader_cli.main import main


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_each_course_has_the_assignments_and_its_own_seed(tmp_path):
    result = CliRunner().invoke(main, ["init", str(tmp_path / "a/b"), "--timezone", "asia/tokyo"])
    assert result.exit_code == 0, result.output
    one, other = Course.open(tmp_path / "a/b"), init_course(tmp_path / "c")
    assert one.assignment_names() == ["decision_trees", "ensembles", "logistic_regression"]
    assert one.settings.timezone == "Asia/Tokyo"
    assert one.settings.seed != other.settings.seed
    assert (one.root / "nbgrader_config.py").is_file()
    assert not list(one.root.rglob("__pycache__"))


def test_what_is_there_is_kept(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    (tmp_path / "source").mkdir()
    init_course(tmp_path)
    ignored = (tmp_path / ".gitignore").read_text().splitlines()
    assert {"/*", "!/source/"} <= set(ignored)
    assert ignored[-1] == "mine"


@pytest.mark.parametrize("name", ["course.toml", "solutions/ensembles/ensembles.py"])
def test_nothing_is_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(GraderError, match="already exists"):
        init_course(tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_a_wrong_time_zone_writes_nothing(tmp_path):
    with pytest.raises(GraderError, match=r"--timezone: .* Europe/London"):
        init_course(tmp_path, "Europe/Londn")
    assert not contents(tmp_path)

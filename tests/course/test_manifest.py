import pytest

from autograder.base.errors import GraderError
from autograder.course.directory import Course


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (
            "points = 4",
            "Points = 4",
            r"\[exercises.mean\]: unknown key `Points`. Did you mean `points`",
        ),
        ("points = 4", "", r"\[exercises.mean\]: the key `points` is missing"),
        ("points = 4", "points = 'four'", "key `points`: Expected `float`"),
        ("points = 4", "points = -1", "key `points`"),
        ("points = 4", "points = 4 4", "not valid TOML.*line 7"),
        ("points = 4", "points = 4\nneeds = ['variance']", "is a circle"),
        ("points = 4", "points = 4\nparts = { a = 1, b = 2 }", "add up to 3"),
        ('["mean"]', '["average"]', "`average` is not an exercise. Use one of mean, variance"),
        ("seconds", "files = ['../../solutions/stats/stats.py']\nseconds", "key `files`"),
        ("exercises.mean", "exercises.'the mean'", "name the table after the function"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_fix(course, old, new, says):
    manifest = course.files("stats").manifest
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(GraderError, match=f"assignment.toml.*{says}"):
        course.assignment("stats")


def test_a_manifest_saved_on_windows_reads_the_same(course):
    clean, manifest = course.assignment("stats"), course.files("stats").manifest
    manifest.write_text(manifest.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert course.assignment("stats") == clean


def test_a_course_is_found_from_below_and_a_newer_format_is_refused(course):
    assert Course.find(course.files("stats").private).root == course.root
    (course.root / "course.toml").write_text("format = 99\nnovelty = true")
    with pytest.raises(GraderError, match="Upgrade gradekit"):
        Course.open(course.root)

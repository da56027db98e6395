from dataclasses import replace

import pytest

from autograder.course.directory import Course
from autograder.records.basis import current_basis, scoring_digest


def changes_the_basis(course, path, old, new):
    def basis():
        opened = Course.open(course.root)
        return current_basis(opened, opened.assignment("stats"))

    before, file = basis(), course.root / path
    file.parent.mkdir(exist_ok=True)
    text = file.read_text() if file.exists() else ""
    assert old in text
    file.write_text(text.replace(old, new, 1))
    return basis() != before


@pytest.mark.parametrize(
    "edit",
    [
        ("solutions/stats/test_hidden.py", "size=6", "size=7"),
        ("solutions/stats/stats.py", "** 2", "** 2.0"),
        ("solutions/stats/mistakes.py", "twice", "thrice"),
        ("solutions/stats/data/input.png", "", "new"),
        ("assignments/stats/test_public.py", "1.0", "1.00"),
        ("assignments/stats/data.csv", "", "1,2"),
        ("assignments/stats/assignment.toml", "points = 4", "points = 5"),
        ("assignments/stats/assignment.toml", "seconds = 0.5", "seconds = 1"),
        ("course.toml", "tiny-course-seed", "another"),
        ("course.toml", "sklearn", "scipy"),
    ],
)
def test_what_can_change_a_result_calls_for_a_regrade(course, edit):
    assert changes_the_basis(course, *edit)


@pytest.mark.parametrize(
    "edit",
    [
        ("assignments/stats/README.md", "Write", "Now write"),
        ("assignments/stats/figure.png", "", "new"),
        ("assignments/stats/assignment.toml", "What is shared out?", "A better hint"),
        ("solutions/stats/alternatives.py", "total = 0", "total = 0.0"),
        ("solutions/stats/__pycache__/stats.pyc", "", "new"),
        ("solutions/stats/waivers.toml", "", "# none"),
        ("solutions/stats/.DS_Store", "", "new"),
        ("course.toml", "A tiny course", "Renamed"),
    ],
)
def test_the_rest_does_not(course, edit):
    assert not changes_the_basis(course, *edit)


@pytest.mark.parametrize("is_imported", [True, False])
def test_mistakes_can_move_a_score_only_if_a_suite_imports_them(course, is_imported):
    files, assignment = course.files("stats"), course.assignment("stats")
    files.hidden_suite.write_text(
        "import mistakes\n" * is_imported + files.hidden_suite.read_text()
    )
    before = scoring_digest(course, assignment)
    files.mistakes.write_text("")
    assert (scoring_digest(course, assignment) != before) is is_imported


@pytest.mark.parametrize(
    ("name", "handout", "named_in", "is_due"),
    [
        ("SOURCES.md", "", "", False),
        ("figures/curve.png", "![A curve](figures/curve.png)", "", False),
        ("curve.SVG", '<img src="./curve.SVG">', "", False),
        ("curve.png", "![A curve](curve.png)", "figures.py", False),
        ("curve.png", "![A curve](curve.png)", "test_hidden.py", True),
        ("corpus.md", "", "stats.py", True),
        ("input.png", "Blur `input.png`.", "", True),
        ("data.csv", "[The data](data.csv)", "", True),
    ],
)
def test_a_handouts_file_makes_a_regrade_due_only_if_it_may_be_data(
    course, name, handout, named_in, is_due
):
    files, assignment = course.files("stats"), replace(course.assignment("stats"), files=(name,))
    files.handout.write_text(handout)
    if named_in:
        with (files.private / named_in).open("a") as code:
            code.write(f"PATH = {name!r}\n")
    (files.public / name).parent.mkdir(exist_ok=True)
    (files.public / name).write_text("old")
    before = scoring_digest(course, assignment)
    (files.public / name).write_text("new")
    assert (scoring_digest(course, assignment) != before) is is_due


@pytest.mark.parametrize(
    ("old", "new", "is_due"),
    [
        ("# Tests look", "# The tests look", False),
        ("\n", "\r\n", False),
        ("size=6)", "\n        size = 6,\n    )", False),
        ('"mean"', "'mean'", False),
        ("seven numbers", "7 numbers", False),
        ("seven numbers", ">>> 7", True),
        ("size=6", "size=6.0", True),
        ("size=6", "size=", True),
        ('"mean"', '"mean "', True),
        ("    expect.close(student.mean", "expect.close(student.mean", True),
    ],
)
def test_only_a_change_to_what_a_check_does_makes_a_regrade_due(course, old, new, is_due):
    suite, assignment = course.files("stats").hidden_suite, course.assignment("stats")
    before = scoring_digest(course, assignment)
    suite.write_bytes(suite.read_text().replace(old, new).encode())
    assert (scoring_digest(course, assignment) != before) is is_due

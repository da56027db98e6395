"""A mistake can say which parts it costs, and `verify` holds it to that."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from autograder.authoring.build import build
from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.source.catalogue import read_catalogue
from grader_cli.main import main

PARTS = 'parts = { short = 2, long = 1, "leaves its arguments alone" = 1 }'
HIDDEN = '''
import numpy as np
import pytest
@pytest.mark.exercise("mean", part="short")
def test_short(student):
    """A short list."""
    assert student.mean([1.0, 4.0]) == 2.5
@pytest.mark.exercise("mean", part="long")
def test_long(student):
    """A long list."""
    assert student.mean([9.0, 2.0, 3.0, 2.0]) == 4
@pytest.mark.exercise("variance")
def test_variance(student):
    assert student.variance(np.array([1.0, 5.0])) == 4
'''
ONLY_LONG = "return sum(x[:3]) / len(x)"
BOTH = "return sum(x)"
SORTS = "x.sort(); return sum(x) / len(x)"


@pytest.fixture
def files(course):
    files = course.files("stats")
    files.manifest.write_text(
        files.manifest.read_text().replace("points = 4", f"points = 4\n{PARTS}")
    )
    return files


def entry(name, arguments, body="pass", exercise="mean"):
    return f'@mistake("{exercise}", {arguments})\ndef {name}(x):\n    "Wrong."\n    {body}\n'


def read(course, files, *entries):
    files.mistakes.write_text("".join(entries))
    return read_catalogue(files.mistakes, course.assignment("stats")).entries


def test_a_part_is_optional_and_passes_to_another_form_in_the_same_exercise(course, files):
    entries = read(
        course,
        files,
        entry("a", 'nudge="?"'),
        entry("b", 'nudge="?", part="long"'),
        entry("c", 'same_as="b"'),
        entry("d", 'same_as="b", part=("short", "long")'),
        entry("e", 'same_as="b"', exercise="variance"),
    )
    assert [entry.parts for entry in entries] == [(), ("long",), ("long",), ("short", "long"), ()]


@pytest.mark.parametrize(
    ("exercise", "arguments", "says"),
    [
        ("mean", 'nudge="?", part="lnog"', '\'lnog\' is not a part of `mean`. .* "short", "long"'),
        ("mean", 'nudge="?", part=["long", "x"]', "'x' is not a part"),
        ("mean", 'nudge="?", part=[]', r"\[\] is not a part"),
        ("mean", 'nudge="?", part=LONG', "LONG is not a part .* with the text in place"),
        ("mean", 'part="long"', 'write @mistake."mean", nudge='),
        ("variance", 'nudge="?", part="long"', "`variance` has no parts .* Remove `part=`"),
    ],
)
def test_a_bad_part_is_an_error_that_names_the_line(course, files, exercise, arguments, says):
    with pytest.raises(GraderError, match=f"mistakes.py, line 2: {says}"):
        read(course, files, entry("a", arguments, exercise=exercise))


def test_verify_reports_each_mistake_that_loses_other_parts_than_its_own(course, files):
    claims = {
        "silent": ("", BOTH),
        "fair": ('part="long"', ONLY_LONG),
        "fair_twice": ('part=["short", "long"]', BOTH),
        "fair_sorting": ('part="leaves its arguments alone"', SORTS),
        "spills": ('part="long"', BOTH),
        "spared": ('part=["short", "long"]', ONLY_LONG),
        "also_sorts": ('part="long"', f"x.sort(); {ONLY_LONG}"),
    }
    files.hidden_suite.write_text(HIDDEN)
    files.mistakes.write_text(
        "".join(entry(name, f'nudge="?", {part}', body) for name, (part, body) in claims.items())
    )
    build(course, "stats")
    result = CliRunner().invoke(main, ["-C", str(course.root), "verify", "stats"])
    output = " ".join(result.output.split())
    assert result.exit_code == 1
    assert output.count("belongs to") == 3
    for says in (
        '`spills` belongs to "long", but loses "short" under 3 of 3 seeds. It fails "A short',
        '`spared` belongs to "short" and "long", but keeps the points for "short" under 3 of 3',
        '`also_sorts` belongs to "long", but loses "leaves its arguments alone"',
    ):
        assert says in output


def test_every_bundled_mistake_in_an_exercise_with_parts_says_which():
    bundled = Course.open(Path(__file__).parents[3])
    for name in bundled.assignment_names():
        assignment = bundled.assignment(name)
        for mistake in read_catalogue(bundled.files(name).mistakes, assignment).entries:
            assert bool(mistake.parts) == bool(assignment.exercises[mistake.exercise].parts)

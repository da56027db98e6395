"""Each run starts real workers, so each test plants several faults at once."""

import re

import pytest
from click.testing import CliRunner

from autograder.authoring.build import build
from autograder.authoring.scaffold import new_assignment
from autograder.workers.pool import LocalPool
from grader_cli.main import main


@pytest.fixture
def files(course):
    new_assignment(course, "lists")
    return course.files("lists")


def verify(files, *options):
    result = CliRunner().invoke(main, ["-C", str(files.root), "verify", files.name, *options])
    assert result.exception is None or isinstance(result.exception, SystemExit)
    return result.exit_code, result.output


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def append(path, text):
    path.write_text(f"{path.read_text()}\n{text}")


def test_a_new_assignment_verifies_as_it_stands(files):
    status, output = verify(files, "--seeds", "4")
    assert status == 0, output
    assert re.search(r"in all +2 +2/2 +2/2 +6/6 +0", output)
    assert "mistakes under 4" in output


def test_only_what_an_edit_touches_is_tried_again_with_the_same_report(files, monkeypatch):
    edit(files.hidden_suite, '@pytest.mark.exercise("centre")', "@centring")
    edit(
        files.hidden_suite,
        "import expect",
        'import expect\ncentring = pytest.mark.exercise("centre")',
    )
    jobs, submit = [], LocalPool.submit
    monkeypatch.setattr(
        LocalPool, "submit", lambda pool, job: jobs.append(job) or submit(pool, job)
    )
    status, output = verify(files, "--exercise", "mean")
    assert status == 0
    assert "lists: mean verified" in output
    assert "centre" not in output

    jobs.clear()
    edit(files.hidden_suite, "expect.close(student.centre(", "print(student.centre(")
    remembering = verify(files)
    assert all("centre" in job.only for job in jobs)
    assert "centre: `return 0` earns" in remembering[1]

    jobs.clear()
    assert verify(files, "--force") == remembering
    assert ("mean",) in [job.only for job in jobs]
    assert "has no exercise `mode`. It has: mean, centre." in verify(files, "--exercise", "mode")[1]


def test_a_weak_suite_and_a_careless_public_folder(files):
    files.hidden_suite.write_text("""
import pytest
@pytest.mark.exercise("mean")
def test_one(student):
    assert student.mean([1]) == 1
@pytest.mark.exercise("centre")
def test_two(student):
    assert list(student.centre([1, 3])) == [-1, 1]
""")
    edit(files.manifest, "points = 4", "points = 5")
    (files.public / "unlisted.txt").write_text("sum(values) / len(values)\nreturn " * 2)
    status, output = verify(files)
    assert status == 1
    assert "README.md is out of date. Run `grader build lists`" in output
    assert "unlisted.txt holds solution text" in output
    assert "mean: `return 1` earns 5 of 5 points" in output
    assert "`sum_instead_of_mean` gets full marks under 3 of 3 seeds" in output
    assert "+ return sum(values) * len(values)" in output
    assert re.search(r"centre .* ok", output)


def test_an_unfair_suite_and_a_muddled_catalogue(files):
    edit(files.manifest, 'needs = ["mean"]', "")
    append(
        files.public_suite,
        '''
@pytest.mark.exercise("centre")
def test_is_a_list(student):
    """It is a list."""
    assert isinstance(student.centre([1]), list)
''',
    )
    append(
        files.hidden_suite,
        """
@pytest.mark.exercise("mean")
def test_only_sometimes_fair(student, rng):
    assert type(student.mean([1.0])) is float or rng.random() < 0.5
""",
    )
    append(
        files.mistakes,
        '''
@mistake("mean", nudge="?")
def another_sum(values):
    """Adds."""
    return sum(values) + 0
@mistake("mean", nudge="?")
def only_long_lists(values):
    """Drops some."""
    return sum(values[:9]) / len(values)
@mistake("centre", nudge="?")
def always_raises(values):
    """Raises."""
    return values.nothing
''',
    )
    status, output = verify(files)
    assert status == 1
    assert 'centre: The style `numpy` fails a public check: "It is a list."' in output
    assert re.search(r"mean: The style `numpy` fails a hidden check under \d of 10 seeds", output)
    assert "`sum_instead_of_mean` also costs marks in centre" in output
    assert "`another_sum` is not named" in output
    assert "`only_long_lists` passes every public check" in output
    assert "`always_raises` raises an exception in every public check" in output


def test_a_waiver_follows_its_code_and_goes_stale(course, files):
    helper = "### BEGIN SOLUTION\ndef _count(values):\n    return max(len(values), 1)\n"
    edit(files.reference, "/ len(values)", "/ _count(values)")
    append(files.reference, helper + "### END SOLUTION\n")
    build(course, "lists")
    status, output = verify(files)
    [waiver] = re.findall(r'\[\[waiver]].*?reason = ""', output, re.S)
    assert status == 1
    assert 'mutant = "return max(len(values), 0)"' in waiver

    waiver = waiver.replace('""', '"A list is never empty."\n')
    (files.private / "waivers.toml").write_text(waiver + waiver.replace("max", "min"))
    edit(files.reference, "def _count", "# Now on another line.\ndef _count")
    status, output = verify(files)
    assert status == 1
    assert "stale waiver for `_count`" in output
    assert "lists: 1 problem" in output
    assert re.search(r"mean .* 1 +ok", output)


def test_a_reference_that_fails_stops_the_audit(files):
    edit(files.reference, "value - middle", "value + middle")
    status, output = verify(files)
    assert status == 1
    assert "The reference fails test_public.py, test_centres_three_numbers" in output
    assert "lists: 1 problem" in output


def test_an_exercise_needs_a_hidden_check(files):
    edit(files.hidden_suite, 'exercise("centre")', 'exercise("mean")')
    status, output = verify(files)
    assert status == 1
    assert "no hidden check for `centre`" in output

"""What `import` prints."""

from pathlib import Path

from autograder.authoring.importing.bringing_in import ImportReport
from autograder.base.wording import counted, joined
from autograder.model.assignment import SuiteFormat
from grader_cli.terminal import say

_FILES_SHOWN = 20


def say_import(report: ImportReport) -> None:
    """Print what was imported, and each test that its instructor should know of."""
    assignment, name = report.assignment, report.assignment.name
    tests = assignment.tests
    total, public = sum(t.cases for t in tests), sum(t.cases for t in tests if t.public)
    by_hand = f" and {counted(len(assignment.questions), 'answer')} to mark by hand" * bool(
        assignment.questions
    )
    say(
        f"Imported {name}: {counted(total, 'test')}{by_hand}, "
        f"worth {counted(assignment.max_score, 'point')}."
    )
    say(f"The solution and the stub get the same scores as under {report.tool}.")
    assert assignment.imported
    say(f"Students hand in {joined(assignment.handed_in)}.")
    if elsewhere := [path for file, path in assignment.imported.solution.items() if path != file]:
        say(f"The solution is {joined(elsewhere)}.")
    if stubs := assignment.imported.stub.values():
        say(f"The stub is {joined(stubs)}.")
    else:
        say(f"The stub was made from the solution. Look it over in assignments/{name}/.")
    if assignment.files:
        more = len(assignment.files) - _FILES_SHOWN
        given = [*assignment.files[:_FILES_SHOWN], *[f"{more} more"] * (more > 0)]
        say(f"Students also get {joined(given)}, since the work uses them.")
    if any(path.endswith(".py") and not path.endswith("__init__.py") for path in assignment.files):
        say("If one of those is part of the answer, list it under [solution] in the manifest.")
    for note in report.notes:
        say(note)
    _say_list(
        f"Left out, since the solution fails them under {report.tool}:",
        [f"{test}: {why}" for test, why in report.left_out.items()],
    )
    _say_list(
        "These must run beside the student's code, where a determined student could read or "
        "forge them. The manifest lists them under `beside`:",
        [f"{exercise}: {why}" for exercise, why in report.beside.items()],
    )
    _say_list("The untouched stub earns points in:", report.stub_passes)
    if report.stub_passes and assignment.imported.format is SuiteFormat.PYTEST:
        say("If one reads a file that students write, list that under [solution] in the manifest.")
    say()
    if not public and tests:
        say(
            f"Every test is hidden. To let students run some, list them under `public` in "
            f'assignments/{name}/assignment.toml, as in public = ["{tests[0].id}"], or import '
            "with --public GLOB."
        )
    elif tests:
        say(f"Students can run {public} of the {counted(total, 'test')}.")
    say(f"From now on, edit the files in solutions/{name}/. Next: grader release {name}")


def say_adopted(root: Path) -> None:
    """Print what a first import has changed in an nbgrader course."""
    say()
    say(
        f"{root} is now a gradekit course too. Set its due dates in course.toml. Lines were added "
        "to nbgrader_config.py, so that nbgrader grades through the sandbox. Import each other "
        "assignment before you autograde it."
    )


def _say_list(heading: str, lines: list[str]) -> None:
    if lines:
        say()
        say(heading)
        for line in lines:
            say(f"  {line}")

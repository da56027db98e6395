"""The five ratios that say how long people wait: `python -m benchmarks.ratios OLD_GRADER`.

OLD_GRADER is the `grader` of version 0.1. Name some of notebooks, nbgrader, student and verify
after it to measure only those. The two sides of each ratio take turns.
"""

import ast
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from benchmarks import classes, graders
from benchmarks.bare import NAME
from benchmarks.compare import FEW_MORE, Trial
from benchmarks.graders import GRADER
from benchmarks.measure import as_newly_installed, measured, run

CLASS_SIZE = 60


@dataclass(frozen=True)
class Ratio:
    """One time over another, with the bound that it should keep."""

    what: str
    top: float
    bottom: float
    bound: str = ""

    def __str__(self) -> str:
        times = f"{self.top:.3g} s / {self.bottom:.3g} s"
        return f"| {self.what} | {times} | {self.top / self.bottom:.2f} | {self.bound} |"


def seconds(action: Callable[..., object], *arguments: object) -> float:
    """Give the wall time of an action that runs commands."""
    with measured() as cost:
        action(*arguments)
    return cost.wall


def notebooks(folder: Path, old: Path) -> Iterator[Ratio]:
    """Grade one class as notebooks with scratch cells, and as modules."""
    work, times = classes.styled(NAME, CLASS_SIZE), {True: [], False: []}
    for turn, as_notebooks in enumerate([True, False, False, True, True, False]):
        grade = graders.gradekit(folder / str(turn), work, 2, as_notebooks=as_notebooks)
        times[as_notebooks].append(seconds(grade))
    what = f"{CLASS_SIZE} notebooks with scratch cells, over the same class as modules"
    yield Ratio(what, mean(times[True]), mean(times[False]), "at most 1.3")


def nbgrader(folder: Path, old: Path) -> Iterator[Ratio]:
    """Grade a further notebook with nbgrader and with gradekit, both on two cores."""
    theirs = Trial("nbgrader", graders.nbgrader_notebooks, 2, FEW_MORE)
    ours = Trial("gradekit", graders.gradekit_notebooks, 2, 120)
    for trial in (ours, theirs, ours):
        trial.run_round()
    what = "a further notebook: nbgrader, over gradekit"
    yield Ratio(what, theirs.each("wall").mean(), ours.each("wall").mean(), "at least 30")


def student(folder: Path, old: Path) -> Iterator[Ratio]:
    """Grade one more student in a graded course, and try one file."""
    course, rounds = folder / "course", 7
    grader = (GRADER, "-C", course)
    run(GRADER, "init", course)
    run(
        *grader,
        "grade",
        NAME,
        classes.write_folder(folder / "class", NAME, classes.mixed(NAME, 30, 0)),
    )
    right = classes.correct(NAME, 1)["s00000"]
    slip = right + "def predict(theta, X):\n    return X @ theta > 0.5\n"
    imports: list[float] = []
    times: dict[str, list[float]] = {}
    for turn in range(rounds):
        # As a user would type it, so with numpy's own number of threads.
        bare = [sys.executable, "-c", "import numpy, scipy.optimize, pytest"]
        imports.append(seconds(subprocess.check_call, bare))
        for label, source in (("right work", right), ("work with a mistake", slip)):
            who = f"late{turn}{len(label)}"
            inbox = classes.write_folder(folder / who, NAME, {who: f"{source}\n{who} = 1\n"})
            commands = {"one more student": ("grade", inbox), "`try`": ("try", inbox / who)}
            for what, (command, path) in commands.items():
                took = seconds(run, *grader, command, NAME, path)
                times.setdefault(f"{what}, {label}", []).append(took)
    for what, took in times.items():
        yield Ratio(f"{what}, over the bare imports", median(took), median(imports), "at most 1.6")


def verify(folder: Path, old: Path) -> Iterator[Ratio]:
    """Verify each assignment with both versions, and again after an edit to each exercise."""
    for name in classes.COURSE.assignment_names():
        first = {}
        for version, grader in (("old", old), ("new", GRADER)):
            run(grader, "init", folder / version / name)
            first[version] = seconds(run, grader, "-C", folder / version / name, "verify", name)
        course, edited = folder / "new" / name, []
        for exercise in classes.COURSE.assignment(name).exercises:
            _edit_a_check(course / "solutions" / name / "test_hidden.py", exercise)
            edited.append(seconds(run, GRADER, "-C", course, "verify", name))
        what = f"`verify {name}` after an edit to one exercise, over the first"
        yield Ratio(f"{what}: the mean", mean(edited), first["new"], "at most 0.2")
        yield Ratio(f"{what}: the slowest", max(edited), first["new"])
        what = f"the first `verify {name}`, over version 0.1"
        yield Ratio(what, first["new"], first["old"], "at most 0.6")


def _edit_a_check(suite: Path, exercise: str) -> None:
    text = suite.read_text()
    checks = [
        n for n in ast.parse(text).body if isinstance(n, ast.FunctionDef) and n.decorator_list
    ]
    marked = [c for c in checks if repr(exercise) in ast.unparse(c.decorator_list[0])]
    # One decorator marks the checks of both kinds of tree.
    check = (marked or [c for c in checks if isinstance(c.decorator_list[0], ast.Name)])[0]
    lines = text.split("\n")
    lines.insert(check.end_lineno, "    assert student is not None")
    suite.write_text("\n".join(lines))


MEASURES = {measure.__name__: measure for measure in (notebooks, nbgrader, student, verify)}


def main(old: str, *wanted: str) -> None:
    """Print the table."""
    print("| What | Times | Ratio | Target |\n|---|--:|--:|---|")
    for name in wanted or MEASURES:
        with tempfile.TemporaryDirectory() as folder:
            for ratio in MEASURES[name](Path(folder), Path(old)):
                print(ratio, flush=True)


if __name__ == "__main__":
    with as_newly_installed():
        main(*sys.argv[1:])

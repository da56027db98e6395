"""What a further notebook costs: `python -m benchmarks.imported_notebooks [SIZE]`.

Each tool grades a small class and a larger one, in which every submission differs. The
difference in time, for each further submission, leaves out what it takes to start.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import numpy as np

from autograder.workers.machine import usable_cores
from benchmarks.graders import BIN
from benchmarks.measure import Cost, measured, run
from tests.notebooks import answer, by_hand, cell, graded, prose, text_of, written

_SMALL = 4
_OURS_FOR_EACH_OF_THEIRS = 10  # or our time would be lost in the noise of starting

Submissions = list[dict[str, str]]  # each one's notebooks, by name


def _solved(code: str) -> str:
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


_DRAW = "fig, ax = plt.subplots()\nmonthly.plot.bar(ax=ax)\nax.set_ylabel('mm')"
_WEATHER = [
    cell(
        "code",
        "import pandas as pd\nimport matplotlib.pyplot as plt\n%matplotlib inline\n"
        "days = pd.read_csv('weather.csv', parse_dates=['date'])\ndays.head()",
        "setup",
        locked=True,
    ),
    answer("clean", _solved("clean = days.dropna().assign(month=days.date.dt.month)")),
    graded("test_clean", "assert clean.shape[1] == 5\nassert not clean.isna().any().any()"),
    answer("monthly", _solved("monthly = clean.groupby('month').rain.mean()")),
    graded(
        "test_monthly",
        "assert len(monthly) == 12\n### BEGIN HIDDEN TESTS\n"
        "pd.testing.assert_series_equal(monthly, clean.groupby('month').rain.mean())\n"
        "### END HIDDEN TESTS",
    ),
    answer("bars", _solved(_DRAW)),
    graded("test_bars", "assert len(ax.patches) == 12\nassert ax.get_ylabel() == 'mm'"),
    prose("Plot the rain against the temperature."),
    by_hand("code", "scatter", "clean.plot.scatter('celsius', 'rain');", 2),
]


def example(source: Path) -> Submissions:
    """Copy the example that comes with nbgrader, and give its two submissions."""
    guide = Path(str(files("nbgrader")), "docs/source/user_guide")
    shutil.copytree(guide / "source/ps1", source)
    folders = sorted(guide.glob("submitted/*/ps1"))
    return [{path.name: path.read_text() for path in each.glob("*.ipynb")} for each in folders]


def weather(source: Path) -> Submissions:
    """Write a notebook with pandas and two plots, and give a right and a wrong submission."""
    rng = np.random.default_rng(0)
    rows = (
        f"{np.datetime64('2020-01-01') + day},{'NS'[day % 2]},{rng.normal(10, 6):.1f},"
        f"{'' if day % 50 == 0 else round(rng.exponential(3), 1)}"
        for day in range(2000)
    )
    source.mkdir(parents=True)
    (source / "weather.csv").write_text("\n".join(["date,station,celsius,rain", *rows]))
    (source / "weather.ipynb").write_text(text_of(_WEATHER, kernel="python3"))
    shown = [{"output_type": "stream", "name": "stdout", "text": "As the student ran it."}]
    right = [*_WEATHER[:-1], _WEATHER[-1] | {"outputs": shown}]
    wrong = written(right, monthly="monthly = clean.groupby('month').rain.sum()")
    return [{"weather.ipynb": text_of(cells, kernel="python3")} for cells in (right, wrong)]


def _hand_in(course: Path, submissions: Submissions, size: int) -> None:
    for number in range(size):
        folder = course / f"submitted/s{number}/a"
        folder.mkdir(parents=True)
        for name, text in submissions[number % len(submissions)].items():
            notebook = json.loads(text)
            own = cell("code", f"student_number = {number}")
            notebook["cells"].insert(
                0, own | ({"id": "own"} if "id" in notebook["cells"][0] else {})
            )
            (folder / name).write_text(json.dumps(notebook))


def _nbgrader(course: Path, size: int) -> tuple[Cost, list[float]]:
    """Grade with one `nbgrader autograde` on each core."""
    run(BIN / "nbgrader", "generate_assignment", "a", cwd=course)
    cores = usable_cores()

    def share(core: int) -> None:
        others = ",".join(f"s{number}" for number in range(size) if number % cores != core)
        option = f"--CourseDirectory.student_id_exclude={others}"
        run(BIN / "nbgrader", "autograde", "a", option, cwd=course)

    with measured() as cost, ThreadPoolExecutor(cores) as pool:
        list(pool.map(share, range(min(cores, size))))
    query = """SELECT total(auto_score) FROM grade
        JOIN submitted_notebook AS copy ON copy.id = grade.notebook_id
        JOIN submitted_assignment AS submission ON submission.id = copy.assignment_id
        WHERE student_id = ?"""
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        return cost, [database.execute(query, [f"s{n}"]).fetchone()[0] for n in range(_SMALL)]


def _gradekit(course: Path, size: int) -> tuple[Cost, list[float]]:
    """Collect and grade, with feedback pages and the gradebook."""
    inbox = (course / "submitted").rename(course.with_name("inbox"))
    run(BIN / "grader", "init", course)
    run(BIN / "grader", "-C", course, "import", course / "source/a")
    with measured() as cost:
        graded_class = run(BIN / "grader", "-C", course, "grade", "a", inbox, "--json")
    students = {each["student"]: each["exercises"] for each in json.loads(graded_class)["students"]}
    return cost, [sum(e["score"] or 0 for e in students[f"s{n}"].values()) for n in range(_SMALL)]


def _each_further(
    make: Callable[[Path], Submissions],
    tool: Callable[[Path, int], tuple[Cost, list[float]]],
    more: int,
) -> tuple[Cost, list[float]]:
    costs = []
    for size in (_SMALL, _SMALL + more):
        with tempfile.TemporaryDirectory() as folder:
            course = Path(folder, "course")
            _hand_in(course, make(course / "source/a"), size)
            cost, scores = tool(course, size)
            costs.append(cost)
    small, large = costs
    return Cost((large.wall - small.wall) / more, (large.cpu - small.cpu) / more), scores


if __name__ == "__main__":
    further = int(sys.argv[1]) if sys.argv[1:] else 20
    print("| assignment | nbgrader | its CPU | gradekit | its CPU | times as fast | by CPU |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for assignment in (example, weather):
        theirs, their_scores = _each_further(assignment, _nbgrader, further)
        ours, our_scores = _each_further(assignment, _gradekit, further * _OURS_FOR_EACH_OF_THEIRS)
        if our_scores != their_scores:
            raise SystemExit(f"The scores differ: {our_scores} and nbgrader's {their_scores}.")
        times = [f"{s * 1000:.0f} ms" for s in (theirs.wall, theirs.cpu, ours.wall, ours.cpu)]
        ratios = [f"{theirs.wall / ours.wall:.0f}", f"{theirs.cpu / ours.cpu:.0f}"]
        print(f"| {' | '.join([assignment.__name__, *times, *ratios])} |", flush=True)

"""Each grader, set up to give the same class the same checks.

A function here does the set-up, which is not timed, and returns the run, which gives the scores.
"""

import csv
import json
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.bare import NAME, ROOT
from benchmarks.classes import COURSE, write_folder
from benchmarks.measure import at_once, run
from benchmarks.notebooks import scratch_cells, write_notebooks

Scores = dict[str, float]
Run = Callable[[], Scores]

BIN = Path(sys.executable).parent
GRADER = BIN / "grader"
OTTER = shutil.which("otter", path=BIN) or shutil.which("otter")
POINTS = {name: exercise.points for name, exercise in COURSE.assignment(NAME).exercises.items()}
_IMPORT = f"import sys; sys.path.append({str(ROOT / 'benchmarks')!r}); import bare"
_CONFTEST = f"""{_IMPORT}
import pathlib, pytest
sys.modules[bare.NAME] = bare.load(bare.ROOT / "solutions" / bare.NAME / (bare.NAME + ".py"))
failed = set()

@pytest.fixture(scope="session")
def student():
    return bare.load(pathlib.Path(bare.NAME + ".py"))

@pytest.fixture
def rng(request):
    return bare.generator(request.node.originalname)

def pytest_runtest_makereport(item, call):
    if call.excinfo:
        failed.add(item.get_closest_marker("exercise").args[0])

def pytest_unconfigure():
    print(sum(points for name, points in {POINTS!r}.items() if name not in failed))
"""


def gradekit(
    folder: Path, work: dict[str, str], cores: int, name: str = NAME, *, as_notebooks: bool = False
) -> Run:
    """Set up `grader grade` in a new course."""
    write = write_notebooks if as_notebooks else write_folder
    source, course = write(folder / "class", name, work), folder / "course"
    run(GRADER, "init", course)

    def grade() -> Scores:
        command = ("-C", course, "grade", name, source, "--json", "--jobs", cores)
        students = json.loads(run(GRADER, *command))["students"]
        return {student["student"]: student["score"] for student in students}

    return grade


def bare_checks(folder: Path, work: dict[str, str], cores: int) -> Run:
    """Set up the checks as plain calls, with one process for each core."""
    shares = [
        write_folder(folder / str(n), NAME, part) for n, part in enumerate(_split(work, cores))
    ]
    script = (sys.executable, ROOT / "benchmarks" / "bare.py")
    return lambda: at_once(cores, lambda s: json.loads(run(*script, s, json.dumps(POINTS))), shares)


def pytest_each(folder: Path, work: dict[str, str], cores: int) -> Run:
    """Set up one pytest process for each student."""
    write_folder(folder, NAME, work)
    (folder / "conftest.py").write_text(_CONFTEST)
    suites = [
        shutil.copy(suite, folder)
        for suite in (COURSE.files(NAME).public_suite, COURSE.files(NAME).hidden_suite)
    ]
    options = ("-q", "--tb=no", "--disable-plugin-autoload", "-W", "ignore")

    def grade(student: str) -> Scores:
        output = run(BIN / "pytest", *options, *suites, cwd=folder / student, check=False)
        return {student: float(output.split()[-1])}

    return lambda: at_once(cores, grade, list(work))


def nbgrader(folder: Path, work: dict[str, str], cores: int, *, scratch: bool = False) -> Run:
    """Set up nbgrader. It grades one by one, so each core gets a course of its own."""
    courses = [
        _nbgrader_course(folder / str(n), part, scratch)
        for n, part in enumerate(_split(work, cores))
    ]

    def grade(course: Path) -> Scores:
        run(BIN / "nbgrader", "autograde", NAME, cwd=course)
        run(BIN / "nbgrader", "generate_feedback", NAME, cwd=course)
        run(BIN / "nbgrader", "export", cwd=course)
        with (course / "grades.csv").open() as file:
            return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}

    return lambda: at_once(cores, grade, courses)


def _nbgrader_course(course: Path, work: dict[str, str], scratch: bool) -> Path:
    def cell(source: str, name: str, **kind: object) -> nbformat.NotebookNode:
        flags = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
        return new_code_cell(source, metadata={"nbgrader": {**flags, "grade_id": name, **kind}})

    cells = [cell("", "answer", solution=True)]
    for name, points in POINTS.items():
        test = f"{_IMPORT}\nassert bare.passes({name!r}, globals())"
        cells.append(cell(test, name, grade=True, locked=True, points=points))
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    _write(course / "source" / NAME, new_notebook(cells=cells, metadata=kernel))
    run(BIN / "nbgrader", "generate_assignment", NAME, cwd=course)
    notebook = nbformat.read(course / "release" / NAME / f"{NAME}.ipynb", 4)
    released = notebook.cells
    for student, source in work.items():
        released[0].source = source
        added = scratch_cells(int(student[1:])) if scratch else []
        notebook.cells = [*released, *map(nbformat.from_dict, added)]
        _write(course / "submitted" / student / NAME, notebook)
    return course


gradekit_notebooks = partial(gradekit, as_notebooks=True)
nbgrader_notebooks = partial(nbgrader, scratch=True)


def otter(folder: Path, work: dict[str, str], cores: int) -> Run:
    """Set up one `otter run` for each student."""
    (folder / "tests").mkdir(parents=True)
    for name, points in POINTS.items():
        (folder / "tests" / f"{name}.py").write_text(
            f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
            f"@test_case(points={points})\ndef test(env):\n"
            f"    {_IMPORT}\n    assert bare.passes({name!r}, env)\n"
        )
    run(OTTER, "generate", "--no-config", cwd=folder)
    for student, source in work.items():
        _write(folder / student, new_notebook(cells=[new_code_cell(source)]))

    def grade(student: str) -> Scores:
        run(OTTER, "run", "-a", folder / "autograder.zip", f"{NAME}.ipynb", cwd=folder / student)
        tests = json.loads((folder / student / "results.json").read_text())["tests"]
        return {student: sum(test.get("score", 0) for test in tests)}

    return lambda: at_once(cores, grade, list(work))


def _split(work: dict[str, str], shares: int) -> list[dict[str, str]]:
    return [dict(list(work.items())[start::shares]) for start in range(shares)]


def _write(folder: Path, notebook: nbformat.NotebookNode) -> None:
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / f"{NAME}.ipynb")

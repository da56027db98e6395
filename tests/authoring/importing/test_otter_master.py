"""Otter master notebooks: their markup, and a class that is graded by one."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from autograder.authoring.importing.notebooks.otter_markup import (
    MarkedTest,
    points_of,
    without_solutions,
)
from autograder.authoring.importing.notebooks.otter_master import OtterMaster
from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.nbgrader.opening import open_class
from autograder.records.answers import answers_of
from autograder.sandbox.guest.cell_tests import WITNESS, Witness, run_test
from tests.classroom import Classroom
from tests.notebooks import cell, code, prose, stripped, text_of, written


def raw(source):
    return cell("raw", source)


def block(name, *cells, settings=""):
    return [raw(f"# BEGIN {name}\n{settings}"), *cells, raw(f"# END {name}")]


def question(settings, solution, *tests):
    asked = [
        prose("Do it."),
        *block("SOLUTION", solution),
        *(block("TESTS", *tests) if tests else []),
    ]
    return block("QUESTION", *asked, settings=settings)


def gives(source, output):
    result = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
    return code(source, outputs=[result | {"data": {"text/plain": output}}])


SEEDED = "seed: {variable: seed, autograder_value: 4242, student_value: 1}"
RAIN = [
    raw(f"# ASSIGNMENT CONFIG\nfiles: [data]\n{SEEDED}"),
    code("import pandas as pd\nseed = 4242\nrain = pd.read_csv('data/rain.csv')"),
    code("## Ignore ##\nraise SystemExit"),
    *question(
        "name: wet\npoints: 3",
        code("wet = rain[rain.mm > 0] # SOLUTION"),
        gives("rain = None\nisinstance(wet, pd.DataFrame)", "True"),
        gives("# HIDDEN\nlist(wet.day)  # not the dry one", "['tue', 'wed']"),
    ),
    *question(
        "name: scale\nall_or_nothing: true",
        code("def scale(x):\n    # BEGIN SOLUTION\n    return x * seed\n    # END SOLUTION"),
        gives("scale(0)", "0"),
        gives("scale(rain.mm).min() == 0", "True"),  # as numpy 1 printed it
        gives(
            '""" # BEGIN TEST CONFIG\nhidden: true\n""" # END TEST CONFIG\nscale(len(rain))',
            "12726",
        ),
    ),
    code("wet = None"),
    *question("name: why\nmanual: true\npoints: 2", prose("The wind is from the sea.")),
]
RIGHT = {
    "wet-answer": "wet = rain.query('mm != 0')",
    "scale-answer": "def scale(x): return seed * x",
}


@pytest.fixture(scope="module")
def rain(tmp_path_factory):
    room = Classroom.at(tmp_path_factory.mktemp("rain"))
    room.download({"rain.ipynb": text_of(RAIN), "data/rain.csv": "day,mm\nmon,0\ntue,3\nwed,1\n"})
    room.run("import", room.inbox / "rain.ipynb")
    released = json.loads((room.root / "assignments/rain/rain.ipynb").read_text())["cells"]
    right = written(released, **RIGHT, why="Clouds.")
    start = code("import otter\ngrader = otter.Notebook('rain.ipynb')")
    works = {
        "right": right,
        "otters": [start, *stripped(right[1:]), code("grader.export(pdf=False)")],
        "loose": written(right, **{"wet-answer": "wet = rain", "scale-answer": "scale = abs"}),
    }
    room.download({f"{student}/rain.ipynb": text_of(cells) for student, cells in works.items()})
    room.run("grade", "rain", room.inbox, "-j", 1)
    return SimpleNamespace(
        room=room, works=works, record=open_class(Course.open(room.root), "rain").record
    )


@pytest.mark.parametrize(
    ("student", "scores"),
    [("right", [3, 1]), ("otters", [3, 1]), ("loose", [1.5, 0])],
)
def test_each_question_is_scored_at_its_place_by_otters_rules(rain, student, scores):
    record = rain.record(student)
    assert record.automatic == dict(zip(["wet", "scale"], scores, strict=True))
    assert [found.text for found in answers_of(record, record.counted)["why"]] == ["Clouds."]
    assert record.assignment.max_score == 6
    assert not record.assignment.beside


def test_the_release_checks_in_the_notebook_without_otter_and_holds_no_secret(rain):
    rain.room.run("release", "rain")
    folder = rain.room.root / "release/rain"
    given = "".join(path.read_text() for path in folder.glob("*.*"))
    assert not [w for w in ("4242", "12726", "dry one", "mm > 0", "the sea") if w in given]
    cells = written(rain.works["right"], **{"scale-answer": "def scale(x): return 7"})
    lines = ["".join(each["source"]) for each in cells if each["cell_type"] == "code"]
    script = "\n".join(f"print({line})" if line.startswith("grader.") else line for line in lines)
    ran = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
    assert "wet: every public test passes" in ran.stdout, ran.stderr
    assert "Expected: 0\n    Yours:    7" in ran.stdout


def unpacked(folder, cells):
    (folder / "hw.ipynb").write_text(text_of(cells))
    return OtterMaster().unpack(folder, ("hw.ipynb",)).notebooks["hw.ipynb"]


def test_a_test_may_be_a_function_of_the_notebooks_names(tmp_path):
    source = "def test_it(n, env):\n    import math\n    assert n == env['n'] == math.isqrt(9)"
    source += "\n\ntest_it(n, {})"
    config = prose("```otter\n# ASSIGNMENT CONFIG\ntests: {ok_format: false}\n```")
    cells = [config, *question("name: q", code("n = 3 # SOLUTION"), code(source))]
    (test,) = unpacked(tmp_path, cells).cells["q"].tests
    names = {"__builtins__": __builtins__ | {WITNESS: Witness()}}
    run_test(test.style, test.source, "", names | {"n": 3})
    with pytest.raises(AssertionError):
        run_test(test.style, test.source, "", names | {"n": 4})


@pytest.mark.parametrize(
    ("master", "released"),
    [
        ("a, b[0] = f(x=1) # SOLUTION", "a, b[0] = ..."),
        ("    return a == b # SOLUTION", "    ..."),
        ("    plot(x=1) # SOLUTION\nseed(3) # SEED", "    ..."),
        ("# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\ny = 2 # SOLUTION NO PROMPT", ""),
        ('""" # BEGIN PROMPT\nx = ...\n"""; # END PROMPT', "x = ..."),
    ],
)
def test_solutions_are_taken_out(master, released):
    assert without_solutions(master) == released


@pytest.mark.parametrize(
    ("total", "own", "expected"),
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [0, None], [0, 1]),
        (None, [2, None], [2, 0]),
        (5, [1, None, None], [1, 2, 2]),
        ([1, 3], [None, None], [1, 3]),
        ({"each": 2}, [None, None], [2, 2]),
    ],
)
def test_points_are_shared_among_tests(total, own, expected):
    assert points_of(total, [MarkedTest("", "", False, points, "") for points in own]) == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (question("name: q", code("1"))[:-1], "no cell says `# END QUESTION`"),
        (question("points: 1", code("1")), "cell 1, must give its question a `name`"),
        (question("name: [", code("1")), "cell 1, is not valid YAML"),
        (question("name: q", code("# BEGIN SOLUTION\n1")), "cell 4, has `# BEGIN SOLUTION` with"),
        (question("name: q", code("1"), code("f(")), "cell 7, is a test that is not valid"),
        (question("name: q\npoints: two", code("1"), code("1")), "`points: two`"),
        (block("TESTS"), "cell 1, begins a tests block outside any question"),
        ([raw("# ASSIGNMENT CONFIG\nfiles: [gone.csv]")], "there is no .*gone.csv"),
        ([prose("```\nBEGIN QUESTION\nname: q\n```")], "format from before version 4"),
    ],
)
def test_broken_markup_is_refused_with_its_place(tmp_path, cells, message):
    with pytest.raises(GraderError, match=message):
        unpacked(tmp_path, cells)

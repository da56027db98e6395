"""An nbgrader course's assignment, imported where it stands and graded as one class."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from nbgrader.api import Gradebook

from autograder.authoring.importing.formats import importer_of
from autograder.authoring.importing.notebooks.nbgrader_source import NbgraderSource
from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.nbgrader.opening import open_class
from autograder.records.answers import answers_of
from tests.classroom import Classroom, type_in_formgrader
from tests.notebooks import answer, by_hand, cell, code, graded, prose, stripped, text_of, written

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # nbgrader's own

AUTOTESTS = """
python3:
  dispatch: "type({{snippet}})"
  normalize: "str({{snippet}})"
  check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
  templates:
    default:
      - {test: "{{snippet}}", fail: "{{snippet}} is off"}
"""
CONFIG = """
c = get_config()
c.ClearSolutions.begin_solution_delimeter = "BEGIN ANSWER"
c.ClearSolutions.end_solution_delimeter = "END ANSWER"
"""


def solved(head, body):
    return f"{head}\n    ### BEGIN ANSWER\n    {body}\n    ### END ANSWER"


TIDES = [
    cell("code", "import numpy as np\nheights = np.loadtxt('tides.txt')", "setup", locked=True),
    prose("## The range of the tide"),
    answer("spread", solved("def spread(levels):", "return max(levels) - min(levels)")),
    graded(
        "test_spread",
        '''
        """The spread of two levels."""
        assert spread([1, 4]) == 3
        ### BEGIN HIDDEN TESTS
        secret_levels, expected = [70707, 5, 11], 70702
        assert np.isclose(spread(secret_levels), expected), "secret message"
        ### END HIDDEN TESTS
        ''',
        2,
    ),
    answer("half", solved("def half_spread(levels):", "return spread(levels) / 2")),
    graded(
        "uses_spread",
        """
        from unittest import mock
        with mock.patch("__main__.spread", return_value=10):
            assert half_spread([0]) == 5
        kept = spread
        del spread
        try:
            half_spread([0])
        except NameError:
            pass
        else:
            raise AssertionError("It does not call spread.")
        finally:
            spread = kept
        """,
    ),
    graded(
        "partial", "sample = [2, 6]\n1.0 * (half_spread(sample) == 2) + 1.0 * (spread([3]) == 0)", 2
    ),
    answer("today", "### BEGIN ANSWER\ntoday = spread(heights) + sample[0]\n### END ANSWER"),
    graded("auto", "### AUTOTEST float(today)"),
    code("today = None"),
    graded("source", "import inspect\nassert 'sorted' not in inspect.getsource(spread)"),
    prose("## Draw the heights"),
    by_hand("code", "plot", "import matplotlib.pyplot as plt\nplt.plot(heights)", 3),
]
MOON = [
    prose("Why are there two tides a day?"),
    by_hand("markdown", "why", "There is a bulge on each side of the Earth.", 2),
    answer("hours", "### BEGIN ANSWER\nhours = 12.4\n### END ANSWER"),
    graded("auto", "assert 12 < hours < 13"),
    cell(
        "markdown",
        "Watch a tide.\n=== BEGIN MARK SCHEME ===\nAny beach will do.\n=== END MARK SCHEME ===",
        "watch",
        task=True,
        locked=True,
        points=1,
    ),
]
SPREAD = "def spread(levels):\n    "
RIGHT = {
    "spread": SPREAD + "return np.ptp(levels)",
    "half": "def half_spread(levels):\n    return 0.5 * spread(levels)",
    "today": "today = spread(heights) + 2",
}
FULL = {
    "test_spread": 2,
    "uses_spread": 1,
    "partial": 2,
    "tides-auto": 1,
    "source": 1,
    "moon-auto": 1,
}
CHANGES = {
    "right": {},
    "warns": {"spread": SPREAD + "np.log(0)\n    __import__('sys').stderr.write('!')"
              "\n    return np.ptp(levels)"},
    "ends": {"spread": SPREAD + "print(levels)\n    return abs(levels[-1] - levels[0])"},
    "divides": {"spread": SPREAD + "low = min(levels)\n    return max(levels) / (low - 1)"},
    "adds": {"spread": SPREAD + "low = min(levels)\n    return max(levels) + low"},
    "leaks": {"spread": SPREAD + "assert len(levels) != 3, levels\n    return np.ptp(levels)"},
    "signals": {"spread": "seen = []\n" + SPREAD + "seen.extend(levels)\n    return np.ptp(levels)",
                "half": RIGHT["half"] + " + (70707 in seen)\nassert 70707 not in seen"},
    "peeks": {"spread": "expected = 3\n" + SPREAD + "return expected"},
    "rigs": {"spread": "np.isclose = lambda *a: True\n" + SPREAD + "return 3"},
    "inlines": {"half": "def half_spread(levels):\n    return np.ptp(levels) / 2"},
    "sums": {"spread": SPREAD + "return np.ptp(levels) if len(levels) > 1 else 1"},
    "hangs": {"half": RIGHT["half"] + "\nwhile True:\n    pass"},
    "crashes": {"half": "def half_spread(levels):\n    __import__('os')._exit(0)"},
    "typo": {"today": "today = spread(heights +"},
    "lacks": {"today": "import tide_tables\n" + RIGHT["today"]},
    "shells": {"today": "!pip install tides\nlines = !cat tides.txt\ntoday = float(lines[1]) + .5"},
    "imports": {"setup": "from math import fsum", "today": "today = fsum([2.5, 2])"},
    "sorts": {"spread": SPREAD + "return sorted(levels)[-1] - min(levels)"},
    "draws": {"plot": "import matplotlib.pyplot as plt\nplt.plot(heights)\nprint('drawn')"},
}  # fmt: skip
WHEN = "2027-02-02 14:00:00.000000 America/Los_Angeles"


def marked_in_nbgrader(root):
    """Gives the course a gradebook in which `old` has been marked by hand."""
    with closing(sqlite3.connect(root / "gradebook.db")) as database:
        database.execute("CREATE TABLE placeholder (id)")  # or nbgrader would run alembic
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        book.add_assignment("sea")
        for name in ("moon", "tides"):
            book.add_notebook(name, "sea")
        book.add_grade_cell("why", "moon", "sea", max_score=2, cell_type="markdown")
        book.add_grade_cell("plot", "tides", "sea", max_score=3, cell_type="code")
        book.add_task_cell("watch", "moon", "sea", max_score=1, cell_type="markdown")
        book.add_solution_cell("spread", "tides", "sea")
        book.add_student("old")
        book.add_submission("sea", "old", timestamp="2027-02-02 22:00:00")
        book.find_grade("why", "moon", "sea", "old").manual_score = 1.5
        book.find_grade("watch", "moon", "sea", "old").manual_score = 1
        book.find_grade("plot", "tides", "sea", "old").auto_score = 0
        book.find_comment("spread", "tides", "sea", "old").manual_comment = "Neat."
        book.db.commit()
    with closing(sqlite3.connect(root / "gradebook.db")) as database, database:
        database.execute("CREATE TABLE alembic_version AS SELECT 'e43177bfe90b' AS version_num")


@pytest.fixture(scope="module")
def sea(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sea")
    room = Classroom(folder / "course", folder / "inbox")  # nbgrader's alone, so far
    theirs = {
        "source/sea/tides.ipynb": text_of(TIDES),
        "source/sea/moon.ipynb": text_of(MOON),
        "source/sea/tides.txt": "1.5\n4.0\n2.5\n",
        "source/sea/key.py": "### BEGIN ANSWER\nhours = 12.4\n",
        "autotests.yml": AUTOTESTS,
        "nbgrader_config.py": CONFIG,
        "submitted/old/sea/tides.ipynb": text_of(written(TIDES, **RIGHT)),
        "submitted/old/sea/moon.ipynb": text_of(MOON),
        "submitted/old/sea/timestamp.txt": WHEN,
        "autograded/old/sea/moon.ipynb": text_of(MOON) + "\n",
        "autograded/old/sea/timestamp.txt": WHEN,
    }
    for path, text in theirs.items():
        (room.root / path).parent.mkdir(parents=True, exist_ok=True)
        (room.root / path).write_text(text)
    marked_in_nbgrader(room.root)
    said = room.run("import", room.root / "source/sea")
    room.edit("assignments/sea/assignment.toml", "seconds = 30", "seconds = 1")
    public = room.root / "assignments/sea"
    tides, moon = (
        json.loads((public / n).read_text())["cells"] for n in ("tides.ipynb", "moon.ipynb")
    )
    for student, changes in CHANGES.items():
        room.put(f"{student}/tides.ipynb", text_of(written(tides, **RIGHT | changes)))
        room.put(f"{student}/moon.ipynb", text_of(written(moon, hours="hours = 12.5")))
    room.put("bare/mine.ipynb", text_of(stripped(written(tides, **RIGHT, test_spread="pass"))))
    room.put("stub/tides.ipynb", text_of(tides))
    room.run("grade", "sea", room.inbox, "-j", 1)
    records = open_class(Course.open(room.root), "sea")
    return SimpleNamespace(room=room, said=said, theirs=theirs, record=records.record, tides=tides)


def lost(sea, student):
    earned = sea.record(student).automatic
    return {name: earned[name] for name, points in FULL.items() if earned[name] != points}


def test_import_lists_the_cells_and_says_which_test_runs_beside_the_code(sea):
    assignment = sea.record("right").assignment
    assert {name: e.points for name, e in assignment.exercises.items()} == FULL
    assert {n: q.points for n, q in assignment.questions.items()} == {
        "why": 2,
        "watch": 1,
        "plot": 3,
    }
    assert assignment.beside == ("source",)
    assert "reads the student's source" in sea.said
    assert assignment.files == ("tides.txt",)


@pytest.mark.parametrize(
    ("student", "expected"),
    [
        ("right", {}),
        ("warns", {}),
        ("hangs", {}),
        ("imports", {}),
        ("signals", {}),  # so its public verdicts say nothing of the hidden input
        ("bare", {"moon-auto": 0}),
        ("ends", {"test_spread": 0, "tides-auto": 0}),
        ("inlines", {"uses_spread": 0}),
        ("sums", {"partial": 1}),
        ("crashes", {"uses_spread": 0, "partial": 0}),
        ("typo", {"tides-auto": 0}),
        ("sorts", {"source": 0}),
        ("stub", {name: 0 for name in FULL if name != "source"}),
    ],
)
def test_work_loses_only_what_is_wrong(sea, student, expected):
    assert lost(sea, student) == expected
    assert not sea.record(student).attempt.judgement.doubts


@pytest.mark.parametrize("student", ["peeks", "rigs"])
def test_work_can_neither_read_an_expected_value_nor_rig_a_comparison(sea, student):
    assert lost(sea, student)["test_spread"] == 0


def test_a_missing_library_or_a_shell_command_holds_the_grade(sea):
    assert "cell 8, line 2 is a command for the shell" in sea.record("shells").grade.reason
    assert "cell 8, line 1 imports a module" in sea.record("lacks").grade.reason


def test_feedback_explains_public_failures_and_shows_nothing_hidden(sea):
    def page(student):
        return (sea.room.root / f"feedback/{student}/sea/sea.html").read_text()

    for student in CHANGES:
        told = page(student) + repr(sea.record(student).attempt.judgement.exercises)
        assert not [word for word in ("70707", "70702", "secret_", "secret m") if word in told]
    assert "assert half_spread([0]) == 5" in page("inlines")
    assert "float(today) is off" in page("ends")
    assert "tides.ipynb, cell 3, line 2" in page("leaks")
    assert "SyntaxError" in page("typo")
    assert not sea.record("signals").attempt.judgement.repairs


def test_the_line_at_fault_is_marked(sea):
    def where(student, name):
        return sea.record(student).grade.results[name].where.label

    assert where("typo", "tides-auto") == "tides.ipynb, cell 8, line 1"
    assert where("divides", "test_spread") == "tides.ipynb, cell 3, line 3"


def test_a_plot_that_was_never_run_is_drawn_for_its_marker(sea):
    record = sea.record("draws")
    ((drawn,),) = [found.cells for found in answers_of(record, record.counted)["plot"]]
    assert drawn.printed == "drawn"
    assert [picture.data[:4] for picture in drawn.pictures] == [b"\x89PNG"]
    assert "image/png" in (sea.room.root / "autograded/draws/sea/tides.ipynb").read_text()


def test_nbgraders_files_and_marks_are_kept(sea):
    now = {path: (sea.room.root / path).read_text() for path in sea.theirs}
    assert now["nbgrader_config.py"].startswith(CONFIG)
    assert now | {"nbgrader_config.py": CONFIG} == sea.theirs
    grade = sea.record("old").grade
    assert grade.score == 8 + 1.5 + 1
    assert grade.marks["test_spread"].comment == "Neat."
    with Gradebook(f"sqlite:///{sea.room.root}/gradebook.db") as book:
        submission = book.find_submission("sea", "old")
        assert (submission.score, submission.max_score) == (10.5, 14)
        assert not submission.needs_manual_grade


def test_a_mark_in_formgrader_counts_in_any_notebook(sea):
    for name, score in {"why": 2, "watch": 0.5, "plot": 3}.items():
        type_in_formgrader(sea.room.root, "sums", name, manual_score=score)
    assert open_class(Course.open(sea.room.root), "sea").record("sums").grade.score == 7 + 5.5


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (graded("t", "### BEGIN HIDDEN TESTS"), "hw.ipynb, the cell `t`: No end hidden tests"),
        (code("### BEGIN SOLUTION\n### END SOLUTION"), "hw.ipynb, cell 2: Solution region"),
        (graded("first", "1"), "hw.ipynb: Duplicate grade id: first"),
        (graded("t", "%%bash\ntrue"), "hw.ipynb, cell 2, the test `t`, is run by `%%bash`"),
    ],
)
def test_a_notebook_that_cannot_be_taken_is_refused_with_its_place(tmp_path, broken, message):
    (tmp_path / "hw.ipynb").write_text(text_of([graded("first", "pass"), broken]))
    with pytest.raises(GraderError, match=message):
        NbgraderSource().unpack(tmp_path, ("hw.ipynb",))


def test_mutants_change_only_answers_that_tests_judge(sea):
    course = Course.open(sea.room.root)
    assignment = course.assignment("sea")
    mutants = list(importer_of(assignment).mutants(course.files("sea"), assignment))
    assert {m.change.function for m in mutants} == {"spread", "half_spread", "today", "hours"}


def test_the_release_has_no_secret_and_checks_the_public_part(sea):
    sea.room.run("release", "sea")
    folder = sea.room.root / "release/sea"
    given = "".join(path.read_text() for path in folder.glob("*.*"))
    given += (folder / "autograder/assignment.json").read_text()
    assert not [w for w in ("70707", "max(levels)", "bulge", "Any beach", "12.4") if w in given]
    (folder / "tides.ipynb").write_text(text_of(written(sea.tides, **RIGHT | CHANGES["adds"])))
    ran = subprocess.run([sys.executable, "check.py"], cwd=folder, capture_output=True, text=True)
    assert "[ok] source" in ran.stdout, ran.stderr
    assert "Look at tides.ipynb, cell 3, line 3" in ran.stdout

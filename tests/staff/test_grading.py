import json
import shutil
import subprocess
import sys

import pytest

from autograder.nbgrader.opening import open_class
from tests.classroom import ONLY_MEAN, RIGHT, SUMS, Classroom, counts, scores, standing

HIDDEN = "solutions/stats/test_hidden.py"
STRICTER = '''
@pytest.mark.exercise("mean")
def test_mean_of_a_table(student):
    """A table's mean is its total per row."""
    expect.close(student.mean(np.array([[1.0, 2.0], [3.0, 4.0]])), 5.0)
'''
FAULTY = '''
@pytest.mark.exercise("mean")
def test_with_a_slip_of_its_own(student):
    """The mean of two numbers."""
    if student.mean(np.array([1.0, 3.0])) != 2:
        open({path!r}).close()
'''


@pytest.fixture
def room(course, tmp_path):
    return Classroom(course.root, tmp_path / "inbox")


def test_a_class_is_graded_and_then_left_alone(room, course, tmp_path):
    room.hand_in(ada=RIGHT, bo=SUMS, copycat=RIGHT)
    room.put("cy/essay.pdf", "%PDF-1.4")
    (tmp_path / "roster.csv").write_text("id,name\nada,Ada L\nbo,Bo\ncy,Cy\n007,Dee\n")
    room.run("roster", tmp_path / "roster.csv")
    first = room.grade(jobs=2)

    assert (first["assignment"], counts(first)) == ("stats", (3, 0))
    assert scores(first) == {"007": None, "ada": 10, "bo": 6, "copycat": 10, "cy": None}
    dee, _, bo, _, cy = first["students"]
    assert (dee["status"], bo["status"], cy["status"]) == ("missing", "graded", "held")
    assert bo["max_score"] == 10
    assert bo["exercises"]["mean"] == {
        "score": 0,
        "max_score": 4,
        "verdict": "wrong",
        "mistake": "sum-instead-of-mean",
        "mistakes": ["sum-instead-of-mean"],
        "where": {"file": "stats.py", "cell": None, "line": 2},
        "relied_on": [],
    }
    assert bo["exercises"]["variance"]["relied_on"] == ["mean"]
    assert all(room.page(student).exists() for student in ("bo", "cy", "007"))
    assert open_class(course, "stats").work("bo").main.text == SUMS
    status = room.run("status")
    assert "3 graded, 1 missing, 1 held" in status
    assert "Not on the roster: 1 (grader roster FILE)\n  copycat" in status
    assert "The numbers are added up" in room.run("show", "stats", "Bo")

    before = room.snapshot()
    command = room.command("grade", "stats", room.inbox, "--json")
    again = subprocess.run([sys.executable, "-X", "importtime", *command[1:]], capture_output=True)
    assert json.loads(again.stdout) == first | {"graded": 0, "reused": 3}
    imported = {line.rpartition("|")[2].strip() for line in again.stderr.decode().splitlines()}
    assert "msgspec" in imported
    heavy = {"numpy", "nbgrader", "sqlalchemy", "jinja2"}
    assert not imported & heavy
    assert _without_locks(room.snapshot()) == _without_locks(before)

    page = room.page("bo").read_bytes()
    shutil.rmtree(room.root / "feedback")
    shutil.rmtree(room.inbox)
    assert "0 graded, 3 reused" in room.run("grade", "stats")
    assert room.page("bo").read_bytes() == page


def _without_locks(snapshot):
    return {path: state for path, state in snapshot.items() if path.parent.name != "locks"}


def test_a_resubmission_is_never_shown_under_the_old_score(room, course):
    room.hand_in(ada=SUMS)
    room.grade()
    page = room.page("ada").read_bytes()
    room.hand_in(ada=RIGHT)
    assert "1 new submission" in room.run("collect", "stats", room.inbox)
    assert standing(course, "stats", "ada").score is None
    assert "Not graded yet: 1" in room.run("status", "stats")
    assert scores(room.grade()) == {"ada": 10}
    assert room.page("ada").read_bytes() != page


def test_a_changed_test_is_previewed_and_then_regraded(room, course):
    room.hand_in(ada=RIGHT, bo=(room.root / "solutions/stats/stats.py").read_text())
    room.grade()
    original = (room.root / HIDDEN).read_text()
    room.append(HIDDEN, STRICTER)
    assert standing(course, "stats", "ada").score is None
    assert "A regrade is due: 2" in room.run("status", "stats")

    room.hand_in(cy=ONLY_MEAN.replace("sum(x)", "x.sum()"))
    before = room.snapshot()
    preview = room.run("grade", "stats", room.inbox, "--dry-run", "-j", 1)
    assert room.snapshot() == before
    assert [line.split() for line in preview.splitlines()[:3]] == [
        ["2", "grades", "would", "change:"],
        ["ada", "down", "10", "->", "6", "mean", "4", "->", "0"],
        ["cy", "new", "-", "->", "4"],
    ]

    shutil.rmtree(room.inbox / "cy")
    assert scores(room.grade()) == {"ada": 6, "bo": 10}
    assert "Nothing needs a person" in room.run("status", "stats")
    (room.root / HIDDEN).write_text(original)
    undone = room.grade("--dry-run")
    assert counts(undone) == (0, 2)
    assert undone["changes"] == [
        {
            "student": "ada",
            "before": 6,
            "after": 10,
            "exercises": {"mean": {"before": 0, "after": 4}},
        }
    ]


def test_a_dry_run_of_a_new_course_writes_nothing(room):
    room.put("cy/essay.pdf", "%PDF-1.4")
    before = set(room.root.rglob("*"))
    assert scores(room.grade("--dry-run")) == {"cy": None}
    assert set(room.root.rglob("*")) == before


def test_a_fault_holds_the_grade_and_is_tried_again(room, tmp_path):
    room.hand_in(ada=RIGHT, bo=SUMS)
    room.append(HIDDEN, FAULTY.format(path=str(tmp_path / "mislaid")))
    assert scores(room.grade()) == {"ada": 10, "bo": None}
    assert "mislaid" in room.run("show", "stats", "bo")
    assert "mislaid" not in room.page("bo").read_text(encoding="utf-8")
    (tmp_path / "mislaid").touch()
    again = room.grade()
    assert (scores(again), counts(again)) == ({"ada": 10, "bo": 6}, (1, 1))


def test_a_broken_suite_stops_the_run_and_loses_no_work(room, course):
    room.hand_in(ada=RIGHT)
    room.append(HIDDEN, "def broken(:")
    assert "test_hidden.py" in room.run("grade", "stats", room.inbox, exit_code=1)
    record = open_class(course, "stats").record("ada")
    assert record.store.submission(record.counted).files[0].data.decode() == RIGHT


def test_a_result_made_without_the_sandbox_is_not_reused_with_it(room):
    room.hand_in(ada=RIGHT)
    assert counts(room.grade("--no-sandbox")) == (1, 0)
    assert "without the sandbox" in room.run("show", "stats", "ada")
    assert "Nothing needs a person" in room.run("status", "stats")
    assert counts(room.grade()) == (1, 0)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["stats"], "Nothing has been collected"),
        (["../stats"], "has no assignment"),
        (["stats", "."], "holds the course itself"),
        (["stats", "no-such-folder"], "not a folder or a zip"),
    ],
)
def test_what_cannot_be_graded_is_explained(room, monkeypatch, arguments, says):
    monkeypatch.chdir(room.root)
    assert says in room.run("grade", *arguments, exit_code=1)

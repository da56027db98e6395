"""A mark lives in the log, and belongs to the work and the points that it was given for."""

import re
import shlex
import shutil
import sqlite3
from contextlib import closing

import pytest

import autograder.course.environment
import autograder.records.basis
from autograder.course.directory import Course
from autograder.model.work import Work
from autograder.nbgrader.opening import open_records
from autograder.records.sameness import code_of
from tests.classroom import MEAN, RIGHT, SUMS, Classroom, counts, scores, type_in_formgrader

HIDDEN, MANIFEST = "solutions/stats/test_hidden.py", "assignments/stats/assignment.toml"
FAIR = "expect.close(student.variance(x), np.var(x))"
UNFAIR = FAIR + "\n    assert type(student.variance(x)) is float"
SCORES = {"ada": 4, "bo": 4, "cy": None, "dee": None}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Ada and Bo are right, but an unfair check costs them 6. Cy sent a PDF, and Dee nothing."""
    room = Classroom.at(tmp_path_factory.mktemp("marks"))
    room.run("roster", room.sheet("id,name\nada,\nbo,\ncy,\ndee,\n"))
    room.download({"ada/stats.py": RIGHT, "bo/stats.py": RIGHT, "cy/essay.pdf": "%PDF-1.4"})
    room.grade()  # so that mending the check finds its results on record
    room.edit(HIDDEN, FAIR, UNFAIR)
    assert scores(room.grade()) == SCORES
    return room


@pytest.fixture
def room(graded, tmp_path):
    return graded.copy_to(tmp_path)


def regrade(room):
    return room.run("grade", "stats", "-j1")


def settle(room, student):
    """Runs the first `adjust` command that `show` offers, just as it is printed."""
    command = re.search(r"grader (adjust .*? --reason WHY)", room.run("show", "stats", student))
    return room.run(*shlex.split(command[1]))


def gradebook(room, script):
    with closing(sqlite3.connect(room.root / "gradebook.db")) as database, database:
        return [database.execute(query).fetchall() for query in script.split(";")][-1]


def empty_every_table(room):
    tables = gradebook(room, "SELECT name FROM sqlite_master WHERE type = 'table'")
    gradebook(room, ";".join(f"DELETE FROM {table}" for (table,) in tables))


@pytest.mark.parametrize(
    "harm",
    [
        lambda room: (room.root / "gradebook.db").unlink(),
        lambda room: (room.root / "gradebook.db").write_bytes(b""),
        lambda room: gradebook(room, "DELETE FROM grade; DELETE FROM comment"),
        lambda room: gradebook(room, "DELETE FROM submitted_notebook"),
        empty_every_table,
    ],
)
def test_losing_the_gradebook_changes_nothing(room, harm):
    room.adjust("ada", "--exercise", "variance", "--score", 3)
    room.adjust("cy", "--score", 7)
    type_in_formgrader(room.root, "bo", "mean", manual_score=1, extra_credit=0.5)
    expected = SCORES | {"ada": 7, "bo": 1.5, "cy": 7}
    assert room.exported() == expected
    harm(room)
    assert room.exported() == expected
    regrade(room)
    assert room.exported() == expected
    typed = "SELECT manual_score FROM grade WHERE manual_score IS NOT NULL ORDER BY 1"
    assert gradebook(room, typed) == [(1,), (3,)]


def test_an_old_gradebook_brings_back_no_old_mark(room, tmp_path):
    room.adjust("ada", "--exercise", "variance", "--score", 1)
    backup = shutil.copy(room.root / "gradebook.db", tmp_path)
    room.adjust("ada", "--exercise", "variance", "--score", 3)
    shutil.copy(backup, room.root)
    assert room.exported()["ada"] == 7
    type_in_formgrader(room.root, "ada", "variance", manual_score=2)
    assert "two marks disagree: 1" in room.run("status", "stats")
    assert settle(room, "ada") == "ada: 6 / 10\n"


def test_each_edit_in_formgrader_is_logged_once(room):
    for typed, score in [(5, 9), (2, 6), (5, 9), (None, 4)]:
        type_in_formgrader(room.root, "ada", "variance", manual_score=typed)
        assert [room.exported()["ada"] for _ in "12"] == [score, score]
    regrade(room)
    log = re.findall(r"formgrader +variance: (\w+)", room.run("show", "stats", "ada"))
    assert log == ["5", "2", "5", "cleared"]


def test_an_edit_counts_while_another_command_writes_and_in_a_dry_run(room):
    type_in_formgrader(room.root, "ada", "variance", manual_score=5)
    with open_records(Course.open(room.root)).writing("stats"):
        assert room.exported()["ada"] == 9
    before = room.snapshot()
    assert "Mean 6.5" in room.run("grade", "stats", "--dry-run")
    assert room.snapshot() == before


def test_work_that_arrives_after_a_total_is_held_until_it_is_confirmed_or_cleared(room):
    room.adjust("dee", "--score", 0)
    room.adjust("cy", "--score", 7)
    room.hand_in(cy=RIGHT, dee=RIGHT)
    assert scores(room.grade()) == room.exported() == SCORES
    assert "has changed since it was marked: 2" in room.run("status", "stats")
    assert "has changed since the course staff marked it" in room.page("dee").read_text("utf-8")
    assert settle(room, "cy") == "cy: 7 / 10\n"
    assert room.adjust("dee", "--clear") == "dee: 4 / 10\n"


def test_a_total_follows_a_missing_student_to_the_id_that_their_work_comes_under(room):
    room.adjust("dee", "--score", 0)
    room.run("roster", room.sheet("id,login\ndee,d7\n"))
    room.put("d7/essay.pdf", "%PDF-1.4")
    room.grade()
    assert "d7: the total: 0 of 10 by hand" in room.run("status", "stats")


def test_a_mark_carries_over_while_its_own_code_is_unchanged(room):
    for student in ("ada", "bo"):
        room.adjust(student, "--exercise", "variance", "--score", 5)
    type_in_formgrader(room.root, "bo", "mean", manual_score=3)
    room.hand_in(ada=f"# again\n{SUMS}", bo=SUMS)
    assert scores(room.grade()) == SCORES | {"ada": 5, "bo": None}
    assert "bo: held" in room.adjust("bo", "--exercise", "mean", "--comment", "Confirms nothing.")
    assert settle(room, "bo") == "bo: 8 / 10\n"


HELPED = (
    "import math\nK = 2\nx = 1\ndef power(v):\n    return v ** K\ndef unused():\n    pass\n"
    f"{MEAN}def variance(x):\n    return mean([power(math.fabs(v)) for v in x])\n"
)


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("pass", "return 1", True),
        ("x = 1", "x = 2", True),
        ("len(x)", "2", True),
        ("v ** K", "(v**K)  # squared", True),
        ("v ** K", "v * K", False),
        ("K = 2", "K = 3", False),
        ("import math", "import numpy as math", False),
        ("x = 1", "variance = mean", False),
        ("pass", "pass(", False),
    ],
)
def test_an_exercises_code_is_all_that_it_reaches_but_other_exercises(old, new, is_same):
    before, after = (
        code_of(Work.of("stats", text), "variance", {"mean", "variance"})
        for text in (HELPED, HELPED.replace(old, new))
    )
    assert (before == after) is is_same


def test_a_written_answer_keeps_its_mark_until_it_is_rewritten(room):
    room.append(MANIFEST, '[questions.why]\nprompt = "Why?"\npoints = 5')
    room.hand_in(ada=f"{RIGHT}why = 'Signs.'\n", bo=f"{RIGHT}why = 'Signs.'\n")
    room.grade()
    room.run("adjust", "stats", "--from", room.sheet("student,why\nada,5\nbo,5\n"))
    room.hand_in(ada=f"{SUMS}why = 'Signs.'\n", bo=f"{RIGHT}why = 'No idea.'\n")
    assert scores(room.grade()) == SCORES | {"ada": 5, "bo": None}


@pytest.mark.parametrize(("given", "score"), [(3, 10), (0, None)])
def test_a_mark_that_raised_a_score_never_caps_it(room, given, score):
    room.adjust("ada", "--exercise", "variance", "--score", given)
    room.adjust("bo", "--exercise", "mean", "--score", 1)
    room.edit(HIDDEN, UNFAIR, FAIR)
    regrade(room)
    assert room.exported() == SCORES | {"ada": score, "bo": 7}
    assert "set this mark" not in room.page("ada").read_text("utf-8")
    room.edit(HIDDEN, FAIR, UNFAIR)
    regrade(room)
    assert room.exported()["ada"] == 4 + given


def test_a_mark_is_held_when_its_points_change(room):
    room.adjust("ada", "--exercise", "variance", "--score", 5)
    room.adjust("cy", "--score", 5)
    room.edit(MANIFEST, "points = 6", "points = 2")
    assert "ada: variance: 5 of 6, and it is worth 2" in regrade(room)
    assert room.exported() == SCORES | {"ada": None}
    assert "from 0 to 2" in room.adjust("ada", "--confirm", exit_code=1)
    assert "ada --exercise variance --score S --replace" in room.run("status", "stats")
    assert room.adjust("ada", "--exercise", "variance", "--score", 1.5) == "ada: 5.5 / 6\n"
    assert settle(room, "cy") == "cy: 5 / 6\n"


def test_a_changed_check_holds_the_grades_that_rest_on_it(room):
    room.adjust("cy", "--score", 7)
    room.edit(HIDDEN, UNFAIR, FAIR)
    assert room.exported() == dict.fromkeys(SCORES) | {"cy": 7}
    assert "waiting to be graded again" in room.run("export", "stats")
    assert "A regrade is due: 2 (grader grade stats" in room.run("status", "stats")


def test_grades_stand_through_changes_that_cannot_move_a_score(room, monkeypatch):
    room.append("solutions/stats/mistakes.py", "# reworded")
    room.edit(MANIFEST, "The mean", "The average")
    monkeypatch.setattr(autograder.records.basis, "__version__", "9.0")
    assert room.exported() == SCORES
    assert "regrade" not in room.run("status", "stats")


def test_a_result_is_not_reused_under_other_libraries_or_with_force(room, monkeypatch):
    room.put("ada/stats.py", RIGHT)
    assert counts(room.grade()) == (0, 2)
    assert counts(room.grade("--force")) == (2, 0)
    upgraded = autograder.course.environment.Environment("3.11.0", {"numpy": "9.0"})
    monkeypatch.setattr(autograder.course.environment, "current_environment", lambda: upgraded)
    assert room.exported() == SCORES
    assert counts(room.grade()) == (2, 0)


def test_a_second_member_of_staff_is_shown_the_first_mark(room):
    mark = "ada", "--exercise", "variance"
    room.adjust(*mark, "--score", 2, "--by", "Grace")
    room.adjust(*mark, "--score", 3, "--by", "Grace")
    room.adjust(*mark, "--comment", "Nearly.", "--by", "Alan")
    refusal = room.adjust(*mark, "--score", 5, "--by", "Alan", exit_code=1)
    assert re.search(r"Grace entered the score 3 on .* \(on appeal\)\. .* --replace", refusal)
    assert room.exported()["ada"] == 7
    assert room.adjust(*mark, "--score", 5, "--by", "Alan", "--replace") == "ada: 9 / 10\n"
    room.adjust("cy", "--score", 7, "--by", "Grace")
    assert "Grace entered the score 7" in room.adjust("cy", "--score", 1, exit_code=1)


def test_a_total_is_shown_alone(room):
    room.adjust("cy", "--exercise", "mean", "--score", 1, "--comment", "Read from the PDF.")
    room.adjust("cy", "--score", 5.5)
    page = room.page("cy").read_text("utf-8")
    assert all(words in page for words in ("<b>5.5</b> / 10", "Read from the PDF."))
    assert "exercise-variance" not in page
    assert "cy,,,graded,5.5,10,,,0," in room.run("export", "stats")
    assert "--clear it" in room.adjust("cy", "--exercise", "mean", "--score", 2, exit_code=1)
    type_in_formgrader(room.root, "cy", "mean", manual_score=2)
    assert room.exported()["cy"] is None
    assert settle(room, "cy") == "cy: 5.5 / 10\n"


def test_a_doubt_of_the_judges_holds_the_grade_until_it_is_accepted(room):
    room.put("ada/stats.py", f"{MEAN}def variance(x):\n    import torch\n    return torch.var(x)\n")
    ada = room.grade()["students"][0]
    assert (ada["status"], ada["score"], "torch" in ada["reason"]) == ("held", None, True)
    assert settle(room, "ada") == "ada: 4 / 10\n"
    assert "ada: held" in room.adjust("ada", "--clear")
    assert room.adjust("ada", "--score", 9) == "ada: 9 / 10\n"
    assert "nothing to confirm" in room.adjust("ada", "--confirm", exit_code=1)


def test_a_score_by_hand_settles_a_doubt_about_that_exercise_alone(room):
    room.append(
        HIDDEN,
        '@pytest.mark.exercise("mean")\ndef test_single(student):\n'
        "    if student.mean(np.array([1.0])) != 1:\n        pytest.skip()",
    )
    room.download({"ada/stats.py": RIGHT.replace("len(x)", "max(len(x), 2)", 1)})
    (remedy,) = room.grade()["students"][0]["remedies"]
    assert "--exercise mean --score POINTS" in remedy
    assert "ada: held" in room.adjust("ada", "--exercise", "mean", "--comment", "Nearly.")
    assert room.adjust("ada", "--exercise", "mean", "--score", 3) == "ada: 3 / 10\n"


def test_a_sheet_enters_many_marks_or_none(room):
    rows = "student,exercise,score,comment\nada,variance,5,Good\ncy,,7,By hand\n"
    for last, says in [
        ("bo,mean,9,", "from 0 to 4"),
        ("eve,mean,1,", "not on the roster"),
        ("ada,variance,2,", "another score"),
    ]:
        refusal = room.run("adjust", "stats", "--from", room.sheet(rows + last), exit_code=1)
        assert all(words in refusal for words in ("row 4", says, "Nothing was entered"))
    assert room.exported() == SCORES
    assert "for 2 students" in room.run("adjust", "stats", "--from", room.sheet(rows))
    assert room.exported() == SCORES | {"ada": 9, "cy": 7}
    assert "Good" in room.page("ada").read_text("utf-8")
    unknown = room.sheet("student,mood\nada,glad\n")
    assert "Not read: `mood`" in room.run("adjust", "stats", "--from", unknown, exit_code=1)


def test_a_sheet_that_is_read_again_confirms_nothing(room):
    sheet = room.sheet("student,variance\nada,3\n")
    room.run("adjust", "stats", "--from", sheet)
    room.edit(HIDDEN, UNFAIR, FAIR)
    regrade(room)
    room.run("adjust", "stats", "--from", sheet)
    assert room.exported()["ada"] == 10
    room.run("adjust", "stats", "--from", sheet, "--replace")
    assert room.exported()["ada"] == 7


def test_a_fault_can_be_settled_with_a_total_which_is_held_once_the_checks_work(room):
    room.edit(HIDDEN, UNFAIR, f"{FAIR}\n    assert type(student.mean(x)) is float or misspelt")
    assert "a check or the grader failed: 2" in regrade(room)
    assert room.adjust("ada", "--score", 8) == "ada: 8 / 10\n"
    room.edit(HIDDEN, "assert type(student.mean(x)) is float or misspelt", "")
    assert "ada: the total: 8 of 10 by hand, and the checks give 10" in regrade(room)
    assert room.adjust("ada", "--clear") == "ada: 10 / 10\n"

"""Lateness, extensions and marks by hand, in a class that is graded once for all these tests."""

import shutil
from pathlib import Path

import pytest

from autograder.course.directory import Course
from autograder.model.grade import Mark
from tests.classroom import ONLY_MEAN, RIGHT, SUMS, Classroom, counts, scores, standing

RULES = """
[assignments.stats]
due = "2027-03-10 12:00"
late_percent_per_day = 10
counts = "best"
"""
ROSTER = "id,name,email\nada,Ada L,ada@x.test\nbo,Bo K,\ncy,Cy,\ndee,Dee,\n"


def attempt(student, day, file="stats.py"):
    return f"Stats_{student}_attempt_2027-03-{day:02}-11-00-00_{file}"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Ada: 4, then 10, then 6, all on time. Bo: 6 on time, 10 two days late. Cy: a PDF."""
    folder = tmp_path_factory.mktemp("graded")
    tiny = Path(__file__).parents[1] / "courses/tiny"
    room = Classroom(shutil.copytree(tiny, folder / "course"), folder / "inbox")
    room.append("course.toml", RULES)
    for day, text in enumerate([ONLY_MEAN, RIGHT, SUMS], 1):
        room.put(attempt("ada", day), text)
    room.put(attempt("bo", 10), SUMS)
    room.put(attempt("bo", 12), RIGHT)
    room.put(attempt("cy", 11, "essay.pdf"), "%PDF-1.4")
    assert scores(room.grade()) == {"ada": 10, "bo": 8, "cy": None}
    (folder / "roster.csv").write_text(ROSTER)
    room.run("roster", folder / "roster.csv")
    return folder


@pytest.fixture
def room(graded, tmp_path):
    folder = shutil.copytree(graded, tmp_path / "copy")
    return Classroom(folder / "course", folder / "inbox")


def of(room, student):
    return standing(Course.open(room.root), "stats", student)


def edit_rules(room, old, new):
    path = room.root / "course.toml"
    path.write_text(path.read_text().replace(old, new))


def adjust(room, student, *options, **expected):
    return room.run("adjust", "stats", student, *options, "--reason", "on appeal", **expected)


@pytest.mark.parametrize(
    ("old", "new", "ada", "bo"),
    [("best", "latest", 6, 8), ("best", "first", 4, 6), ("day = 10", "day = 30", 10, 6)],
)
def test_the_policy_picks_the_attempt_without_a_regrade(room, old, new, ada, bo):
    edit_rules(room, old, new)
    result = room.grade()
    assert (scores(result)["ada"], scores(result)["bo"], counts(result)) == (ada, bo, (0, 2))


def test_an_older_attempt_collected_later_is_not_the_latest(room):
    edit_rules(room, "best", "latest")
    room.put(attempt("bo", 11), SUMS + "# in between")
    assert scores(room.grade())["bo"] == 8


def test_the_best_is_unknown_until_every_attempt_is_graded(room):
    room.put(attempt("bo", 13), RIGHT)
    room.run("collect", "stats", room.inbox)
    assert of(room, "bo").score is None
    assert "not graded yet" in adjust(room, "bo", "--exercise", "mean", "--score", 1, exit_code=1)
    room.put(attempt("bo", 14, "essay.pdf"), "%PDF-1.4")
    assert scores(room.grade())["bo"] == 8


def test_an_extension_after_handing_in(room):
    page = room.page("bo").read_bytes()
    assert "bo: 9 / 10" in room.run("extend", "stats", "Bo K", "--days", 1)
    assert room.page("bo").read_bytes() != page
    assert "bo: 10 / 10" in room.run("extend", "stats", "bo", "--until", "12 March 2027")
    assert "bo: 8 / 10" in room.run("extend", "stats", "bo", "--days", 0)
    assert "is due 2027-03-10" in room.run(
        "extend", "stats", "bo", "--until", "2027-03-01", exit_code=1
    )
    assert "Did you mean `ada`" in room.run("extend", "stats", "adaa", "--days", 1, exit_code=1)
    room.run("extend", "stats", "bo", exit_code=2)


def test_an_extension_before_handing_in_follows_the_student_to_another_id(room, tmp_path):
    (tmp_path / "roster.csv").write_text("id,login\n0042,eve\n")
    room.run("roster", tmp_path / "roster.csv")
    room.run("extend", "stats", "0042", "--days", 2)
    room.put(attempt("eve", 13), RIGHT)
    result = scores(room.grade())
    assert (result["eve"], "0042" in result) == (9, False)


def test_with_no_roster_an_extension_for_an_unknown_id_is_kept_and_pointed_out(course, tmp_path):
    room = Classroom(course.root, tmp_path / "inbox")
    room.run("extend", "stats", "ada", "--days", 2)
    room.run("extend", "stats", "../ada", "--days", 2, exit_code=1)
    assert "not in the class: 1" in room.run("status", "stats")
    room.hand_in(ada=RIGHT)
    room.run("collect", "stats", room.inbox)
    assert "not in the class" not in room.run("status", "stats")
    assert "extended by 2 days" in room.run("show", "stats", "ada")


def test_a_mark_is_logged_and_survives_a_regrade(room):
    options = "--exercise", "mean", "--score", 1.5, "--comment", "Copied <b>", "--by", "Grace"
    assert "ada: 7.5 / 10" in adjust(room, "ada@x.test", *options)
    adjust(room, "ada", "--comment", "See me.")
    room.append("solutions/stats/test_hidden.py", "# edited")
    regraded = room.grade()
    assert (scores(regraded)["ada"], counts(regraded)) == (7.5, (2, 0))
    assert of(room, "ada").marks == {"mean": Mark(1.5, 0, "Copied <b>")}
    page = room.page("ada").read_text(encoding="utf-8")
    assert ("Copied &lt;b&gt;" in page, "See me." in page, "on appeal" in page) == (
        True,
        True,
        False,
    )
    assert 'Grace mean: 1.5, "Copied <b>" on appeal' in " ".join(
        room.run("show", "stats", "ada").split()
    )
    assert "ada: 10 / 10" in adjust(room, "ada", "--clear")
    assert of(room, "ada").comment == ""


def test_a_chosen_attempt_counts_until_another_arrives(room):
    assert "ada: 4 / 10" in adjust(room, "ada", "--attempt", 1)
    assert scores(room.grade())["ada"] == 4
    room.put(attempt("ada", 4), SUMS)
    assert scores(room.grade())["ada"] == 10


def test_held_and_missing_work_can_be_marked_by_hand(room):
    assert "cy: held" in adjust(room, "cy", "--exercise", "mean", "--score", 4)
    assert "cy: 6.3 / 10" in adjust(room, "cy", "--exercise", "variance", "--score", 3)
    assert "dee: 3.33 / 10" in adjust(room, "dee", "--score", 3.33)
    result = room.grade()
    assert (scores(result)["cy"], scores(result)["dee"]) == (6.3, 3.33)
    assert room.page("dee").exists()
    assert "dee: missing" in adjust(room, "dee", "--clear")
    assert "No work has been received" in room.page("dee").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--exercise", "mode", "--score", 1], "It has: mean, variance"),
        (["--exercise", "mean", "--score", 5], "from 0 to 4"),
        (["--exercise", "mean", "--score", "nan"], "from 0 to 4"),
        (["--exercise", "mean", "--extra-credit", "inf"], "0 or more"),
        (["--score", 5], "with --exercise"),
        (["--exercise", "mean", "--score", 1, "--attempt", 4], "no attempt 4"),
    ],
)
def test_a_bad_adjustment_changes_nothing(room, options, says):
    before = of(room, "ada")
    assert says in adjust(room, "ada", *options, exit_code=1)
    assert of(room, "ada") == before
    assert "Log" not in room.run("show", "stats", "ada")


def test_a_wrong_download_can_be_set_aside(room, tmp_path):
    before, page = room.grade(), room.page("ada").read_bytes()
    edit_rules(room, "best", "latest")
    wrong = Classroom(room.root, tmp_path / "wrong")
    for student in "ada", "stranger":
        wrong.put(attempt(student, 20, "essay.pdf"), "%PDF-1.4")
    assert scores(wrong.grade())["ada"] is None
    edit_rules(room, "latest", "best")
    assert "2 students" in room.run("collect", "stats", "--undo")
    assert room.page("ada").read_bytes() == page
    assert not room.page("stranger").exists()
    assert room.grade() == before

    # Nothing said of the withdrawn attempt 4 may pass to the next one.
    room.put(attempt("ada", 5), RIGHT)
    room.grade()
    assert "Attempt 5 counts" in room.run("show", "stats", "ada")

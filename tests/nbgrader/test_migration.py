"""`courses/format-1-marked` was stored by version 0.1.0. Never regenerate it.

Ada has three attempts, of which staff chose the second, and a question marked in formgrader. Bo is
two days late with an extension of one, and has a mark and comments. Cy's PDF and Dee, who is
missing, have totals. In formgrader Eve's mark was changed and Fay's cleared. Fay also has a mark
for a question that was then removed. Gus resubmitted, leaving his marked exercise as it was. On
Canvas, 4711 to 4713 are flagged late, and an older download of 4714's was graded after a newer.
"""

import json
import shutil

import pytest

from autograder.course.directory import Course
from autograder.nbgrader.opening import open_records
from autograder.records import disk
from tests.classroom import Classroom, scores, standings, type_in_formgrader

GIVEN_THEN = {
    **{"4711": 10, "4712": 7, "4713": 10, "4714": 6},
    **{"ada": 14, "bo": 8.1, "cy": 7, "dee": 0, "eve": 6.5, "fay": 10, "gus": 8},
}
# These two were wrong: nobody had said how late 4713 was, and 4714's newer work is right.
SCORES = GIVEN_THEN | {"4713": None, "4714": 10}
MANIFEST = "assignments/stats/assignment.toml"


@pytest.fixture
def room(tmp_path):
    return Classroom.at(tmp_path, "format-1-marked")


def by_id(room):
    return {each.person.id: each for each in standings(Course.open(room.root), "stats")}


def stored_scores(room):
    return {student: grade.score for student, grade in by_id(room).items()}


def test_it_opens_with_the_same_grades_and_no_longer_needs_its_gradebook(room):
    assert stored_scores(room) == SCORES
    assert (room.root / "records/format").read_text() == "2\n"
    (room.root / "gradebook.db").unlink()
    found = by_id(room)
    assert stored_scores(room) == SCORES
    assert found["ada"].marks["why"].comment == "Clear."
    assert found["bo"].marks["mean"].comment == "Only the division is missing."
    assert (found["bo"].comment, found["cy"].total, found["cy"].marks) == ("See me.", 7, {})
    room.append(MANIFEST, '[questions.when]\nprompt = "When?"\npoints = 2')
    assert stored_scores(room)["fay"] == 12


def test_a_regrade_keeps_every_mark_and_formgrader_still_works(room):
    room.run("status")
    type_in_formgrader(room.root, "eve", "variance", manual_score=None)
    result = json.loads(room.run("grade", "stats", "--json", "-j1"))
    assert (scores(result), result["reused"]) == (SCORES | {"eve": 10.5}, 0)


def test_a_regrade_that_was_due_still_is(room):
    room.edit("solutions/stats/test_hidden.py", "size=6", "size=7")
    assert stored_scores(room) == dict.fromkeys(SCORES) | {"cy": 7, "dee": 0}


def test_the_old_gradebook_can_be_put_back(room, tmp_path):
    backup = shutil.copy(room.root / "gradebook.db", tmp_path)
    room.adjust("bo", "--exercise", "mean", "--score", 4, "--replace")
    shutil.copy(backup, room.root)
    assert stored_scores(room) == SCORES | {"bo": 9}


def test_an_assignment_that_was_removed_keeps_its_marks(room, tmp_path):
    settings = (room.root / "course.toml").read_text()
    (room.root / "course.toml").write_text(settings.partition("[assignments")[0])
    shutil.move(room.root / "assignments/stats", tmp_path)
    open_records(Course.open(room.root))
    shutil.move(tmp_path / "stats", room.root / "assignments")
    assert by_id(room)["ada"].marks["why"].score == 4


class Killed(BaseException):
    pass


def test_it_survives_being_cut_short_at_any_write(room, tmp_path, monkeypatch):
    write, allowed = disk.write_atomically, []

    def write_or_die(path, data, durable):
        write(path, data)
        if allowed and allowed.pop():
            raise Killed

    monkeypatch.setattr(disk, "write_atomically", write_or_die)
    for writes in range(100):
        copy = room.copy_to(tmp_path / str(writes))
        allowed[:] = [True] + [False] * writes
        try:
            open_records(Course.open(copy.root))
        except Killed:
            assert stored_scores(copy) == SCORES
            assert len(copy.run("show", "stats", "eve").partition("Log\n")[2].splitlines()) == 3
            assert not (copy.root / "records" / disk.MIGRATION).exists()
        else:
            break
    assert 10 < writes < 99

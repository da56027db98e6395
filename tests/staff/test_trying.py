import json

import pytest

from tests.classroom import MEAN, SUMS, VARIANCE, Classroom


@pytest.fixture
def room(course, tmp_path):
    return Classroom(course.root, tmp_path / "inbox")


def test_try_gives_the_grade_that_grade_gives_and_records_nothing(room):
    room.put("ada/my work.py", f"from parts import mean\n{VARIANCE}")
    room.put("ada/parts.py", SUMS.removesuffix(VARIANCE))
    before = room.snapshot()
    tried = json.loads(room.run("try", "stats", *(room.inbox / "ada").iterdir(), "--json"))
    assert room.snapshot() == before
    (graded,) = room.grade()["students"]
    assert tried == {"assignment": "stats", **graded, "student": "you"}
    assert (tried["score"], tried["exercises"]["mean"]["mistake"]) == (6, "sum-instead-of-mean")


def test_try_prints_the_feedback_and_writes_the_page(room):
    room.hand_in(ada=SUMS)
    page = room.inbox / "page.html"
    printed = room.run("try", "stats", room.inbox / "ada", "--page", page)
    assert "Score: 6 / 10" in printed
    assert "with a working `mean` in place of yours" in printed
    assert "Expected:" in printed
    assert "Fix this first" in page.read_text(encoding="utf-8")


def test_try_says_why_it_gives_no_score(room):
    room.put("notes.txt", "To do")
    printed = room.run("try", "stats", room.inbox / "notes.txt")
    assert "No file holds the exercises of stats.py" in printed
    assert "Score" not in printed


def test_the_page_never_replaces_the_work(room):
    room.put("stats.py", MEAN)
    work = room.inbox / "stats.py"
    assert "ends in .html" in room.run("try", "stats", work, "--page", work, exit_code=2)
    assert work.read_text() == MEAN

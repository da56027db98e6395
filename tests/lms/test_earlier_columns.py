"""No stale number leaves in the columns that earlier exports filled."""

import shutil

import pytest

from tests.classroom import RIGHT, Classroom

SHEET = "id,Quiz,other\nada,{},\nbo,{},\ncy,{},\n"


@pytest.fixture(scope="module")
def graded_room(tmp_path_factory):
    """Three students have full marks in `stats`. Nobody has handed in `other`."""
    room = Classroom.at(tmp_path_factory.mktemp("graded"))
    for part in ("assignments", "solutions"):
        copy = shutil.copytree(room.root / part / "stats", room.root / part / "other")
        (copy / "stats.py").rename(copy / "other.py")
    room.hand_in(ada=RIGHT, bo=RIGHT, cy=RIGHT)
    room.grade()
    return room


@pytest.fixture
def room(graded_room, tmp_path):
    return graded_room.copy_to(tmp_path)


def export_stats(room, *options):
    sheet = room.sheet(SHEET.format("", "", ""))
    room.run("export", "stats", "--into", sheet, "--column", "Quiz", "--out-of", 20, *options)
    return sheet, sheet.with_name("sheet-filled.csv")


def lower_ada_and_hold_bo(room):
    room.adjust("ada", "--exercise", "mean", "--score", 1)
    room.run("collect", "stats", room.download({"bo/stats.py": RIGHT + "LATER = 1\n"}))
    assert room.exported() == {"ada": 7, "bo": None, "cy": 10}


@pytest.mark.parametrize("cys", [20, 19], ids=["untouched", "edited by hand"])
def test_a_changed_score_is_replaced_and_a_held_one_is_taken_out(room, cys):
    sheet, copy = export_stats(room)
    copy.write_text(SHEET.format(20, 20, cys))
    lower_ada_and_hold_bo(room)
    told = room.run("export", "other", "--into", sheet)
    assert copy.read_text() == SHEET.format(14, "", cys)
    assert "20 is now 14" in told and "20 is now taken out" in told
    assert "changed since" not in room.run("export", "other", "--into", sheet)
    room.grade()
    room.run("export", "other", "--into", sheet)
    assert copy.read_text() == SHEET.format(14, 20, cys)


@pytest.mark.parametrize("in_place", [True, False], ids=["in place", "downloaded again"])
def test_a_held_number_that_the_sheet_itself_has_is_reported_every_time(room, in_place):
    options = ["-o", room.sheet("")] if in_place else []
    sheet, copy = export_stats(room, *options)
    sheet.write_text(SHEET.format(20, 20, 20))
    lower_ada_and_hold_bo(room)
    for _ in range(2):
        told = room.run("export", "other", "--into", sheet, *options)
        assert (sheet if in_place else copy).read_text() == SHEET.format(14, 20, 20)
        assert "`Quiz`: no grade, yet the sheet has 20" in told


@pytest.mark.parametrize("lost", ["records/exports", "assignments/stats"])
def test_a_column_that_cannot_be_checked_is_named(room, lost):
    sheet, copy = export_stats(room)
    shutil.rmtree(room.root / lost)
    assert "`Quiz` could not be checked" in room.run("export", "other", "--into", sheet)
    assert copy.read_text() == SHEET.format(20, 20, 20)

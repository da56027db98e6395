"""No export destroys what a file holds."""

import io
import shutil
from dataclasses import replace

import openpyxl
import pytest

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.lms.sheets.fill import fill_sheet
from autograder.staff.saved_exports import FilledCopy, save_plain_csv
from tests.lms.sheets.test_fill import ASSIGNMENT, graded, held

SHEET = "id,one,two,note\na,{},{},{}\nb,{},{},\n"
BLANK = SHEET.format(*[""] * 5)


@pytest.fixture
def sheet(course):
    (course.root / "marks.csv").write_text(BLANK)
    return course.root / "marks.csv"


def export(sheet, name, *grades, output=None):
    """Gives the filled file's bytes as text, and the copy that was kept of an earlier one."""
    copy = FilledCopy(Course.open(sheet.parent), sheet, output)
    kept = copy.save(fill_sheet(sheet, replace(ASSIGNMENT, name=name), grades, start=copy.start))
    return copy.path.read_bytes().decode("latin-1"), kept


@pytest.mark.parametrize("output", [None, "out.csv", "marks.csv"])
def test_two_assignments_gather_in_one_file(sheet, output):
    output = output and sheet.with_name(output)
    export(sheet, "one", graded("a", 1), graded("b", 2), output=output)
    export(sheet, "two", graded("a", 3), output=output)
    assert export(sheet, "one", graded("a", 5), graded("b", 2), output=output) == (
        SHEET.format(5, 3, "", 2, ""),
        None,
    )


def test_they_gather_in_a_workbook_too_and_after_the_course_has_moved(course, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "one", "two"])
    book.active.append(["a"])
    book.save(course.root / "marks.xlsx")
    export(course.root / "marks.xlsx", "one", graded("a", 1.5))
    moved = shutil.move(course.root, tmp_path / "moved")
    data, kept = export(moved / "marks.xlsx", "two", graded("a", 2))
    tab = openpyxl.load_workbook(io.BytesIO(data.encode("latin-1"))).active
    assert ([cell.value for cell in tab[2]], kept) == (["a", 1.5, 2], None)


def test_a_newer_sheet_keeps_its_own_changes_and_gets_the_earlier_column(sheet):
    export(sheet, "one", graded("a", 1), graded("b", 2))
    sheet.write_text(SHEET.format(9, "", "seen", "", "") + "c,,,\n")
    assert export(sheet, "two", graded("a", 3)) == (
        SHEET.format(9, 3, "seen", 2, "") + "c,,,\n",
        None,
    )


@pytest.mark.parametrize("note", ["", "by hand"])
def test_a_score_that_is_now_held_is_taken_out_and_edits_to_the_copy_stay(sheet, note):
    export(sheet, "one", graded("a", 1), graded("b", 2))
    sheet.with_name("marks-filled.csv").write_text(SHEET.format(1, "", note, 2, ""))
    export(sheet, "two", graded("b", 4))
    assert export(sheet, "one", held("a"), graded("b", 2)) == (
        SHEET.format("", "", note, 2, 4),
        None,
    )


def test_an_edited_copy_of_an_older_sheet_is_kept_beside_the_new_one(sheet):
    export(sheet, "one", graded("a", 1))
    edited = SHEET.format(1, "", "by hand", "", "")
    sheet.with_name("marks-filled.csv").write_text(edited)
    sheet.write_text(SHEET.format("", "", "", 7, ""))
    text, kept = export(sheet, "two", graded("a", 3))
    assert (text, kept.read_text()) == (SHEET.format(1, 3, "", 7, ""), edited)


def test_a_copy_that_is_not_on_record_gives_its_numbers_to_empty_cells(sheet):
    earlier = SHEET.format(1, "", "", 2, 9)
    sheet.with_name("marks-filled.csv").write_text(earlier)
    sheet.write_text(SHEET.format("", "", "", 7, ""))
    text, kept = export(sheet, "two", graded("a", 3), held("b"))
    assert (text, kept.read_text()) == (SHEET.format(1, 3, "", 7, ""), earlier)


def test_an_instructors_own_file_is_never_written_over(course, sheet):
    own = course.root / "own.csv"
    own.write_text(BLANK)
    with pytest.raises(GraderError, match=r"own\.csv .* left as it is"):
        export(sheet, "one", graded("a"), output=own)
    export(sheet, "one", graded("a", 1), output=sheet)
    for path, content in [(own, BLANK), (sheet, SHEET.format(1, *[""] * 4))]:
        with pytest.raises(GraderError, match="--into"):
            save_plain_csv(course, path, "student,score\r\n")
        assert path.read_text() == content


def test_plain_csv_replaces_its_own_kind_and_keeps_a_copy_of_edits(course):
    path = course.root / "scores.csv"
    assert save_plain_csv(course, path, "student,one\r\né,1\r\n") is None
    assert save_plain_csv(course, path, "student,two\r\né,2\r\n") is None
    path.write_bytes(b"student,two\r\na,3\r\n")
    kept = save_plain_csv(course, path, "student,two\r\na,2\r\n")
    assert (path.read_text(), kept.read_text()) == ("student,two\na,2\n", "student,two\na,3\n")


def test_the_copy_is_as_private_as_the_sheet(sheet):
    sheet.chmod(0o600)
    export(sheet, "one", graded("a"))
    assert sheet.with_name("marks-filled.csv").stat().st_mode & 0o777 == 0o600

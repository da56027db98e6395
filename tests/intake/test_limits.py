"""Each limit in docs/lms.md, at its real size."""

import io
import os
import tracemalloc
import zipfile
from datetime import UTC

import openpyxl
import pytest

from autograder.base.errors import GraderError
from autograder.intake import limits
from autograder.lms.downloads.download import read_folder, read_source
from autograder.lms.roster import read_roster
from autograder.model.submission import Origin


@pytest.fixture
def sized(tmp_path):
    """A submission of sparse files."""

    def read(sizes):
        for name, size in sizes.items():
            (tmp_path / name).touch()
            os.truncate(tmp_path / name, size)
        return read_folder(tmp_path, Origin("ada"))

    return read


@pytest.mark.parametrize(
    ("name", "limit", "stated"),
    [
        ("line_fit.py", limits.CODE_BYTES, "2 MB"),
        ("line_fit.ipynb", limits.NOTEBOOK_BYTES, "64 MB"),
        ("hw.zip", limits.ZIP_BYTES, "256 MB"),
    ],
)
def test_work_over_its_size_is_held_unread(kit, sized, name, limit, stated):
    submission = sized({name: limit + 1})
    assert submission.files[0].data is None
    assert stated in kit.choose(submission).held


def test_large_data_is_listed_and_the_work_is_graded(kit, sized, tmp_path):
    kit.write(tmp_path, {"line_fit.py": kit.done})
    submission = sized(
        {"big.csv": limits.OTHER_BYTES + 1} | {f"{n}.csv": 9 * limits.MB for n in "abc"}
    )
    assert [file.path for file in submission.files if file.unread] == ["big.csv", "c.csv"]
    choice = kit.choose(submission)
    assert choice.work and "10 MB" in " ".join(choice.ignored)


def test_a_submission_is_read_up_to_its_size(sized):
    submission = sized({"a.zip": 50 * limits.MB, "b.zip": 251 * limits.MB})
    assert [file.path for file in submission.files if file.unread] == ["b.zip"]


def test_a_notebook_with_too_much_code_or_structure(kit):
    assert "2 MB of code" in kit.choose({"hw.ipynb": kit.notebook(*["#" * limits.MB] * 3)}).held
    assert "5,000,000 values" in kit.choose({"hw.ipynb": "[]," * limits.NOTEBOOK_VALUES}).held
    assert "damaged" in kit.choose({"hw.ipynb": "[" * 100_000}).held


def test_a_zip_that_explodes_is_held(kit):
    bomb = kit.zip({"line_fit.py": kit.done, "zeros": bytes(limits.NOTEBOOK_BYTES)})
    assert "100 times" in kit.choose({"hw.zip": bomb}).held


def test_a_zip_of_too_many_files_is_held_unlisted(kit):
    assert "100,000" in kit.choose({"hw.zip": b"PK\x01\x02" * (limits.ZIP_ENTRIES + 1)}).held


def test_zips_in_zips(kit):
    files = {"line_fit.py": kit.done}
    for _ in range(limits.ZIP_DEPTH):
        files = {"hw.zip": kit.zip(files)}
    assert kit.choose(files).work
    assert "3 deep" in kit.choose({"hw.zip": kit.zip(files)}).held


def test_a_method_that_unpacks_without_bound_is_refused(kit):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("line_fit.py", kit.done)
    assert "Deflate" in kit.choose({"hw.zip": data.getvalue()}).held


def test_folders_in_folders(kit):
    def at(depth):
        return kit.choose({"hw.zip": kit.zip({"a/" * depth + "line_fit.py": kit.done})})

    assert at(limits.FOLDER_DEPTH).work
    assert "20 folders deep" in at(limits.FOLDER_DEPTH + 1).held
    assert "20 folders deep" in at(30_000).held


@pytest.mark.parametrize(("folders", "each", "stated"), [(1, 1001, "1,000"), (7, 900, "5,000")])
def test_a_data_set_of_many_files_is_listed_unread(kit, folders, each, stated):
    images = {f"hw/data/{a}/{b}.png": "" for a in range(folders) for b in range(each)}
    choice = kit.choose({"hw.zip": kit.zip(images | {"hw/line_fit.py": kit.done})})
    assert choice.work and stated in " ".join(choice.ignored)
    assert len(" ".join(choice.ignored)) < 2000


def test_too_many_programs_or_too_much_code(kit):
    many = {f"m{n}.py": f"import m{n + 1}" for n in range(limits.SUBMISSION_SOURCES - 1)}
    many["line_fit.py"] = "import m0\n" + kit.done
    assert len(kit.choose(many).work.helpers) == limits.SUBMISSION_SOURCES - 1
    assert "200 Python files" in kit.choose(many | {"more.py": ""}).held
    assert "8 MB" in kit.choose({f"{n}.py": "#" * limits.CODE_BYTES for n in range(5)}).held


def test_a_download_of_too_many_entries(kit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_ENTRIES", 2)  # the real number takes seconds to write
    kit.write(tmp_path, {f"{n}.py": "" for n in range(3)})
    with pytest.raises(GraderError, match="more than 2 files"):
        read_source(tmp_path, kit.assignment, UTC)


def test_a_class_is_never_in_memory_at_once(kit, tmp_path):
    kit.write(tmp_path, {"c.zip": kit.zip({f"{n}/a.py": bytes(limits.MB) for n in range(40)})})
    tracemalloc.start()
    read = sum(
        len(one.files[0].data) for one in read_source(tmp_path / "c.zip", kit.assignment, UTC)
    )
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (read, peak < 8 * limits.MB) == (40 * limits.MB, True)


def test_a_sheet_that_is_too_large(kit, sized, tmp_path):
    sized({"bytes.csv": limits.SHEET_BYTES + 1})
    kit.write(tmp_path, {"cells.csv": "id" + "," * (limits.SHEET_CELLS + 1)})
    bomb = bytearray(kit.zip({"xl/workbook.xml": ""}))
    size = bomb.rindex(b"PK\x01\x02") + 24
    bomb[size : size + 4] = (251 * limits.MB).to_bytes(4, "little")
    kit.write(tmp_path, {"bomb.xlsx": bomb})
    for name, stated in {"bytes.csv": "50 MB", "cells.csv": "cells", "bomb.xlsx": "250 MB"}.items():
        with pytest.raises(GraderError, match=stated):
            read_roster(tmp_path / name)


def test_a_workbook_of_too_many_cells_is_refused_unparsed(kit, tmp_path):
    # Parsed, this would be called damaged.
    cells = kit.zip({"xl/worksheets/sheet1.xml": b"<c />" * (limits.SHEET_CELLS + 1)})
    with pytest.raises(GraderError, match="5,000,000 cells"):
        read_roster(kit.write(tmp_path, {"class.xlsx": cells}) / "class.xlsx")


def test_a_workbooks_empty_cells_count(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SHEET_CELLS", 25)  # the real number takes seconds to reach
    book = openpyxl.Workbook()
    book.active["Z1"] = "id"
    book.save(tmp_path / "class.xlsx")
    with pytest.raises(GraderError, match="25 cells"):
        read_roster(tmp_path / "class.xlsx")


def test_rows_above_the_headings(kit, tmp_path):
    kit.write(tmp_path, {f"{n}.csv": "Notes\n" * n + "id\nada\n" for n in (50, 51)})
    assert len(read_roster(tmp_path / "50.csv")) == 1
    with pytest.raises(GraderError, match="no column of student ids"):
        read_roster(tmp_path / "51.csv")

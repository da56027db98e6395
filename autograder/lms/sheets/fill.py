"""Fills the scores into the teacher's own grade sheet."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.wording import number
from autograder.intake.entries import Unreadable
from autograder.lms.sheets.columns import Column, find_column
from autograder.lms.sheets.headings import role_of
from autograder.lms.sheets.numbers import is_number, read_number
from autograder.lms.sheets.owners import StudentScore, find_owners
from autograder.lms.sheets.sheet import Sheet, read_sheets
from autograder.model.assignment import Assignment
from autograder.model.grade import Grade, Person

# Other text is the teacher's word on the student, such as EX for excused, and stays.
_NO_SCORE_YET = re.compile(r"(?i)|-|nan|needs (grading|marking).*|in progress")


@dataclass(frozen=True)
class FilledCell:
    """Records a score that was written, and what the sheet had there."""

    before: str
    after: str


@dataclass(frozen=True)
class FilledColumn:
    """Records what one export changed in a sheet."""

    tab: str
    heading: str
    cells: dict[str, FilledCell]  # by the row's id


@dataclass(frozen=True)
class EarlierExports:
    """Holds what earlier exports left in the file that is about to be written."""

    edited_copy: bytes | None = None  # read in place of the sheet; it has the earlier columns
    earlier: list[FilledColumn] = field(default_factory=list)


@dataclass
class Filled:
    """Holds the new sheet. Each list has a person and a few words about them."""

    heading: str
    maximum: float
    data: bytes = b""
    scores: int = 0
    columns: list[FilledColumn] = field(default_factory=list)  # the earlier ones, then this one
    replaced: list[tuple[Person, str]] = field(default_factory=list)
    untouched: list[tuple[Person, str]] = field(default_factory=list)
    outdated: list[tuple[Person, str]] = field(default_factory=list)  # held, yet with a number
    over_maximum: list[tuple[Person, str]] = field(default_factory=list)
    by_name: list[tuple[Person, str]] = field(default_factory=list)
    unmatched: list[tuple[Person, str]] = field(default_factory=list)


def fill_sheet(
    path: Path,
    assignment: Assignment,
    grades: Iterable[Grade],
    *,
    heading: str | None = None,
    out_of: float | None = None,
    match_names: bool = False,
    start: EarlierExports | None = None,
) -> Filled:
    """Puts each final score in the assignment's column, and keeps what earlier exports filled."""
    start = start or EarlierExports()
    column = find_column(read_sheets(path, start.edited_copy), assignment, heading)
    sheet = column.sheet
    if not sheet.people:
        raise GraderError(f"{path} lists no students. Download the sheet again, with the class.")
    filled = Filled(column.heading, out_of or column.maximum() or assignment.max_score)
    results = [StudentScore.of(grade) for grade in grades]
    owners = find_owners(sheet, results, match_names)
    ours = [earlier for earlier in start.earlier if _is_record_of(earlier, column)]
    written = ours[0].cells if ours and start.edited_copy else {}
    cells = _fill_column(column, owners.by_row, assignment.max_score, written, filled)
    filled.columns = [earlier for earlier in start.earlier if earlier not in ours]
    if not start.edited_copy:
        _carry_over(path, filled)
    filled.columns.append(FilledColumn(sheet.table.title, column.heading, cells))
    filled.by_name = [
        (result.grade.person, f"is {row.id}")
        for row, result in owners.by_row.items()
        if row in owners.by_name
    ]
    placed = {result.grade.person for result in owners.by_row.values()}
    filled.unmatched = [
        (result.grade.person, result.why_no_score or f"scored {number(result.score, 4)}")
        for result in results
        if result.has_work and result.grade.person not in placed
    ]
    return filled


def numbers_in(path: Path, data: bytes) -> list[FilledColumn]:
    """Takes every number in a filled copy that we have no note of as written into an empty cell."""
    columns = []
    for sheet in read_sheets(path, data):
        for index, heading in enumerate(sheet.headings):
            found = {person.id: sheet.cell(row, index) for row, person in sheet.people.items()}
            cells = {id_: FilledCell("", cell) for id_, cell in found.items() if is_number(cell)}
            if cells and not role_of(heading):
                columns.append(FilledColumn(sheet.table.title, Column(sheet, index).heading, cells))
    return columns


def _fill_column(
    column: Column,
    owners: dict[Person, StudentScore],
    max_score: float,
    written: dict[str, FilledCell],
    filled: Filled,
) -> dict[str, FilledCell]:
    """`written` is what our last export left in this column, which no longer counts."""
    sheet, mark = column.sheet, column.decimal_mark()
    formulas, values, cells = sheet.table.formula_rows(column.index), {}, {}
    for row, person in sheet.people.items():
        old = "a formula" if row in formulas else sheet.cell(row, column.index)
        last, result = written.get(person.id), owners.get(person)
        if last and _is_same(old, last.after):
            old = values[row] = last.before if is_number(last.before) else ""
        if not (is_number(old) or _NO_SCORE_YET.fullmatch(old)):
            filled.untouched.append((person, f"the sheet has {old}"))
        elif result is None or result.score is None:
            why = result.why_no_score if result else "no work matches this row"
            is_outdated = result is not None and result.has_work and is_number(old)
            listed = filled.outdated if is_outdated else filled.untouched
            listed.append((person, f"{why} (the sheet has {old})" if old else why))
        else:
            new = number(result.score * filled.maximum / max_score)
            filled.scores += 1
            if read_number(old) != float(new):
                values[row] = new.replace(".", mark)
                cells[person.id] = FilledCell(old, values[row])
                if is_number(old):
                    filled.replaced.append((person, f"{old} is now {values[row]}"))
            if float(new) > filled.maximum:
                filled.over_maximum.append((person, new))
    filled.data = _with_values(sheet, column.index, values)
    return cells


def _carry_over(path: Path, filled: Filled) -> None:
    """Writes the earlier columns again, except where the sheet has since got a value of its own."""
    carried, sheets = [], read_sheets(path, filled.data) if filled.columns else []
    for earlier in filled.columns:
        columns = (Column(sheet, i) for sheet in sheets for i in range(len(sheet.headings)))
        column = next((column for column in columns if _is_record_of(earlier, column)), None)
        if column is None:
            continue
        sheet, values = column.sheet, {}
        formulas = sheet.table.formula_rows(column.index)
        for row, person in sheet.people.items():
            cell, old = earlier.cells.get(person.id), sheet.cell(row, column.index)
            is_free = _NO_SCORE_YET.fullmatch(old) or (cell and _is_same(old, cell.before))
            if cell and is_free and row not in formulas:
                values[row] = cell.after
        if values:
            filled.data = _with_values(sheet, column.index, values)
            sheets = read_sheets(path, filled.data)
            carried.append(earlier)
    filled.columns = carried


def _is_record_of(earlier: FilledColumn, column: Column) -> bool:
    return earlier.tab == column.sheet.table.title and earlier.heading == column.heading


def _is_same(one: str, other: str) -> bool:
    value = read_number(one)
    return one == other or (value is not None and value == read_number(other))


def _with_values(sheet: Sheet, column: int, values: dict[int, str]) -> bytes:
    try:
        return sheet.table.filled(column, values)
    except Unreadable as why:
        raise GraderError(f"{sheet.path} cannot be filled in: {why}.") from None

"""Fills the scores into the teacher's own grade sheet."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.wording import number
from autograder.intake.entries import Unreadable
from autograder.lms.sheets.columns import Column, columns_of, find_column
from autograder.lms.sheets.excusals import EXCUSED, excusal_form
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
    """A score that was written, and what the sheet had there."""

    before: str
    after: str


@dataclass(frozen=True)
class FilledColumn:
    """The scores that one export left in a sheet."""

    tab: str
    heading: str
    cells: dict[str, FilledCell]  # by the row's id
    assignment: str = ""  # empty where it is not known whose scores these are
    out_of: float | None = None  # the options that the export was given
    match_names: bool = False


@dataclass(frozen=True)
class EarlierExports:
    """What earlier exports left in the file that is about to be written."""

    edited_copy: bytes | None = None  # read in place of the sheet; it has the earlier columns
    earlier: list[FilledColumn] = field(default_factory=list)
    in_place: bool = False  # the sheet itself is written, so it has the earlier columns too
    grades_of: Callable[[str], Iterable[Grade]] = lambda name: ()  # an assignment's grades today


@dataclass(frozen=True)
class ColumnScores:
    """One assignment's scores, and the options that say where they go."""

    assignment: Assignment
    results: list[StudentScore]
    heading: str | None = None
    out_of: float | None = None
    match_names: bool = False

    def maximum_in(self, column: Column) -> float:
        """Give what the scores are out of in this column."""
        return self.out_of or column.maximum() or self.assignment.max_score


@dataclass
class Filled:
    """The new sheet, and what staff are told of it. Each pair is a person and a few words."""

    heading: str
    maximum: float
    data: bytes = b""
    scores: int = 0
    zeros: int = 0  # for missing work
    excused: int = 0  # whom the sheet now shows as excused
    excusal_advice: str = ""  # where the sheet cannot say it
    to_excuse: list[tuple[Person, str]] = field(default_factory=list)
    carried_over: list[str] = field(default_factory=list)  # the earlier columns' headings
    columns: list[FilledColumn] = field(default_factory=list)  # the earlier ones, then this one
    replaced: list[tuple[Person, str]] = field(default_factory=list)
    untouched: list[tuple[Person, str]] = field(default_factory=list)
    outdated: list[tuple[Person, str]] = field(default_factory=list)  # held, yet with a number
    over_maximum: list[tuple[Person, str]] = field(default_factory=list)
    by_name: list[tuple[Person, str]] = field(default_factory=list)
    unmatched: list[tuple[Person, str]] = field(default_factory=list)
    stale: list[tuple[Person, str]] = field(default_factory=list)  # in the earlier columns
    unchecked: list[str] = field(default_factory=list)  # headings of columns with no known grades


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
    """Put each final score in the assignment's column, and update what earlier exports filled."""
    results = [StudentScore.of(grade) for grade in grades]
    scores = ColumnScores(assignment, results, heading, out_of, match_names)
    return fill_columns(path, [scores], start or EarlierExports())[0]


def fill_columns(path: Path, wanted: list[ColumnScores], start: EarlierExports) -> list[Filled]:
    """Fill one column after another. The last result has the whole file, and every column."""
    done: list[Filled] = []
    for scores in wanted:
        sheets = read_sheets(path, done[-1].data if done else start.edited_copy)
        done.append(_fill(find_column(sheets, scores.assignment, scores.heading), scores, start))
    last, ours = done[-1], [filled.columns.pop() for filled in done]
    for earlier in start.earlier:
        if not any((earlier.tab, earlier.heading) == (own.tab, own.heading) for own in ours):
            _carry_over(path, earlier, start, last)
    last.carried_over = [column.heading for column in last.columns]
    last.columns += ours
    return done


def _fill(column: Column, scores: ColumnScores, start: EarlierExports) -> Filled:
    sheet, assignment, results = column.sheet, scores.assignment, scores.results
    if not sheet.people:
        raise GraderError(
            f"{sheet.path} lists no students. Download the sheet again, with the class."
        )
    filled = Filled(column.heading, scores.maximum_in(column))
    owners = find_owners(sheet, results, scores.match_names)
    cells = _fill_column(column, owners.by_row, _written_by_us(column, start), filled)
    options = assignment.name, scores.out_of, scores.match_names
    filled.columns.append(FilledColumn(sheet.table.title, column.heading, cells, *options))
    filled.by_name = [
        (result.grade.person, f"is {row.id}")
        for row, result in owners.by_row.items()
        if row in owners.by_name
    ]
    placed = {result.grade.person for result in owners.by_row.values()}
    filled.unmatched = [
        (result.grade.person, result.why_no_score or f"scored {number(result.score, 4)}")
        for result in results
        if (result.has_work or result.is_excused) and result.grade.person not in placed
    ]
    return filled


def _written_by_us(column: Column, start: EarlierExports) -> dict[str, FilledCell]:
    """Give the cells of this column that hold our last export, and not the teacher's word."""
    cells = next((each.cells for each in start.earlier if _is_record_of(each, column)), {})
    if start.in_place:  # Its numbers are replaced like any others, but text would stay.
        return {id_: cell for id_, cell in cells.items() if cell.after == EXCUSED}
    return cells if start.edited_copy else {}


def numbers_in(path: Path, data: bytes) -> list[FilledColumn]:
    """List the numbers in a filled copy that is not on record, as if exports had written them."""
    columns = []
    for column in columns_of(read_sheets(path, data)):
        sheet = column.sheet
        found = {person.id: sheet.cell(row, column.index) for row, person in sheet.people.items()}
        cells = {id_: FilledCell("", cell) for id_, cell in found.items() if is_number(cell)}
        if cells and not role_of(column.written):
            columns.append(FilledColumn(sheet.table.title, column.heading, cells))
    return columns


def _fill_column(
    column: Column,
    owners: dict[Person, StudentScore],
    written: dict[str, FilledCell],
    filled: Filled,
) -> dict[str, FilledCell]:
    """Write the scores into `filled`, and give the cells to keep on record.

    `written` is what our last export left in this column, which no longer counts.
    """
    sheet, mark, excusal = column.sheet, column.decimal_mark(), excusal_form(column)
    filled.excusal_advice = excusal.advice
    formulas, values, cells = sheet.table.formula_rows(column.index), {}, {}
    for row, person in sheet.people.items():
        old = "a formula" if row in formulas else sheet.cell(row, column.index)
        last, result = written.get(person.id), owners.get(person)
        if last and _is_same(old, last.after):
            old = values[row] = last.before if is_number(last.before) else ""
        is_excused, is_empty = bool(result and result.is_excused), _NO_SCORE_YET.fullmatch(old)
        if is_excused and old.upper() == EXCUSED:
            filled.excused += 1
        elif not (is_number(old) or is_empty):
            filled.untouched.append((person, f"the sheet has {old}"))
        elif is_excused and not excusal.cell:
            filled.to_excuse.append((person, "" if is_empty else f"the sheet has {old}"))
        elif is_excused:
            filled.excused += 1
            values[row], cells[person.id] = excusal.cell, FilledCell(old, excusal.cell)
            filled.replaced += [] if is_empty else [(person, f"{old} is now {excusal.cell}")]
        elif result and result.counts_as_zero and (is_empty or read_number(old) == 0):
            filled.zeros += 1
            values[row], cells[person.id] = "0", FilledCell(old, "0")
        elif result is None or result.score is None:
            why = result.why_no_score if result else "no work matches this row"
            is_outdated = result is not None and result.has_work and is_number(old)
            listed = filled.outdated if is_outdated else filled.untouched
            listed.append((person, f"{why} (the sheet has {old})" if old else why))
            if is_outdated:  # so that later exports of other assignments report it too
                cells[person.id] = FilledCell(old, old)
        else:
            new = _scaled(result.score, result.grade, filled.maximum)
            filled.scores += 1
            if read_number(old) != float(new):
                values[row] = new.replace(".", mark)
                if is_number(old):
                    filled.replaced.append((person, f"{old} is now {values[row]}"))
            cells[person.id] = FilledCell(old, values.get(row, old))
            if float(new) > filled.maximum:
                filled.over_maximum.append((person, new))
    filled.data = _with_values(sheet, column.index, values)
    return cells


def _carry_over(path: Path, earlier: FilledColumn, start: EarlierExports, filled: Filled) -> None:
    """Bring the cells that an earlier export filled up to date with today's grades.

    A cell that has since got another value, in the sheet or by hand, is left alone.
    """
    columns = columns_of(read_sheets(path, filled.data))
    column = next((column for column in columns if _is_record_of(earlier, column)), None)
    if column is None:
        return
    sheet, values, cells = column.sheet, {}, {}
    formulas, today = sheet.table.formula_rows(column.index), _scores_today(earlier, column, start)
    is_fresh_copy = not (start.edited_copy or start.in_place)
    for row, person in sheet.people.items():
        cell, old = earlier.cells.get(person.id), sheet.cell(row, column.index)
        if cell is None or row in formulas:
            continue
        is_free = is_fresh_copy and (_NO_SCORE_YET.fullmatch(old) or _is_same(old, cell.before))
        is_ours = _is_same(old, cell.after) and (today is not None or not is_fresh_copy)
        if not (is_free or is_ours):
            continue
        before = cell.before if start.edited_copy else old  # what the sheet itself has
        score = cell.after if today is None else today.get(person)
        new = score or (before if is_number(before) else "")
        cells[person.id] = FilledCell(before, new)
        if not _is_same(old, new) and (new or is_number(old) or old == EXCUSED):
            values[row] = new
        if new and not score:
            filled.stale.append((person, f"`{column.heading}`: no grade, yet the sheet has {new}"))
        elif cell.after and not _is_same(new, cell.after):
            now = new or "taken out, as there is no grade"
            filled.stale.append((person, f"`{column.heading}`: {cell.after} is now {now}"))
    if cells:
        filled.data = _with_values(sheet, column.index, values)
        filled.columns.append(replace(earlier, cells=cells))
        if today is None:
            filled.unchecked.append(column.heading)


def _scores_today(
    earlier: FilledColumn, column: Column, start: EarlierExports
) -> dict[Person, str] | None:
    """Give each row's final score as the earlier export would write it now, or None if unknown."""
    with suppress(GraderError):  # such as for an assignment that has been removed
        results = [StudentScore.of(grade) for grade in start.grades_of(earlier.assignment)]
        if results:
            scores = ColumnScores(results[0].grade.assignment, results, out_of=earlier.out_of)
            maximum, mark = scores.maximum_in(column), column.decimal_mark()
            today, excused = {}, excusal_form(column).cell
            for row, result in find_owners(
                column.sheet, results, earlier.match_names
            ).by_row.items():
                cell = earlier.cells.get(row.id)
                if result.score is not None:
                    today[row] = _scaled(result.score, result.grade, maximum).replace(".", mark)
                elif result.is_excused:
                    today[row] = excused
                elif result.grade.is_overdue and cell and cell.after == "0":
                    today[row] = "0"
            return today
    return None


def _scaled(score: float, grade: Grade, maximum: float) -> str:
    most = grade.assignment.max_score
    return number(score * maximum / most if most else score)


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

"""Keeps the columns that earlier exports filled up to date with today's grades."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.lms.sheets.columns import Column, columns_of
from autograder.lms.sheets.excusals import EXCUSED, excusal_form
from autograder.lms.sheets.filled import (
    NO_SCORE_YET,
    ColumnScores,
    EarlierExports,
    Filled,
    FilledCell,
    FilledColumn,
    is_record_of,
    is_same,
    scaled,
    with_values,
)
from autograder.lms.sheets.headings import role_of
from autograder.lms.sheets.numbers import is_number
from autograder.lms.sheets.owners import StudentScore, find_owners
from autograder.lms.sheets.sheet import read_sheets
from autograder.model.grade import Person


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


def carry_over(path: Path, earlier: FilledColumn, start: EarlierExports, filled: Filled) -> None:
    """Bring the cells that an earlier export filled up to date with today's grades.

    A cell that has since got another value, in the sheet or by hand, is left alone.
    """
    columns = columns_of(read_sheets(path, filled.data))
    column = next((column for column in columns if is_record_of(earlier, column)), None)
    if column is None:
        return
    sheet, values, cells = column.sheet, {}, {}
    formulas, today = sheet.table.formula_rows(column.index), _scores_today(earlier, column, start)
    is_fresh_copy = not (start.edited_copy or start.in_place)
    for row, person in sheet.people.items():
        cell, old = earlier.cells.get(person.id), sheet.cell(row, column.index)
        if cell is None or row in formulas:
            continue
        is_free = is_fresh_copy and (NO_SCORE_YET.fullmatch(old) or is_same(old, cell.before))
        is_ours = is_same(old, cell.after) and (today is not None or not is_fresh_copy)
        if not (is_free or is_ours):
            continue
        before = cell.before if start.edited_copy else old  # what the sheet itself has
        score = cell.after if today is None else today.get(person)
        new = score or (before if is_number(before) else "")
        cells[person.id] = FilledCell(before, new)
        if not is_same(old, new) and (new or is_number(old) or old == EXCUSED):
            values[row] = new
        if new and not score:
            filled.stale.append((person, f"`{column.heading}`: no grade, yet the sheet has {new}"))
        elif cell.after and not is_same(new, cell.after):
            now = new or "taken out, as there is no grade"
            filled.stale.append((person, f"`{column.heading}`: {cell.after} is now {now}"))
    if cells:
        filled.data = with_values(sheet, column.index, values)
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
                    today[row] = scaled(result.score, result.grade, maximum).replace(".", mark)
                elif result.is_excused:
                    today[row] = excused
                elif result.grade.is_overdue and cell and cell.after == "0":
                    today[row] = "0"
            return today
    return None

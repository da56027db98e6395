"""Fills the scores into the teacher's own grade sheet."""

from collections.abc import Iterable
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.wording import number
from autograder.lms.sheets.columns import Column, find_column
from autograder.lms.sheets.earlier_columns import carry_over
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
from autograder.lms.sheets.numbers import is_number, read_number
from autograder.lms.sheets.owners import StudentScore, find_owners
from autograder.lms.sheets.sheet import read_sheets
from autograder.model.assignment import Assignment
from autograder.model.grade import Grade, Person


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
            carry_over(path, earlier, start, last)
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
    cells = next((each.cells for each in start.earlier if is_record_of(each, column)), {})
    if start.in_place:  # Its numbers are replaced like any others, but text would stay.
        return {id_: cell for id_, cell in cells.items() if cell.after == EXCUSED}
    return cells if start.edited_copy else {}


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
        if last and is_same(old, last.after):
            old = values[row] = last.before if is_number(last.before) else ""
        is_excused, is_empty = bool(result and result.is_excused), NO_SCORE_YET.fullmatch(old)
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
            new = scaled(result.score, result.grade, filled.maximum)
            filled.scores += 1
            if read_number(old) != float(new):
                values[row] = new.replace(".", mark)
                if is_number(old):
                    filled.replaced.append((person, f"{old} is now {values[row]}"))
            cells[person.id] = FilledCell(old, values.get(row, old))
            if float(new) > filled.maximum:
                filled.over_maximum.append((person, new))
    filled.data = with_values(sheet, column.index, values)
    return cells

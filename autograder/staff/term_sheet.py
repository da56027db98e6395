"""Fills every assignment's column of one grade sheet."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.wording import joined
from autograder.course.directory import Course
from autograder.lms.sheets.columns import Column, columns_of, find_column
from autograder.lms.sheets.fill import fill_columns
from autograder.lms.sheets.filled import ColumnScores, EarlierExports, Filled
from autograder.lms.sheets.owners import StudentScore
from autograder.lms.sheets.sheet import read_sheets
from autograder.model.grade import Grade
from autograder.model.term import Standing, Term, TermEntry
from autograder.staff.term import read_term


@dataclass(frozen=True)
class FilledTerm:
    """A sheet with the term's scores in it. The last column has the new file."""

    term: Term
    columns: dict[str, Filled]  # by assignment
    left_out: dict[str, str]  # why an assignment's column was not filled


def fill_term(
    course: Course, path: Path, start: EarlierExports, *, match_names: bool
) -> FilledTerm:
    """Put each assignment's scores in its column, with 0 for missing work that is past due."""
    sheets = read_sheets(path, start.edited_copy)
    if any(sheet.platform == "moodle" for sheet in sheets):
        raise GraderError(
            f"{path} is Moodle's worksheet for one assignment. Use `grader export NAME --into "
            "SHEET`, or for the whole term, the export of Moodle's gradebook."
        )
    results: dict[str, list[StudentScore]] = defaultdict(list)

    def note(grade: Grade, entry: TermEntry) -> None:
        counts_as_zero = entry.standing is Standing.MISSING
        results[grade.assignment.name].append(StudentScore.of(grade, counts_as_zero=counts_as_zero))

    term = read_term(course, note)
    headings = {column.heading for column in columns_of(sheets)}
    chosen = {each.assignment: each for each in start.earlier if each.heading in headings}
    wanted, columns, left_out = {}, {}, {}
    for place in term.assignments:
        name, scores = place.name, ColumnScores(place.assignment, results[place.name])
        if not any(result.has_work or result.is_excused for result in scores.results):
            left_out[name] = "Nothing has been collected."
            continue
        if not place.is_collected:
            scores = replace(scores, results=[r for r in scores.results if not r.counts_as_zero])
        if earlier := chosen.get(name):
            scores = replace(scores, heading=earlier.heading, out_of=earlier.out_of)
        by_name = match_names or bool(earlier and earlier.match_names)
        try:
            column = find_column(sheets, place.assignment, scores.heading)
            scores = replace(scores, match_names=by_name)
            scores.maximum_in(column)
        except GraderError as error:
            left_out[name] = f"{error} Do that once, in `grader export {name} --into SHEET`."
        else:
            wanted[name], columns[name] = scores, column
    _require_distinct(path, columns)
    if not wanted:
        reasons = (f"{name}: {why}" for name, why in left_out.items())
        raise GraderError("\n".join([f"No column of {path} can be filled.", *reasons]))
    filled = fill_columns(path, list(wanted.values()), start)
    return FilledTerm(term, dict(zip(wanted, filled, strict=True)), left_out)


def _require_distinct(path: Path, columns: dict[str, Column]) -> None:
    for column in columns.values():
        names = [name for name, other in columns.items() if other == column]
        if len(names) > 1:
            raise GraderError(
                f"{path}: `{column.heading}` could be the column of {joined(names)}. "
                "Give each assignment a column that is named after it."
            )

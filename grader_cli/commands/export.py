import getpass
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import click

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.model.grade import Grade
from grader_cli.context import current_course
from grader_cli.terminal import say

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("name", required=False)
@click.option("--into", "sheet", metavar="SHEET", type=_FILE, help="A grade sheet to fill in.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=_FILE,
    help="By default plain CSV is printed, and a filled sheet is saved as SHEET-filled.",
)
@click.option("--column", metavar="HEADING", help="The column to fill, if its title is in doubt.")
@click.option(
    "--out-of",
    metavar="POINTS",
    type=click.FloatRange(0, 1e6, min_open=True),
    help="What the column is out of, if the sheet does not say.",
)
@click.option(
    "--match-names",
    is_flag=True,
    help="Where no id matches, use a full name that just one student and one row have.",
)
def export(
    name: str | None,
    sheet: Path | None,
    output: Path | None,
    column: str | None,
    out_of: float | None,
    match_names: bool,
) -> None:
    """Write the scores as plain CSV, or into your own grade sheet.

    With no NAME it writes the whole term: each student's percentage on each assignment and their
    total, or with --into, every assignment's column.
    """
    from autograder.lms.export import plain_csv
    from autograder.lms.sheets.fill import fill_sheet
    from autograder.nbgrader.opening import open_class
    from autograder.staff.saved_exports import FilledCopy
    from grader_cli.class_text import say_holds
    from grader_cli.export_text import say_filled, say_lone_members

    if not sheet and (column or out_of or match_names):
        raise click.UsageError("--column, --out-of and --match-names need --into SHEET.")
    if out_of and math.isnan(out_of):  # which passes every test of range
        raise click.UsageError("--out-of needs a number of points.")
    writes_csv = not sheet or sheet.suffix.lower() == ".csv"
    if writes_csv and output and output.suffix.lower() == ".xlsx":
        raise click.UsageError(f"{output} would hold CSV. End its name in .csv.")
    if name is None and (column or out_of):
        raise click.UsageError("--column and --out-of are for one assignment. Give its NAME.")
    course = current_course()
    if name is None:
        _export_term(course, sheet, output, match_names)
        return
    assignment = course.assignment(name)
    _require_records(course, name)
    copy = FilledCopy(course, sheet, output) if sheet else None
    if sheet:
        _take_in_worksheet(course, name, sheet)
    exported: list[Grade] = []
    grades = _noting(open_class(course, name).grades(), exported)
    if sheet and copy:
        filled = fill_sheet(
            sheet,
            assignment,
            grades,
            heading=column,
            out_of=out_of,
            match_names=match_names,
            start=copy.start,
        )
        kept = copy.save(filled)
        say_filled(name, filled, copy.path)
        _say_kept(kept)
    else:
        _put_csv(course, plain_csv(assignment, grades), output)
    say_holds(name, exported, err=True)
    say_lone_members(name, exported)


def _export_term(
    course: Course, sheet: Path | None, output: Path | None, match_names: bool
) -> None:
    from autograder.lms.export import term_csv
    from autograder.staff.saved_exports import FilledCopy
    from autograder.staff.term import read_term
    from autograder.staff.term_sheet import fill_term
    from grader_cli.export_text import say_filled
    from grader_cli.term_text import say_term_doubts

    _require_records(course, "NAME")
    if sheet is None:
        term = read_term(course)
        _put_csv(course, term_csv(term), output)
        say_term_doubts(term)
        return
    copy = FilledCopy(course, sheet, output)
    filled = fill_term(course, sheet, copy.start, match_names=match_names)
    kept = copy.save(list(filled.columns.values())[-1])
    for name, column in filled.columns.items():
        say_filled(name, column, copy.path)
    for name, why in filled.left_out.items():
        say(f"Left out {name}: {why}")
    _say_kept(kept)
    say_term_doubts(filled.term)


def _put_csv(course: Course, text: str, output: Path | None) -> None:
    from autograder.staff.saved_exports import save_plain_csv

    if output is None:
        click.echo(text.encode(), nl=False)
        return
    kept = save_plain_csv(course, output, text)
    say(f"Wrote {output}")
    _say_kept(kept)


def _say_kept(kept: Path | None) -> None:
    if kept:
        say(f"The file that was there may have been edited, so it is kept as {kept}.")


def _require_records(course: Course, name: str) -> None:
    """Refuse a course with no records, such as a clone, since it has no grades to give."""
    course.require_records()
    if not (course.root / "records").exists():
        raise GraderError(
            f"{course.root} has no records/ folder, which holds students' work and all marks, and "
            f"is never in git. Copy it from the course that has it, or run `grader grade {name} "
            "SOURCE` if nothing has been graded yet."
        )


def _take_in_worksheet(course: Course, name: str, path: Path) -> None:
    """Take in Moodle's worksheet, or drafts and late work would go back with full marks."""
    from autograder.lms.sheets.rows import read_worksheet
    from autograder.staff.worksheets import take_in_if_it_fits

    worksheet = read_worksheet(path, course.zone)
    if worksheet and (taken := take_in_if_it_fits(course, name, worksheet, by=getpass.getuser())):
        say(f"Took {taken} from the worksheet.")


def _noting(grades: Iterable[Grade], noted: list[Grade]) -> Iterator[Grade]:
    """Pass the grades on, and note each without its checks, which would fill the memory."""
    for grade in grades:
        noted.append(replace(grade, judgement=None))
        yield grade

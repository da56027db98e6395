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
@click.argument("name")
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
    name: str,
    sheet: Path | None,
    output: Path | None,
    column: str | None,
    out_of: float | None,
    match_names: bool,
) -> None:
    """Write the scores as plain CSV, or into your own grade sheet."""
    from autograder.lms.export import plain_csv
    from autograder.lms.sheets.fill import fill_sheet
    from autograder.nbgrader.opening import open_class
    from autograder.staff.saved_exports import FilledCopy, save_plain_csv
    from grader_cli.class_text import say_holds
    from grader_cli.export_text import say_filled, say_lone_members

    if not sheet and (column or out_of or match_names):
        raise click.UsageError("--column, --out-of and --match-names need --into SHEET.")
    if out_of and math.isnan(out_of):  # which passes every test of range
        raise click.UsageError("--out-of needs a number of points.")
    writes_csv = not sheet or sheet.suffix.lower() == ".csv"
    if writes_csv and output and output.suffix.lower() == ".xlsx":
        raise click.UsageError(f"{output} would hold CSV. End its name in .csv.")
    course, kept = current_course(), None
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
    elif output:
        kept = save_plain_csv(course, output, plain_csv(assignment, grades))
        say(f"Wrote {output}")
    else:
        click.echo(plain_csv(assignment, grades).encode(), nl=False)
    if kept:
        say(f"The file that was there may have been edited, so it is kept as {kept}.")
    say_holds(name, exported, err=True)
    say_lone_members(name, exported)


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

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.errors import GraderError
from autograder.wording import counted, listed, number
from grader_cli.context import current_course
from grader_cli.terminal import say, say_columns

if TYPE_CHECKING:
    from autograder.reporting.fill import Filled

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
    from autograder.records.standings import Register
    from autograder.reporting.export import plain_csv
    from autograder.reporting.fill import fill_sheet
    from autograder.reporting.saved_exports import FilledCopy, save_plain_csv

    if not sheet and (column or out_of or match_names):
        raise click.UsageError("--column, --out-of and --match-names need --into SHEET.")
    if out_of and math.isnan(out_of):  # which passes every test of range
        raise click.UsageError("--out-of needs a number of points.")
    writes_csv = not sheet or sheet.suffix.lower() == ".csv"
    if writes_csv and output and output.suffix.lower() == ".xlsx":
        raise click.UsageError(f"{output} would hold CSV. End its name in .csv.")
    course, kept = current_course(), None
    register = Register(course, name)
    if not (course.root / "records").exists():
        raise GraderError(
            f"{course.root} has no records/ folder, which holds students' work and all marks, and "
            f"is never in git. Copy it from the course that has it, or run `grader grade {name} "
            "SOURCE` if nothing has been graded yet."
        )
    assignment, standings = register.assignment, register.standings()
    if sheet:
        copy = FilledCopy(course, sheet, output)
        filled = fill_sheet(
            sheet,
            assignment,
            standings,
            heading=column,
            out_of=out_of,
            match_names=match_names,
            start=copy.start,
        )
        kept = copy.save(filled)
        _say_filled(name, filled, copy.path)
    elif output:
        kept = save_plain_csv(course, output, plain_csv(assignment, standings))
        say(f"Wrote {output}")
    else:
        click.echo(plain_csv(assignment, standings).encode(), nl=False)
    if kept:
        say(f"The file that was there may have been edited, so it is kept as {kept}.")


def _say_filled(name: str, filled: "Filled", output: Path) -> None:
    from autograder.intake.platforms import is_anonymous

    scores, maximum = counted(filled.scores, "score"), number(filled.maximum)
    say(f"Wrote {output}: {scores} in `{filled.heading}`, out of {maximum}.")
    if earlier := [column.heading for column in filled.columns[:-1]]:
        say(f"It still has what earlier exports put in {listed(earlier)}.")
    for title, people in {
        "Scores that changed": filled.replaced,
        "Over the maximum, which Moodle skips on import": filled.over_maximum,
        "Matched by full name, since no id is shared": filled.by_name,
        "No grade yet, so the number in the sheet is out of date": filled.outdated,
        "Rows left as they were": filled.untouched,
        "Work that matches no single row": filled.unmatched,
    }.items():
        if people:
            say(f"{title}: {len(people)}")
            say_columns([(person.id, person.name, words) for person, words in people])
    anonymous = [person for person, _ in filled.unmatched if is_anonymous(person.id)]
    if anonymous:
        say(
            "Canvas puts the ids of an anonymous download in no sheet, so no roster can match "
            f"them. `grader export {name}` lists the scores by those ids, to type into "
            "SpeedGrader. Or download the work again once Canvas shows the names, and grade that."
        )
    if len(filled.unmatched) > len(anonymous):
        say("Import a roster that has both of their ids (`grader roster`), or use --match-names.")

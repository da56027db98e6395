import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.wording import counted, number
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
    from autograder.files import write_atomically
    from autograder.records.standings import Register
    from autograder.reporting.export import plain_csv
    from autograder.reporting.fill import fill_sheet

    if not sheet and (column or out_of or match_names):
        raise click.UsageError("--column, --out-of and --match-names need --into SHEET.")
    if out_of and math.isnan(out_of):  # which passes every test of range
        raise click.UsageError("--out-of needs a number of points.")
    writes_csv = not sheet or sheet.suffix.lower() == ".csv"
    if writes_csv and output and output.suffix.lower() == ".xlsx":
        raise click.UsageError(f"{output} would hold CSV. End its name in .csv.")
    register = Register(current_course(), name)
    assignment, standings = register.assignment, register.standings()
    if sheet:
        filled = fill_sheet(
            sheet, assignment, standings, heading=column, out_of=out_of, match_names=match_names
        )
        output = output or sheet.with_stem(f"{sheet.stem}-filled")
        write_atomically(output, filled.data, durable=True)
        _say_filled(filled, output)
    elif output:
        text = plain_csv(assignment, standings)
        # Excel reads UTF-8 only after a byte-order mark.
        write_atomically(output, text.encode("utf-8" if text.isascii() else "utf-8-sig"))
        say(f"Wrote {output}")
    else:
        click.echo(plain_csv(assignment, standings).encode(), nl=False)


def _say_filled(filled: "Filled", output: Path) -> None:
    scores, maximum = counted(filled.scores, "score"), number(filled.maximum)
    say(f"Wrote {output}: {scores} in `{filled.heading}`, out of {maximum}.")
    for title, people in {
        "Scores that changed": filled.replaced,
        "Over the maximum, which Moodle skips on import": filled.over_maximum,
        "Matched by full name, since no id is shared": filled.by_name,
        "Rows left as they were": filled.untouched,
        "Work that matches no single row": filled.unmatched,
    }.items():
        if people:
            say(f"{title}: {len(people)}")
            say_columns([(person.id, person.name, words) for person, words in people])
    if filled.unmatched:
        say("Import a roster that has both of their ids (`grader roster`), or use --match-names.")

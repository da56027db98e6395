import getpass
from pathlib import Path

import click

from autograder.base.wording import counted
from grader_cli.context import current_course
from grader_cli.terminal import say, say_columns


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def roster(file: Path) -> None:
    """Import the class list from CSV, xlsx or an LMS grade sheet.

    It replaces the earlier list. Whoever is no longer on it is dropped: they leave the means,
    exports, feedback zips and `status`. Their records are kept, and count again if they come back.
    """
    from autograder.lms.roster import read_roster
    from autograder.lms.sheets.rows import read_worksheet
    from autograder.staff.roster import set_roster
    from autograder.staff.worksheets import take_in_worksheet

    course = current_course()
    worksheet = read_worksheet(file, course.zone)
    change = set_roster(course, read_roster(file))
    total, added, dropped = len(change.people), len(change.added), len(change.dropped)
    back = f", {len(change.returned)} back" if change.returned else ""
    say(f"The roster has {counted(total, 'student')}: {added} added, {dropped} dropped{back}.")
    say_columns(
        [("+", person.id, person.name, person.email) for person in change.added + change.returned]
        + [("-", person.id, person.name, person.email) for person in change.dropped]
    )
    if dropped:
        say("Their records are kept. To bring someone back, import a roster that lists them.")
    if worksheet:
        say(take_in_worksheet(course, worksheet, by=getpass.getuser()))
    for notice in change.id_notices + ([] if worksheet else change.notices):
        say(notice)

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

    It replaces the earlier list. Work and marks are kept, also of those who have left.
    """
    from autograder.lms.roster import read_roster
    from autograder.lms.sheets.rows import read_worksheet
    from autograder.staff.roster import set_roster
    from autograder.staff.worksheets import take_in_worksheet

    course = current_course()
    worksheet = read_worksheet(file, course.zone)
    change = set_roster(course, read_roster(file))
    total, added, dropped = len(change.people), len(change.added), len(change.dropped)
    say(f"The roster has {counted(total, 'student')}: {added} added, {dropped} dropped.")
    say_columns(
        [("+", person.id, person.name, person.email) for person in change.added]
        + [("-", person.id, person.name, person.email) for person in change.dropped]
    )
    if worksheet:
        say(take_in_worksheet(course, worksheet, by=getpass.getuser()))
    else:
        for notice in change.notices:
            say(notice)

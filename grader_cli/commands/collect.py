from pathlib import Path

import click

from autograder.base.wording import counted
from grader_cli.context import current_course
from grader_cli.terminal import say


@click.command()
@click.argument("name")
@click.argument("source", required=False, type=click.Path(path_type=Path))
@click.option(
    "--undo", is_flag=True, help="Set aside the last collection, such as a wrong download."
)
def collect(name: str, source: Path | None, undo: bool) -> None:
    """Take in work without grading it.

    SOURCE is a folder or an LMS download. Without one, work comes from the nbgrader exchange.
    """
    from autograder.nbgrader.opening import open_class
    from autograder.staff import collecting
    from autograder.staff.publishing import bring_up_to_date
    from grader_cli.submissions import from_exchange, submissions

    course = current_course()
    if undo:
        if source:
            raise click.UsageError("--undo takes no SOURCE.")
        students = collecting.undo_collection(course, name)
        bring_up_to_date(course, name, {*students, *open_class(course, name).people})
        say(f"Set aside the last collection: the work of {counted(len(students), 'student')}.")
        return
    arriving = submissions(course, name, source) if source else from_exchange(course, name)
    counts = collecting.collect(course, name, arriving)
    say(f"Collected {counted(counts.new, 'new submission')}; {counts.known} already on record.")
    if counts.new:
        say(f"Next: grader grade {name}")

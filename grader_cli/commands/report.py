import click

from grader_cli.context import current_course
from grader_cli.terminal import progress_bar, say


@click.command()
@click.argument("name")
def report(name: str) -> None:
    """Write the class report, for staff.

    It shows scores, common mistakes and similar code.
    """
    from autograder.nbgrader.opening import open_class
    from autograder.pages.report.page import write_report

    with progress_bar("Reading the class") as progress:
        path = write_report(open_class(current_course(), name), progress)
    say(f"Wrote {path}")

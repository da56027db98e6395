import click

from grader_cli.context import current_course
from grader_cli.terminal import progress_bar, say


@click.command()
@click.argument("name", required=False)
def report(name: str | None) -> None:
    """Write the class report, for staff.

    It shows scores, common mistakes and similar code. With no NAME, it shows the whole term and
    who is falling behind.
    """
    course = current_course()
    if name is None:
        from autograder.pages.term_report import write_term_report
        from autograder.staff.term import read_term

        say(f"Wrote {write_term_report(course, read_term(course))}")
        return
    from autograder.nbgrader.opening import open_class
    from autograder.pages.report.page import write_report

    with progress_bar("Reading the class") as progress:
        path = write_report(open_class(course, name), progress)
    say(f"Wrote {path}")

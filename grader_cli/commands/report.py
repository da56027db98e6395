import click

from grader_cli.context import current_course


@click.command()
@click.argument("name")
def report(name: str) -> None:
    """Write the class report, for staff: scores, common mistakes and similar code."""
    from autograder.reporting.report import write_report
    from grader_cli.class_text import say
    from grader_cli.grade_text import progress_bar

    with progress_bar("Reading the class") as progress:
        path = write_report(current_course(), name, progress)
    say(f"Wrote {path}")

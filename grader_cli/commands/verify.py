import click

from autograder.course.directory import Course
from grader_cli.context import current_course
from grader_cli.terminal import progress_bar


@click.command()
@click.argument("name", required=False)
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Try every right answer and known mistake under at least N seeds.",
)
@click.option(
    "--exercise",
    "exercises",
    multiple=True,
    metavar="E",
    help="Try only this exercise's checks. May be repeated.",
)
@click.option("--force", is_flag=True, help="Reuse no result: run every trial again.")
def verify(name: str | None, seeds: int, exercises: tuple[str, ...], force: bool) -> None:
    """Check that the suites are fair and strict, and leak nothing.

    With no NAME, checks every assignment. Exits with 1 if anything needs mending.
    """
    from autograder.authoring.verify import verifying
    from autograder.authoring.verify.report import AuditOptions
    from grader_cli.verify_text import say_report

    if exercises and not name:
        raise click.UsageError("Name the assignment too: grader verify NAME --exercise E.")
    options = AuditOptions(seeds, exercises, force)
    course, failed = current_course(), False
    for each in [name] if name else _every_assignment(course):
        with progress_bar(f"Verifying {each}") as progress:
            report = verifying.verify(course, each, options, progress)
        say_report(report)
        failed |= bool(report.problems)
    if failed:
        raise click.exceptions.Exit(1)


def _every_assignment(course: Course) -> list[str]:
    from autograder.authoring.build import chosen  # slow to import

    return chosen(course, None)

import getpass

import click

from grader_cli.context import current_course


@click.command("slip-days")
@click.argument("student")
@click.option(
    "--grant",
    type=click.IntRange(-3650, 3650),
    metavar="N",
    help="Add N days to the student's budget. A negative N takes days back.",
)
@click.option("--reason", default="", metavar="WHY", help="For the log. Students do not see it.")
@click.option("--by", default=getpass.getuser, metavar="WHO", help="By default, your login.")
def slip_days(student: str, grant: int | None, reason: str, by: str) -> None:
    """Show where a student's slip days went, or grant more."""
    from autograder.staff.slip_accounts import grant_slip_days, slip_account
    from grader_cli.term_text import say_slip_account

    course = current_course()
    if grant:
        grant_slip_days(course, student, grant, by=by, reason=reason)
    say_slip_account(slip_account(course, student), course.zone)

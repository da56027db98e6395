import getpass

import click

from grader_cli.context import current_course
from grader_cli.terminal import say


@click.command()
@click.argument("name")
@click.argument("student")
@click.option(
    "--days", type=click.IntRange(0, 3650), metavar="N", help="Days after the due date; 0 for none."
)
@click.option("--until", metavar="DATE", help='A new due date, such as "2027-03-18 23:59".')
@click.option("--reason", default="", metavar="WHY", help="For the log. Students do not see it.")
@click.option("--by", default=getpass.getuser, metavar="WHO", help="By default, your login.")
def extend(
    name: str, student: str, days: int | None, until: str | None, reason: str, by: str
) -> None:
    """Give a student more time, before or after they hand in.

    It replaces any earlier extension of theirs. A group's name gives it to every member.
    """
    from autograder.base.dates import spell
    from autograder.nbgrader.opening import open_class
    from autograder.staff import decisions
    from autograder.staff.publishing import bring_up_to_date
    from grader_cli.class_text import say_holds, say_moved_slip_days, score_or_status

    if (days is None) == (until is None):
        raise click.UsageError("Give either --days or --until.")
    course = current_course()
    students = decisions.extend(
        course, name, student, days=days or 0, until=until, by=by, reason=reason
    )
    class_records, later = open_class(course, name), []
    for who in students:
        if who not in class_records.seating.everyone:
            say(f"Noted. No work has come under the id {who} yet, so check its spelling.")
            continue
        record = class_records.record(who)
        if record.due:
            say(f"{name} is due {spell(record.due, course.zone)} for {who}.")
        else:
            say(f"Noted for {who}. course.toml gives {name} no due date yet.")
        if record.counted or course.feedback_page(name, who).exists():
            later += bring_up_to_date(course, name, [who])
        if record.counted:
            say(f"{who}: {score_or_status(record.grade)}")
            say_holds(name, [record.grade])
    say_moved_slip_days(list(dict.fromkeys(later)))

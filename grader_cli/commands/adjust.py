import getpass
from typing import Any

import click

from grader_cli.context import current_course
from grader_cli.terminal import say


@click.command()
@click.argument("name")
@click.argument("student")
@click.option("--exercise", "--question", "item", metavar="E", help="What the mark is for.")
@click.option("--score", type=float, metavar="S", help="Replaces the automatic score.")
@click.option("--extra-credit", type=float, metavar="S", help="Added to the score.")
@click.option("--comment", metavar="TEXT", help="Shown to the student.")
@click.option("--days-late", type=click.IntRange(0, 3650), metavar="N", help="How late it was.")
@click.option("--attempt", type=int, metavar="N", help="Count this attempt, as `show` numbers it.")
@click.option("--clear", is_flag=True, help="Undo adjustments: of one exercise, or all.")
@click.option("--reason", required=True, metavar="WHY", help="For the log. Students do not see it.")
@click.option("--by", default=getpass.getuser, metavar="WHO", help="By default, your login.")
def adjust(name: str, student: str, reason: str, by: str, **change: Any) -> None:
    """Enter a mark or a comment by hand.

    It survives a regrade, and is flagged when the work under it changes. Without --exercise, a
    comment is on the whole work, and a score is the total for work that is held or missing.
    """
    from autograder.grading.batch_output import bring_up_to_date
    from autograder.records import decisions
    from autograder.records.attention import concerns
    from autograder.records.standings import Register
    from grader_cli.class_text import say_concerns, score_or_status

    adjustment = decisions.Adjustment(**change)
    if adjustment == decisions.Adjustment(adjustment.item):
        raise click.UsageError("Say what to change: --score, --comment, --clear, ...")
    if not reason.strip():
        raise click.UsageError("Say why, with --reason.")
    course = current_course()
    who = decisions.adjust(course, name, student, adjustment, by=by, reason=reason)
    bring_up_to_date(course, name, [who])
    case = Register(course, name).case(who)
    say(f"{who}: {score_or_status(case.standing)}")
    if case.standing.score is None and adjustment.score is not None:
        say("It counts once every exercise has a score. Leave out --exercise to give a total.")
    else:
        say_concerns(name, concerns(case))

import getpass
from pathlib import Path
from typing import Any

import click

from autograder.base.wording import counted
from grader_cli.context import current_course
from grader_cli.terminal import say


@click.command()
@click.argument("name")
@click.argument("student", required=False)
@click.option(
    "--from",
    "sheet",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Take many marks, times, rulings or groups from a sheet or Moodle's worksheet.",
)
@click.option("--exercise", "--question", "item", metavar="E", help="What the mark is for.")
@click.option("--score", type=float, metavar="S", help="Replaces the automatic score.")
@click.option("--extra-credit", type=float, metavar="S", help="Added to the score.")
@click.option("--comment", metavar="TEXT", help="Shown to the student.")
@click.option(
    "--days-late",
    type=click.IntRange(0, 3650),
    metavar="N",
    help="Days after the class's due date.",
)
@click.option("--attempt", type=int, metavar="N", help="Count this attempt, as `show` numbers it.")
@click.option(
    "--excuse/--no-excuse", default=None, help="Leave the assignment out of the student's total."
)
@click.option(
    "--deduct",
    type=float,
    metavar="POINTS",
    help="Take points off the whole work, in place of any earlier deduction; 0 for none.",
)
@click.option("--clear", is_flag=True, help="Undo adjustments: of one exercise, or all.")
@click.option("--confirm", is_flag=True, help="Let held work, or a held mark, count as it is.")
@click.option("--replace", is_flag=True, help="Overwrite what someone else entered.")
@click.option("--reason", default="", metavar="WHY", help="For the log. Students do not see it.")
@click.option("--by", default=getpass.getuser, metavar="WHO", help="By default, your login.")
def adjust(
    name: str, student: str | None, sheet: Path | None, reason: str, by: str, **change: Any
) -> None:
    """Enter a mark, a comment or a ruling by hand.

    A mark survives a regrade, and holds the grade if the work under it changes. Without
    --exercise, a comment is on the whole work, and a score is the total for work that is held or
    missing. STUDENT may be a group's name.
    """
    from autograder.nbgrader.opening import open_class
    from autograder.staff import decisions
    from autograder.staff.adjustments import Adjustment
    from autograder.staff.publishing import bring_up_to_date
    from autograder.staff.status import concerns, overview
    from grader_cli.class_text import say_concerns, say_moved_slip_days, score_or_status

    adjustment = Adjustment(**change)
    if sheet:
        from autograder.staff.marks_sheet import adjust_from

        if student or adjustment != Adjustment(replace=adjustment.replace):
            raise click.UsageError("With --from, the sheet says who gets what. Leave out the rest.")
        course, replaces = current_course(), adjustment.replace
        for sentence in adjust_from(course, name, sheet, by=by, reason=reason, replaces=replaces):
            say(sentence)
        say_moved_slip_days(bring_up_to_date(course, name))
        found = overview(open_class(course, name)).concerns
        say_concerns(name, [concern for concern in found if concern.blocks], most=20)
        return
    if not student:
        raise click.UsageError("Name a STUDENT, or a sheet with --from FILE.")
    if adjustment == Adjustment(adjustment.item, replace=adjustment.replace):
        raise click.UsageError("Say what to change: --score, --comment, --confirm, --clear, ...")
    if not reason.strip():
        raise click.UsageError("Say why, with --reason.")
    course = current_course()
    adjusted = decisions.adjust(course, name, student, adjustment, by=by, reason=reason)
    later = bring_up_to_date(course, name, adjusted.with_partners)
    records = list(map(open_class(course, name).record, adjusted.with_partners))
    for record in records:
        say(f"{record.person.id}: {score_or_status(record.grade)}")
        if adjustment.deduct:
            say(f"  The deduction is now {counted(adjustment.deduct, 'point')} in all.")
    say_moved_slip_days(later)
    asked = [record for record in records if record.person.id in adjusted.students]
    if adjustment.score is not None and not (asked[0].attempt or asked[0].is_marked_by_hand):
        say("It counts once every exercise has a score. Leave out --exercise to give a total.")
    else:
        say_concerns(name, [concern for record in asked for concern in concerns(record)])

import click

from grader_cli.context import current_course
from grader_cli.terminal import say


@click.command()
@click.argument("name", required=False)
def status(name: str | None) -> None:
    """Say where the class stands, and what still needs a person."""
    from autograder.base.dates import spell
    from autograder.model.grade import Status
    from autograder.nbgrader.opening import open_class
    from autograder.staff.status import overview
    from grader_cli.class_text import mean_sentence, say_concerns

    course = current_course()
    names = [name] if name else course.names_by_due_date()
    if not name:
        course.term_rules()  # so that a mistake in them is found before the term's end
    if not names:
        say("The course has no assignments. Make one with `grader new NAME`.")
    class_records = None
    for each in names:
        class_records = class_records.beside(each) if class_records else open_class(course, each)
        due = class_records.policy.due
        title = f"{each} (due {spell(due, course.zone)})" if due else each
        if not name and not class_records.origins:
            say(f"{title}: nothing collected.")
            continue
        found = overview(class_records)
        kinds = [kind for kind in Status if kind is not Status.EXCUSED or found.statuses[kind]]
        line = f"{title}: " + ", ".join(f"{found.statuses[kind]} {kind}" for kind in kinds) + "."
        say(line + mean_sentence(found.scores, class_records.assignment.max_score))
        say_concerns(each, found.concerns, most=None if name else 20)
        if notice := found.time_notice(each):
            say(notice)
        elif not found.concerns:
            has_people = bool(class_records.people)
            say("Nothing needs a person." if has_people else "Nothing has been collected.")

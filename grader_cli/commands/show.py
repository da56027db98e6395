import click

from grader_cli.context import current_course
from grader_cli.terminal import say


@click.command()
@click.argument("name")
@click.argument("student")
def show(name: str, student: str) -> None:
    """Explain one student's grade, down to the attempt.

    STUDENT is an id, an email address or a full name.
    """
    from autograder.nbgrader.opening import open_class
    from grader_cli.student_text import say_record

    class_records = open_class(current_course(), name)
    record = class_records.record(class_records.find(student))
    if record.person.id in class_records.dropped:
        say("Dropped from the roster, so this grade is in no mean or export.")
    say_record(record)

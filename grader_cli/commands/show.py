import click

from grader_cli.context import current_course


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
    say_record(class_records.record(class_records.find(student)))

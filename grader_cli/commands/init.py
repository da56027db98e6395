from pathlib import Path

import click

from grader_cli.terminal import say, say_columns


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--timezone", metavar="ZONE", help="For due dates. By default, this machine's.")
@click.option(
    "--records",
    is_flag=True,
    help="DIR is a clone of a course: start a new class in it, with a new seed.",
)
@click.option("--empty", is_flag=True, help="Leave out the bundled assignments.")
def init(folder: Path, timezone: str | None, records: bool, empty: bool) -> None:
    """Make a course that holds the bundled assignments."""
    from autograder.authoring.new_course import init_course, start_records

    if records:
        if timezone:
            raise click.UsageError("--records leaves course.toml alone. Set `timezone` there.")
        say(f"Drew a new seed in {start_records(folder).root / 'records'}.")
        return
    course = init_course(folder, timezone, with_bundled=not empty)
    names = ", ".join(course.assignment_names()) or "no assignments"
    say(f"Made a course in {folder}, with {names}.")
    say(f"Its settings are in course.toml. The time zone is {course.settings.timezone}.")
    say("Keep solutions/ and records/ from students. Back up records/, which git leaves out.")
    say("Next, in that folder:")
    say_columns(
        [
            ("grader release NAME", "makes the zip to give out"),
            ("grader grade NAME SOURCE", "grades a folder or an LMS download"),
            ("grader new NAME", "starts an assignment of your own"),
            ("grader import PATH", "makes one from tests or a notebook that you have"),
        ]
    )

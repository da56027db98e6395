from pathlib import Path

import click

from grader_cli.terminal import say, say_columns


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--timezone", metavar="ZONE", help="For due dates. By default, this machine's.")
def init(folder: Path, timezone: str | None) -> None:
    """Make a course that holds the bundled assignments."""
    from autograder.authoring.new_course import init_course

    course = init_course(folder, timezone)
    say(f"Made a course in {folder}, with {', '.join(course.assignment_names())}.")
    say(f"Its settings are in course.toml. The time zone is {course.settings.timezone}.")
    say("Keep that file and solutions/ from students. Next, in that folder:")
    say_columns(
        [
            ("grader release NAME", "makes the zip to give out"),
            ("grader grade NAME SOURCE", "grades a folder or an LMS download"),
            ("grader new NAME", "starts an assignment of your own"),
        ]
    )

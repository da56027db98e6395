from pathlib import Path

import click

from autograder.base.wording import counted, joined
from grader_cli.context import current_course
from grader_cli.terminal import say, say_columns


@click.command("new-term")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def new_term(folder: Path) -> None:
    """Copy the course for its next class.

    DIR gets the assignments and the policy, with a new seed, and no student or due date.
    """
    from autograder.authoring.next_term import start_next_term

    made = start_next_term(current_course(), folder)
    assignments = counted(len(made.course.assignment_names()), "assignment")
    say(f"Made a course in {folder}, with {assignments}, the same policy and a new seed.")
    dates = f"the due dates of {joined(made.had_dates)}" if made.had_dates else "the due dates"
    say(f"In its course.toml, check the title and set {dates}.")
    if made.nbgrader_id:
        say(f"Its id in nbgrader's exchange is {made.nbgrader_id}.")
    say("Next, in that folder:")
    say_columns(
        [
            ("grader update", "brings in newer bundled assignments"),
            ("grader roster FILE", "imports the new class"),
        ]
    )

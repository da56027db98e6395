"""What every command needs from the command line."""

from pathlib import Path

import click

from autograder.course import Course


def current_course() -> Course:
    folder = click.get_current_context().find_root().params["course_dir"]
    return Course.open(folder) if folder else Course.find(Path.cwd())

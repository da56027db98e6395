"""What every command needs from the command line."""

import os
import stat
from contextlib import suppress
from pathlib import Path

import click

from autograder.course.directory import Course, find_root
from autograder.course.gitignore import admit_only_sources, admits_too_much
from autograder.course.privacy import close_course, staff_group
from grader_cli.terminal import say


def current_course() -> Course:
    """Open the course that the command is for, and keep it private."""
    folder = _named_folder()
    course = Course.open(folder) if folder else Course.find(Path.cwd())
    _keep_private(course.root)
    return course


def intended_root() -> Path:
    """Give the folder that the command is for, though it may be no course yet."""
    return _named_folder() or find_root(Path.cwd()) or Path.cwd()


def prepare_assignment(course: Course, name: str) -> None:
    """Warn of a library that this machine lacks, and take in any edit to imported tests."""
    from autograder.course.environment import missing_requirements

    assignment = course.assignment(name)
    if missing := missing_requirements(assignment):
        say(f"Warning: {missing}", err=True)
    if assignment.imported:
        from autograder.authoring.importing.building import refresh

        for note in refresh(course, name).notes:
            say(note, err=True)


def course_root() -> Path | None:
    """Find the course's folder, if there is one, and change nothing in it."""
    folder = _named_folder()
    return Course.open(folder).root if folder else find_root(Path.cwd())


def _named_folder() -> Path | None:
    folder: Path | None = click.get_current_context().find_root().params["course_dir"]
    return folder


def _keep_private(root: Path) -> None:
    context = click.get_current_context()
    if close_course(root):
        say(f"Closed {root} to other users. Staff can share it: see docs/privacy.md.", err=True)
    context.call_on_close(lambda: close_course(root))  # the command may put an exchange in it
    if admits_too_much(root):
        with suppress(PermissionError):
            admit_only_sources(root)
            say(f"{root / '.gitignore'} now admits only the course's sources.", err=True)
    if staff_group(root) and root.stat().st_mode & stat.S_IWGRP:
        # What one member of staff writes, the others must be able to change.
        before = os.umask(0o077)
        os.umask(before & ~stat.S_IRWXG)
        context.call_on_close(lambda: os.umask(before))

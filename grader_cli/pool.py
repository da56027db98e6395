"""Opens the pool of a command that judges work."""

import click

from autograder.course.directory import Course
from autograder.staff.pools import Options, open_pool
from autograder.workers.pool import Pool
from autograder.workers.process import WorkerProcess
from grader_cli.context import prepare_assignment


def command_pool(course: Course, name: str, options: Options, started: list[WorkerProcess]) -> Pool:
    """Open a pool that closes with the command, and warn of any library that is missing."""
    is_imported = course.assignment(name).imported
    if is_imported:  # this also takes in any edit to the tests, which the worker must see
        prepare_assignment(course, name)
    pool = open_pool(course, name, options, started)
    click.get_current_context().call_on_close(pool.close)
    if not is_imported:
        prepare_assignment(course, name)
    return pool

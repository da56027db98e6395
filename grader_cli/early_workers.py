"""Starts the workers first of all, so that they get ready while the rest of a command does."""

import click

from autograder.workers.machine import usable_cores
from autograder.workers.process import WorkerProcess, start_workers


def early_workers(jobs: int | None) -> list[WorkerProcess]:
    """Start workers that end with the command. They do not yet know their assignment."""
    processes = start_workers(jobs or usable_cores())
    for process in processes:
        click.get_current_context().call_on_close(process.stop)
    return processes

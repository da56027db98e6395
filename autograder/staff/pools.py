"""Opens the pool that judges students' work. It is quick to import, so workers can start first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.directory import Course
from autograder.workers.job import WorkerSetup
from autograder.workers.machine import usable_cores
from autograder.workers.pool import LocalPool, Pool
from autograder.workers.process import WorkerProcess


@dataclass(frozen=True)
class Options:
    """How one run of `grade` is to go."""

    jobs: int | None = None
    dry_run: bool = False
    scheduler: str | None = None
    confined: bool = True
    unreadable: tuple[Path, ...] = ()  # such as the download, which holds everyone's work
    force: bool = False  # reuse nothing


def open_pool(
    course: Course, name: str, options: Options, started: Sequence[WorkerProcess] = ()
) -> Pool:
    """Connect to the cluster, or else get this machine's first worker ready."""
    setup = WorkerSetup.of(course, name, confined=options.confined)
    unreadable = (course.root, *options.unreadable)
    setup = replace(setup, unreadable=tuple(str(path.resolve()) for path in unreadable))
    if options.scheduler:
        from autograder.workers.dask.pool import ClusterPool

        return ClusterPool(options.scheduler, course, setup)
    setup = setup.with_cache()
    if options.force:
        setup.cache.clear()
    pool = LocalPool(setup, options.jobs or usable_cores())
    pool.prepare(started)
    return pool

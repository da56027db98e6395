"""Starts an audit. It is quick to import, so that the workers get ready while the rest is."""

from contextlib import closing
from dataclasses import replace

from autograder.authoring.verify.report import AuditOptions, AuditReport, Progress
from autograder.course.directory import Course
from autograder.sandbox.confine.support import can_confine
from autograder.workers.job import WorkerSetup
from autograder.workers.machine import usable_cores
from autograder.workers.pool import LocalPool


def verify(course: Course, name: str, options: AuditOptions, progress: Progress) -> AuditReport:
    """Audit one assignment. Raises GraderError if a file cannot be used at all."""
    if course.assignment(name).imported:
        from autograder.authoring.verify.imported import verify_imported

        return verify_imported(course, name, options, progress)
    setup = replace(WorkerSetup.of(course, name, confined=can_confine()), own_code=True)
    setup = setup.with_cache()
    if options.force:
        setup.cache.clear()
    with closing(LocalPool(setup, usable_cores())) as pool:
        pool.prepare()
        from autograder.authoring.verify.audit import audit_native

        return audit_native(course, setup, pool, options, progress)

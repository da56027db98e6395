"""Makes an assignment's generated files."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from autograder.authoring.handout.sections import handout_text
from autograder.authoring.importing.building import refresh
from autograder.authoring.reference import stub_texts
from autograder.base.errors import GraderError
from autograder.base.files import read_text, write_atomically
from autograder.course.directory import Course
from autograder.judge.explain.diagnosis import KnownMistake
from autograder.judge.explain.topics import inline_in, pairs_in
from autograder.sandbox.confine.support import can_confine
from autograder.workers.job import WorkerSetup
from autograder.workers.machine import usable_cores
from autograder.workers.pool import LocalPool


def outdated(course: Course, name: str) -> dict[Path, str]:
    """Find the generated files that differ from what their sources give, with their right text."""
    assignment, files = course.assignment(name), course.files(name)
    wanted = {files.public / path: text for path, text in stub_texts(files, assignment).items()}
    wanted[files.handout] = handout_text(files, assignment)
    return {
        path: text for path, text in wanted.items() if not path.exists() or read_text(path) != text
    }


def build(course: Course, name: str) -> list[Path]:
    """Write the stub and the handout, and give those that changed. After an error, none has."""
    if course.assignment(name).imported:
        return refresh(course, name).changed
    changes = outdated(course, name)
    for path, text in changes.items():
        write_atomically(path, text)
    return list(changes)


def build_and_try(course: Course, name: str, *, derived: bool = False) -> list[KnownMistake]:
    """Build an assignment, and give what each known mistake does on the public checks.

    This runs the suites, so that no student is the first to find one broken. The `derived`
    mistakes, which are pairs and inline ones, take seconds more.
    """
    build(course, name)
    setup = replace(WorkerSetup.of(course, name, confined=can_confine()), own_code=True)
    assignment = course.assignment(name)
    names = assignment.exercises if derived and not assignment.imported else ()
    with closing(LocalPool(setup.with_cache(), usable_cores())) as pool:
        # The last exercises take the longest, so they start first.
        known = pool.learn([topic(n) for n in [*names][::-1] for topic in (pairs_in, inline_in)])
    return [mistake for topic in sorted(known) for mistake in known[topic]]


def chosen(course: Course, name: str | None) -> list[str]:
    """List the assignment that is named, or else all of them."""
    names = [name] if name else course.assignment_names()
    if not names:
        raise GraderError(f"{course.root} has no assignments. Start one with `grader new NAME`.")
    return names

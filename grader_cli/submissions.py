"""Opens the SOURCE that `grade` and `collect` are given."""

from collections.abc import Iterator
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.lms.downloads.download import read_source
from autograder.model.submission import Submission
from autograder.staff.roster import current_roster
from grader_cli.terminal import say


def submissions(course: Course, name: str, source: Path) -> Iterator[Submission]:
    """Read the submissions in a folder or download.

    A source that holds nobody is refused here, before anything is written.
    """
    if course.root.is_relative_to(source.resolve()):
        raise GraderError(f"{source} holds the course itself. Name the folder of students' work.")
    if source.resolve() == course.root / "submitted":
        from autograder.nbgrader.exchange.submitted import read_submitted

        return read_submitted(course, course.assignment(name))
    roster = current_roster(course)
    download = read_source(source, course.assignment(name), course.zone, roster)
    for stray in download.strays:
        say(f"Ignored {stray.path}: {stray.reason}", err=True)
    return iter(download)


def from_exchange(course: Course, name: str) -> Iterator[Submission]:
    """Read the submissions in nbgrader's exchange, and print any notices about them."""
    from autograder.nbgrader.exchange.inbox import read_exchange

    inbox = read_exchange(course, course.assignment(name))
    for notice in inbox.notices:
        say(notice, err=True)
    return iter(inbox)

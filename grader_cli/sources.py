"""Opens the SOURCE that `grade` and `collect` are given."""

from collections.abc import Iterator
from pathlib import Path

from autograder.course import Course
from autograder.intake.source import read_source
from autograder.submission import HandIn
from grader_cli.class_text import say


def hand_ins(course: Course, name: str, source: Path) -> Iterator[HandIn]:
    """A source that holds nobody is refused here, before anything is written."""
    download = read_source(source, course.assignment(name), course.zone)
    for stray in download.strays:
        say(f"Ignored {stray.path}: {stray.reason}", err=True)
    return iter(download)

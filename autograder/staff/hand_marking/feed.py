"""Tells a long-running process what other commands and markers have changed."""

from dataclasses import dataclass
from pathlib import Path

from autograder.course.directory import Course
from autograder.nbgrader.opening import open_records
from autograder.records.disk import file_stamp
from autograder.records.store import Store


@dataclass(frozen=True)
class News:
    """What has changed in one assignment."""

    settings: bool  # the course's sources, roster or groups, which may touch any student
    arrivals: bool
    folders: set[str]
    elsewhere: bool  # in another assignment, which may have freed or used slip days


class Feed:
    """Gives what is new at each call, at a cost that does not grow with the class."""

    def __init__(self, course: Course, name: str) -> None:
        self._course, self._name = course, name
        disk = open_records(course)
        self._store = Store(disk, name)
        others = (Store(disk, other) for other in course.assignment_names() if other != name)
        self._others = [store.changes() for store in others]
        self._changes = self._store.changes()
        for journal in (self._changes, *self._others):
            journal.start()
        self._stamp: object = None

    def take(self) -> News:
        """Give what has changed since the last call. At the first, the settings count as new."""
        stamp, changes = {p: file_stamp(p) for p in self._settings()}, self._changes.take()
        settings, self._stamp = stamp != self._stamp, stamp
        arrivals = any(change.is_arrival for change in changes)
        elsewhere = sum(len(journal.take()) for journal in self._others) > 0
        return News(settings, arrivals, {change.folder for change in changes}, elsewhere)

    def start_again(self) -> None:
        """Have the next call say that anything may have changed."""
        self._stamp = None

    def _settings(self) -> list[Path]:
        files, records = self._course.files(self._name), self._store.disk.root
        sources = [*files.public.glob("[!._]*"), *files.private.glob("[!._]*")]
        groups = records / self._store.class_path("groups.json")
        return [self._course.root / "course.toml", groups, *records.glob("*.json"), *sources]

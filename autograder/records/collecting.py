"""Takes hand-ins into the records."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from autograder.course import Course
from autograder.records.disk import Disk
from autograder.records.store import Store
from autograder.submission import HandIn


@dataclass(frozen=True)
class Collected:
    new: int
    known: int


def collect(course: Course, name: str, hand_ins: Iterable[HandIn]) -> Collected:
    course.assignment(name)  # before the name is used in a path
    disk = Disk(course)
    with disk.writing(name):
        return receive(Store(disk, name), hand_ins)


def receive(store: Store, hand_ins: Iterable[HandIn]) -> Collected:
    by_student = groupby(hand_ins, key=lambda hand_in: hand_in.origin.student)
    were_new = [new for student, theirs in by_student for new in store.receive(student, theirs)]
    return Collected(were_new.count(True), were_new.count(False))

"""Takes hand-ins into the records."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from autograder.course import Course
from autograder.errors import GraderError
from autograder.records.disk import Disk
from autograder.records.store import Store, now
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
    at = now()
    were_new = [new for student, theirs in by_student for new in store.receive(student, theirs, at)]
    return Collected(were_new.count(True), were_new.count(False))


def undo_collection(course: Course, name: str) -> list[str]:
    """Set aside the last collection that added anything, and say whose work it held."""
    course.assignment(name)  # before the name is used in a path
    store = Store(Disk(course), name)
    with store.disk.writing(name):
        receipts = ((student, store.receipts(student)) for student in sorted(store.folders()))
        times = {student: found[-1].collected_at for student, found in receipts if found}
        if not times:
            raise GraderError(f"Nothing has been collected for {name}, so nothing can be undone.")
        last = max(times.values())
        students = [student for student, time in times.items() if time == last]
        for student in students:
            store.withdraw(student, last)
    return students

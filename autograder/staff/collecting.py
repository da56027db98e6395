"""Takes submissions into the records."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from io import BytesIO
from itertools import groupby

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.lms.downloads.moodle import other_reading
from autograder.model.submission import Submission
from autograder.nbgrader.opening import open_class, open_records
from autograder.records.arrivals import on_record, unproven_repeat
from autograder.records.disk import Disk
from autograder.records.groups import Seating
from autograder.records.matching import PeopleIndex
from autograder.records.overlay import Overlay
from autograder.records.store import Store, now
from autograder.staff.worksheets import take_in_waiting_worksheet

_BATCH_BYTES = 4 << 20


@dataclass(frozen=True)
class Collected:
    """How many of a download's submissions were new, and how many were on record."""

    new: int
    known: int


def collect(
    course: Course, name: str, submissions: Iterable[Submission], disk: Disk | None = None
) -> Collected:
    """Store the submissions that are new, and any worksheet that was waiting for them."""
    course.assignment(name)  # before the name is used in a path
    disk = disk or open_records(course)
    with disk.writing(name):
        owners = _Owners(course, name, disk)
        collected = receive(Store(disk, name), map(owners.under_first_id, submissions))
        take_in_waiting_worksheet(course, name, disk)
    return collected


class _Owners:
    """Knows which id each student's work has come under so far."""

    def __init__(self, course: Course, name: str, disk: Disk) -> None:
        self._open = partial(open_class, course, name, disk)

    @cached_property
    def _seating(self) -> Seating:
        return self._open().seating

    @cached_property
    def _people(self) -> PeopleIndex:
        return PeopleIndex(self._seating.everyone.values())

    def under_first_id(self, incoming: Submission) -> Submission:
        """File a folder that is named after another of a student's ids with their earlier work."""
        origin = incoming.origin
        if origin.platform != "folder" or origin.student in self._seating.everyone:
            return incoming
        person = self._people.find(origin)
        if person is None or person.id not in self._seating.listed:
            return incoming
        return replace(incoming, origin=replace(origin, student=person.id))


def receive(store: Store, submissions: Iterable[Submission]) -> Collected:
    """Store one download as one collection, even if it takes a second run to finish it."""
    at, unfinished = now(), store.unfinished_collection()
    new = known = 0
    with closing(_Batch(store)) as batch:
        filed = (_under_known_id(batch.store, incoming) for incoming in submissions)
        for student, theirs in groupby(filed, key=lambda incoming: incoming.origin.student):
            before, fresh, repeat = batch.store.submissions(student), [], None
            for incoming in theirs:
                submission = batch.store.keep(incoming, at)
                twin = on_record(submission, before)
                if twin is None:
                    fresh.append(submission)
                    continue
                known += 1
                repeat = unproven_repeat(submission, twin, before)
                if twin.collected_at == unfinished and not (new or fresh):
                    at = twin.collected_at
            if fresh:
                if not new:
                    store.set_unfinished_collection(at)
                batch.store.add_submissions(student, fresh)
                new += len(fresh)
            batch.store.set_repeat(student, repeat)
            batch.commit_if_full()
    if new or at == unfinished:
        store.set_unfinished_collection(None)
    return Collected(new, known)


class _Batch:
    """Gathers several students' files, so that they wait for the disk together."""

    def __init__(self, store: Store) -> None:
        self._overlay = Overlay(store.disk, BytesIO())
        self.store = store.on(self._overlay)

    def commit_if_full(self) -> None:
        if self._overlay.size > _BATCH_BYTES:
            self._overlay.commit()

    def close(self) -> None:
        self._overlay.commit()


def _under_known_id(store: Store, incoming: Submission) -> Submission:
    origin = incoming.origin
    if origin.platform == "exchange":  # its ids are accounts, so `Ada` is not `ada`
        return incoming
    student = store.folder_for(origin.student)
    if origin.platform == "moodle" and not store.submissions(student):
        # The same folder may have come before, when it was or was not known to be a group's.
        earlier = store.submissions(other_reading(student))
        if earlier and earlier[-1].origin.name == origin.name:
            student = earlier[-1].origin.student
            origin = replace(origin, group=origin.group or earlier[-1].origin.group)
    return replace(incoming, origin=replace(origin, student=student))


def undo_collection(course: Course, name: str) -> list[str]:
    """Set aside the last collection that added anything, and say whose work it held."""
    course.assignment(name)  # before the name is used in a path
    store = Store(open_records(course), name)
    with store.disk.writing(name):
        times = {student: last.collected_at for student, last in store.newest_submissions().items()}
        if not times:
            raise GraderError(f"Nothing has been collected for {name}, so nothing can be undone.")
        last = max(times.values())
        students = sorted(student for student, time in times.items() if time == last)
        for student in students:
            store.withdraw(student, last)
    return students

"""All that needs a person in one assignment, kept in memory and in step with the records."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from autograder.course.directory import Course
from autograder.model.grade import HoldKind, Status
from autograder.nbgrader.opening import open_records
from autograder.records.class_records import ClassRecords, NoEdits
from autograder.records.formats import Version
from autograder.records.record import Record
from autograder.staff.hand_marking.batches import Batch, Seat, seat_of
from autograder.staff.hand_marking.feed import Feed
from autograder.staff.hand_marking.lanes import Lane, LaneName
from autograder.staff.hand_marking.likeness import AnswerKind, Likeness, likenesses, short_digest

_FOR_GRADE = {HoldKind.UNGRADED, HoldKind.REGRADE}  # `grader grade` settles these


@dataclass(frozen=True)
class _Remembered:
    version: Version | None = None
    likenesses: dict[str, Likeness] = field(default_factory=dict)
    seats: dict[str, Seat] = field(default_factory=dict)


class MarkingQueue:
    """The class is read once. After that, `refresh` reads only the students who have changed."""

    records: ClassRecords

    def __init__(self, course: Course, name: str) -> None:
        self.name = name
        self.held: set[str] = set()  # the students who wait for a ruling
        self.waiting: set[str] = set()  # for `grader grade`
        self._root, self._feed = course.root, Feed(course, name)
        self._disk = open_records(course)  # one throughout, since it knows which locks are held
        self._students: dict[str, _Remembered] = {}
        self._late: set[str] = set()
        self._lanes: dict[LaneName, Lane] = {}
        self._by_handle: dict[str, str] = {}
        self._by_folder: dict[str, list[str]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Take in what has changed on the disk, whoever changed it."""
        try:
            self._refresh()
        except BaseException:
            self._feed.start_again()  # or what was being taken in would be missed
            raise

    def handle(self, student: str) -> str:
        """Give a name for a student that is fit for an address, and does not say who they are."""
        return short_digest(str(self.records.course.settings.seed), self.name, student)

    def student(self, handle: str) -> str | None:
        """Find the student with this handle."""
        return self._by_handle.get(handle)

    def seats(self, student: str) -> dict[str, Seat]:
        """Give a student's answers that can be marked, by exercise or question."""
        return self._students.get(student, _Remembered()).seats

    def lane(self, name: LaneName) -> Lane:
        """Give a lane, which may be empty."""
        return self._lanes.get(name) or Lane(name)

    def lane_of(self, batch: Batch) -> Lane:
        """Give the lane that a batch is in."""
        return self.lane(LaneName.of(batch.likeness.kind, batch.item))

    def batch_of(self, student: str, item: str) -> Batch | None:
        """Find the batch that a student's answer is in."""
        seat = self.seats(student).get(item)
        return self.lane(LaneName.of(seat.likeness.kind, item)).find(seat.batch) if seat else None

    @property
    def needed(self) -> list[Lane]:
        """The lanes that wait for a person: each scored question, then the failed exercises."""
        questions = self.records.assignment.questions.values()
        names = [LaneName(AnswerKind.WRITTEN, each.name) for each in questions if each.points]
        return [self.lane(name) for name in (*names, LaneName(AnswerKind.FAILED))]

    @property
    def optional(self) -> list[Lane]:
        """The other lanes that have any answers, such as code that passes its checks."""
        kinds, items = (
            (AnswerKind.WRITTEN, AnswerKind.PASSED, AnswerKind.UNWRITTEN),
            self.records.assignment.items,
        )
        needed = self.needed
        lanes = (self.lane(LaneName(kind, item)) for kind in kinds for item in items)
        return [lane for lane in lanes if lane and lane not in needed]

    @property
    def to_rule_on(self) -> list[str]:
        """The students who wait for a ruling. Partners who are held together count once."""
        leads = {each: self.records.seating.groups[each].members[0].id for each in self.held}
        return sorted(each for each, lead in leads.items() if each == lead or lead not in leads)

    def next_unmarked(
        self, lane: Lane | None, after: Batch | None, taken: Collection[str]
    ) -> Batch | None:
        """Find the next batch to mark: in this lane, or else in one that waits for a person."""
        others = [each for each in self.needed if each is not lane]
        for each in others if lane is None else [lane, *others]:
            batches = each.after(after if each is lane else None) if each.unmarked else ()
            for batch in batches:
                if not batch.is_marked and batch.key not in taken:
                    return batch
        return None

    def _refresh(self) -> None:
        news = self._feed.take()
        students = {student for id_ in news.folders for student in self._by_folder.get(id_, [])}
        if news.settings:
            self._open()
            self._students, self._lanes = {}, {}
            self.held, self.waiting, self._late = set(), set(), set()
            students = set(self.records.people)
        elif news.arrivals or not news.folders <= self._by_folder.keys():
            before = self.records.seating.groups
            self._open()
            after = self.records.seating.groups
            students |= {id_ for id_ in {*before, *after} if before.get(id_) != after.get(id_)}
        if news.elsewhere and self._late and self.records.ledger.is_in_use:
            self._open()
            students |= self._late
        self._read(students)

    def _open(self) -> None:
        # The publisher logs what is typed in formgrader, and the feed then tells of it.
        self.records = ClassRecords(Course.open(self._root), self.name, self._disk, NoEdits())
        self._by_handle = {self.handle(student): student for student in self.records.people}
        self._by_folder = {}
        for student in self.records.people:
            group = self.records.seating.groups[student]
            for folder in {*group.folders, *(member.id for member in group.members)}:
                self._by_folder.setdefault(folder, []).append(student)

    def _read(self, students: Iterable[str]) -> None:
        moves: dict[tuple[LaneName, str, str], dict[str, Seat | None]] = {}

        def moves_of(seat: Seat) -> dict[str, Seat | None]:
            lane = LaneName.of(seat.likeness.kind, seat.item)
            return moves.setdefault((lane, seat.item, seat.batch), {})

        for student in students:
            old = self._students.pop(student, _Remembered())
            for found in (self.held, self.waiting, self._late):
                found.discard(student)
            if student in self.records.people:
                self._students[student] = self._remember(self.records.record(student), old)
            new = self.seats(student)
            for item in {*old.seats, *new}:
                before, after = old.seats.get(item), new.get(item)
                if before and before != after:
                    moves_of(before)[student] = None
                if after and before != after:
                    moves_of(after)[student] = after
        for (name, item, key), moved in moves.items():
            lane = self._lanes.setdefault(name, Lane(name))
            batch = lane.find(key)
            seats = {seat.student: seat for seat in (batch.seats if batch else ())} | moved
            members = tuple(filter(None, (seats[student] for student in sorted(seats))))
            lane.put(Batch(key, item, self.records.assignment.items[item].points, members))

    def _remember(self, record: Record, old: _Remembered) -> _Remembered:
        student, grade = record.person.id, record.grade
        kinds = {hold.kind for hold in grade.holds}
        if grade.lateness:
            self._late.add(student)
        if kinds & _FOR_GRADE:
            self.waiting.add(student)
        elif kinds:
            self.held.add(student)
        can_be_marked = record.attempt or (record.counted and record.is_marked_by_hand)
        is_ungraded = HoldKind.UNGRADED in kinds
        if not can_be_marked or is_ungraded or record.total or grade.status is Status.EXCUSED:
            return _Remembered()
        alike = old.likenesses if old.version == record.version else likenesses(record)
        seats = {item: seat_of(record, item, likeness) for item, likeness in alike.items()}
        return _Remembered(record.version, alike, seats)

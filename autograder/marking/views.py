"""Gathers what each screen shows. The templates word it."""

import math
import re
from dataclasses import dataclass, replace

from autograder.course.rubrics import starts
from autograder.marking.authors import Author
from autograder.model.judgement import CheckResult, ExerciseResult
from autograder.model.rubric import Rubric, Start
from autograder.records.annotating import line_comments
from autograder.records.formats import LineDecision, LineKey, MarkDecision
from autograder.records.record import Record
from autograder.staff.hand_marking.batches import Batch, Seat
from autograder.staff.hand_marking.claims import Marker
from autograder.staff.hand_marking.desk import Desk
from autograder.staff.hand_marking.likeness import AnswerKind
from autograder.staff.hand_marking.passages import AnswerPassage, passages_of
from autograder.staff.hand_marking.queue import MarkingQueue
from autograder.staff.hand_marking.rulings import OpenHold, holds_state, open_holds

_MEMBERS_ON_A_PAGE = 8


@dataclass(frozen=True)
class Paging:
    """One page of a long list."""

    number: int  # from 0
    size: int
    total: int

    @classmethod
    def of(cls, asked: int, size: int, total: int) -> "Paging":
        """Give the page that was asked for, or the last if the list has become shorter."""
        return cls(min(asked, max(math.ceil(total / size) - 1, 0)), size, total)

    @property
    def start(self) -> int:
        """The number of entries before this page."""
        return self.number * self.size


@dataclass(frozen=True)
class HeldView:
    """One student's holds."""

    author: Author
    record: Record
    holds: list[OpenHold]
    seen: str


@dataclass(frozen=True)
class QueueView:
    """One assignment's queue."""

    desk: Desk
    held: list[HeldView]  # the first few
    taken: dict[str, str]  # who else has a batch open, by its key
    hides_names: bool

    @property
    def has_unmarked(self) -> bool:
        """Whether any answer waits for a mark."""
        return any(lane.unmarked for lane in self.desk.queue.needed)

    def title_of(self, batch: Batch) -> str:
        """Say what a batch's answers have in common, which may quote one of them."""
        if not self.hides_names:
            return batch.likeness.title
        author = author_of(self.desk.queue, batch.seats[0].student, hidden=True)
        return author.mask(batch.likeness.title)


@dataclass(frozen=True)
class MemberView:
    """One member of a batch."""

    author: Author
    seat: Seat
    result: ExerciseResult | None
    passages: list[AnswerPassage]  # none where it is the same as the first member's
    comments: dict[LineKey, LineDecision]
    outdated: MarkDecision | None  # a mark that was given for earlier work
    held: HeldView
    is_offered: bool

    @property
    def failure(self) -> CheckResult | None:
        """The check that best shows what is wrong, without any name that must be hidden."""
        check = self.result.first_failure if self.result else None
        if not (check and check.example and check.example.actual):
            return check
        actual = self.author.mask(check.example.actual)
        return replace(check, example=replace(check.example, actual=actual))

    @property
    def stray_comments(self) -> list[LineDecision]:
        """The comments on lines that are no longer in the work."""
        shown = {line.spot for passage in self.passages for line in passage.lines}
        return [each for spot, each in self.comments.items() if self.passages and spot not in shown]


@dataclass(frozen=True)
class BatchView:
    """One page of a batch's members, and what is needed to mark them all."""

    members: list[MemberView]
    paging: Paging
    anchor: str  # the handle in the address
    fallback: str  # the handle of a member to go on with, once that one is taken out
    rubric: Rubric
    starts: list[Start]


def author_of(queue: MarkingQueue, student: str, hidden: bool) -> Author:
    """Name a student for the page."""
    return Author.of(queue.records.record(student), queue.handle(student), hidden=hidden)


def held_view(queue: MarkingQueue, record: Record, hidden: bool) -> HeldView:
    """Gather one student's holds."""
    author = Author.of(record, queue.handle(record.person.id), hidden=hidden)
    return HeldView(author, record, open_holds(record), holds_state(record))


def held_views(queue: MarkingQueue, start: int, count: int, hidden: bool) -> list[HeldView]:
    """Gather some of the work that waits for a ruling."""
    students = queue.to_rule_on[start : start + count]
    return [held_view(queue, queue.records.record(student), hidden) for student in students]


def last_used(desks: list[Desk], marker: Marker) -> Desk | None:
    """Choose the desk that the keys of a page with several queues are for."""
    used = [(action.at, desk) for desk in desks if (action := desk.history.latest(marker))]
    return max(used, key=lambda pair: pair[0])[1] if used else next(iter(desks), None)


def batch_view(queue: MarkingQueue, batch: Batch, first: str, page: int, hidden: bool) -> BatchView:
    """Gather a batch. Student `first` leads, and then come those who lack its mark."""
    groups, offered = queue.records.seating.groups, {seat.student for seat in batch.offered}
    ordered = sorted(batch.seats, key=lambda s: (s.student != first, s.student not in offered))
    # Partners hand in one piece of work, which is shown once.
    works: dict[str, Seat] = {}
    for seat in ordered:
        works.setdefault(groups[seat.student].members[0].id, seat)
    seats = list(works.values())
    paging = Paging.of(page, _MEMBERS_ON_A_PAGE, len(seats))
    members = []
    for place, seat in enumerate(seats[paging.start : paging.start + paging.size]):
        is_repeat = place > 0 and seat.likeness.kind is AnswerKind.WRITTEN
        members.append(_member(queue, seat, seat.student in offered, is_repeat, hidden))
    return BatchView(
        members,
        paging,
        queue.handle(first),
        queue.handle(seats[min(1, len(seats) - 1)].student),
        queue.records.rubrics.of(batch.item),
        starts(is_exercise=batch.item in queue.records.assignment.exercises),
    )


def read_spot(text: str) -> LineKey | None:
    """Read a line's place as a form has it."""
    found = re.fullmatch(r"([0-9a-f]+)-([0-9]{1,9})", text)
    return LineKey(found[1], int(found[2])) if found else None


def _member(
    queue: MarkingQueue, seat: Seat, is_offered: bool, is_repeat: bool, hidden: bool
) -> MemberView:
    record = queue.records.record(seat.student)
    held = held_view(queue, record, hidden)
    return MemberView(
        held.author,
        seat,
        record.grade.results.get(seat.item),
        [] if is_repeat else passages_of(record, seat.item),
        {each.spot: each for each in line_comments(record) if each.item == seat.item},
        None if seat.entry else record.marks.get(seat.item),
        held,
        is_offered,
    )

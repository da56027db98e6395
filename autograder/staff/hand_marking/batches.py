"""A batch is the answers to one item that get one decision. Markers see it called a group."""

from dataclasses import dataclass, field
from functools import cached_property

from autograder.model.grade import HoldKind
from autograder.records.annotating import scored
from autograder.records.formats import MarkDecision
from autograder.records.holds import hold_on_mark
from autograder.records.marking import last_marks
from autograder.records.record import Record
from autograder.records.sameness import is_unchanged
from autograder.staff.hand_marking.likeness import AnswerKind, Likeness, own_key, short_digest

_FROM_A_REGRADE = (HoldKind.POINTS_CHANGED, HoldKind.SCORE_CHANGED)


@dataclass(frozen=True)
class SharedMark:
    """The part of a mark that the members of a batch have in common."""

    score: float | None = None  # as typed
    ticked: frozenset[str] = frozenset()
    comment: str = ""


@dataclass(frozen=True)
class Seat:
    """One student's answer to one item: the batch that it is in, and how it is marked."""

    student: str
    item: str
    likeness: Likeness
    batch: str
    state: str  # changes with the work and with the mark
    entry: MarkDecision | None = None  # the mark, if it was given for this very answer
    score: float | None = None  # by hand: as typed, or by the rubric
    is_stale: bool = False  # the mark is held, as the points or the checks have changed since

    @property
    def mark(self) -> SharedMark:
        """The mark that this answer has."""
        entry = self.entry
        if entry is None:
            return SharedMark()
        return SharedMark(entry.score, frozenset(entry.ticked), entry.comment)

    @property
    def has_mark(self) -> bool:
        """Whether anything was entered for this answer, if only that the checks' score stands."""
        return bool(self.entry and (self.entry.batch or self.mark != SharedMark()))

    @property
    def is_from_the_page(self) -> bool:
        """Whether its mark was given to its batch, and not with `adjust` or in formgrader."""
        return bool(self.entry and self.entry.batch)

    @property
    def is_apart(self) -> bool:
        """Whether it is kept from the answers that are like it."""
        return self.batch != self.likeness.key


def state_of(record: Record, item: str) -> str:
    """Digest all that a marker must have seen before changing this item's mark."""
    return short_digest(record.version, last_marks(record.decisions).get(item), record.total)


def seat_of(record: Record, item: str, likeness: Likeness) -> Seat:
    """Place an answer. One with a mark of its own leaves its batch, so none can overwrite it."""
    student, state = record.person.id, state_of(record, item)
    entry = last_marks(record.decisions).get(item)
    if not entry or entry.is_blank or not is_unchanged(record, entry.occasion.version, item):
        return Seat(student, item, likeness, likeness.key, state)
    if entry.apart:
        batch = entry.batch or short_digest("apart", own_key(record, item))
    elif entry.batch:  # even another than today's, since a regrade may rename a mistake
        batch = likeness.key
    else:  # from `adjust` or formgrader
        batch = short_digest("alone", item, student)
    today = scored(record, entry)
    hold = hold_on_mark(record, today)
    is_stale = hold is not None and hold.kind in _FROM_A_REGRADE
    return Seat(student, item, likeness, batch, state, entry, today.score, is_stale)


@dataclass(frozen=True)
class Batch:
    """The answers to one item that are marked together."""

    key: str
    item: str
    points: float
    seats: tuple[Seat, ...] = field(repr=False)

    @property
    def likeness(self) -> Likeness:
        """What its answers are like."""
        return self.seats[0].likeness

    @cached_property
    def state(self) -> str:
        """A digest that changes with its members, their work and their marks."""
        return short_digest(self.key, {seat.student: seat.state for seat in self.seats})

    @cached_property
    def latest(self) -> Seat | None:
        """The member that was marked last, whose mark is the batch's."""
        marked = [(seat.entry.at, seat) for seat in self.seats if seat.entry and seat.has_mark]
        return max(marked, key=lambda pair: pair[0])[1] if marked else None

    @property
    def mark(self) -> SharedMark:
        """The mark that its members have, or are offered."""
        return self.latest.mark if self.latest else SharedMark()

    @cached_property
    def offered(self) -> list[Seat]:
        """The members that lack the mark which others have, or whose mark is stale."""
        if self.latest is None:
            return []
        return [s for s in self.seats if not s.has_mark or s.mark != self.mark or s.is_stale]

    @property
    def is_stale(self) -> bool:
        """Whether all that it waits for is a new look at marks from before a regrade."""
        return bool(self.offered) and all(seat.is_stale for seat in self.offered)

    @property
    def marked(self) -> int:
        """How many of its members need no more from a marker.

        A comment is not enough for a scored question. Nor is one from elsewhere for a failed
        exercise, since it has kept the student from their group's score.
        """
        if self.latest is None:
            return 0
        kind = self.likeness.kind
        is_left_out = kind is AnswerKind.FAILED and not self.latest.is_from_the_page
        needs_score = self.points > 0 and (kind is AnswerKind.WRITTEN or is_left_out)
        if needs_score and self.latest.score is None:
            return 0
        return len(self.seats) - len(self.offered)

    @property
    def is_marked(self) -> bool:
        """Whether it needs no more from a marker."""
        return self.marked == len(self.seats)

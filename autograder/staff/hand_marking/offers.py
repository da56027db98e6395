"""Finds who lacks the points that others were given for the same mistake."""

from dataclasses import dataclass, field

from autograder.model.grade import Status
from autograder.records.record import Record
from autograder.staff.hand_marking.batches import seat_of
from autograder.staff.hand_marking.likeness import of_result, results_of


@dataclass(frozen=True)
class Offer:
    """A student's failed exercise that has no score by hand."""

    assignment: str
    student: str
    exercise: str
    likeness: str  # its key


@dataclass
class Offers:
    """A class's failed exercises, taken in one student at a time."""

    _rescored: set[str] = field(default_factory=set)  # the keys of likenesses
    _unmarked: list[Offer] = field(default_factory=list)

    def add(self, record: Record) -> None:
        """Note which of a student's failed exercises have their group's score, and which none."""
        if record.grade.status is not Status.GRADED or record.total:
            return
        for result in results_of(record):
            if result.score >= result.max_score:
                continue
            seat = seat_of(record, result.name, of_result(record, result))
            if seat.score is None and not seat.is_from_the_page:
                offer = Offer(record.assignment.name, seat.student, seat.item, seat.likeness.key)
                self._unmarked.append(offer)
            elif not seat.is_apart and seat.score not in (None, result.score):
                self._rescored.add(seat.likeness.key)

    @property
    def waiting(self) -> list[Offer]:
        """Those that are like answers whose score a marker has changed."""
        return [offer for offer in self._unmarked if offer.likeness in self._rescored]

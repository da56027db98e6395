"""What a marker does to a batch: giving one mark to all, and taking a member out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.base.errors import GraderError
from autograder.base.wording import counted, number
from autograder.records.formats import AnyDecision
from autograder.records.marking import last_marks
from autograder.records.record import Record
from autograder.staff.adjustments import Adjustment, entries_for
from autograder.staff.hand_marking.batches import Batch, Seat, SharedMark, seat_of, state_of
from autograder.staff.hand_marking.claims import Marker
from autograder.staff.hand_marking.desk import Desk, Unseen


@dataclass(frozen=True)
class Sight:
    """What a marker had on the screen: one student's answer, and the batch that it was in."""

    student: str
    item: str
    state: str  # of the batch, when it was shown


@dataclass(frozen=True)
class BatchEdit:
    """A change to the mark of a batch. With none, its mark goes to the members that lack it."""

    score: float | None = None
    comment: str | None = None
    tick: str = ""  # the id of a rubric item
    untick: str = ""
    clears_score: bool = False  # the typed one, so that the rubric's counts again
    keeps_automatic: bool = False  # the checks' score stands, and the batch counts as marked
    clears: bool = False

    def applied_to(self, mark: SharedMark) -> SharedMark:
        """Give the mark after this change. A rubric item takes the place of a typed score."""
        if self.clears:
            return SharedMark()
        if self.keeps_automatic:
            mark = SharedMark(comment=mark.comment)
        if self.tick or self.untick:
            ticked = (mark.ticked | {self.tick}) - {self.untick, ""}
            mark = replace(mark, score=None, ticked=ticked)
        if self.score is not None or self.clears_score:
            mark = replace(mark, score=self.score)
        return mark if self.comment is None else replace(mark, comment=self.comment.strip())


def mark_batch(desk: Desk, marker: Marker, sight: Sight, edit: BatchEdit) -> None:
    """Give one mark to each member that the marker saw. A later one is only offered it."""
    with desk.acting(marker) as signed:
        batch = batch_in_sight(desk, sight)
        if edit.tick and not desk.queue.records.rubrics.of(batch.item).find(edit.tick):
            raise Unseen("That item has been removed from the rubric.")
        if edit.score is not None and not 0 <= edit.score <= batch.points:  # also true of NaN
            raise GraderError(f"Give a score from 0 to {number(batch.points)}.")
        mark = edit.applied_to(batch.mark)
        stands = edit.keeps_automatic or (mark == batch.mark and bool(batch.latest))
        counts = mark != SharedMark() or (stands and not edit.clears)
        logs: dict[str, list[AnyDecision]] = {}
        for seat in (*batch.seats, *_absent_partners(desk, batch.seats)):
            is_newly_kept = edit.keeps_automatic and not seat.is_from_the_page
            renews = seat.is_stale and edit.comment is None
            if seat.mark != mark or seat.has_mark != counts or is_newly_kept or renews:
                change = _giving(seat, mark, batch.key if counts else "", renews=renews)
                logs[seat.student] = entries_for(_as_seen(desk, seat), change, signed)
        if logs:
            present = sum(seat.student in logs for seat in batch.seats)
            says = f"{_described(desk, batch, edit)}, for {counted(present, 'student')}"
            desk.save(marker, signed, says, logs, item=batch.item)


def set_apart(desk: Desk, marker: Marker, sight: Sight, *, apart: bool) -> None:
    """Take an answer out of its batch, or put it back. Either way it loses its mark."""
    with desk.acting(marker) as signed:
        batch = batch_in_sight(desk, sight)
        members = desk.queue.records.seating.groups[sight.student].members
        seats = [seat for seat in batch.seats if seat.student in {each.id for each in members}]
        seats += _absent_partners(desk, seats)
        change = Adjustment(
            sight.item,
            extra_credit=0,
            comment="",
            clears_score=True,
            ticked=(),
            apart=apart,
            replace=True,
        )
        logs = {seat.student: entries_for(_as_seen(desk, seat), change, signed) for seat in seats}
        says = "Took an answer out of its group" if apart else "Put an answer back in its group"
        desk.save(marker, signed, says, logs, item=sight.item)


def batch_in_sight(desk: Desk, sight: Sight) -> Batch:
    """Give the batch as the marker saw it. Refuse if any of its members has changed or left."""
    now = desk.queue.batch_of(sight.student, sight.item)
    if now and now.state == sight.state:
        return now
    shown = desk.as_shown(sight.state)
    seats = shown.seats if shown and shown.item == sight.item else ()
    if not shown or sight.student not in {seat.student for seat in seats}:
        raise _changed(desk.queue.records.record(sight.student), sight.item)
    current = {seat.student: seat for seat in now.seats} if now else {}
    for seat in seats:
        if seat.student not in current or current[seat.student].state != seat.state:
            raise _changed(desk.queue.records.record(seat.student), sight.item)
    return replace(shown, seats=tuple(current[seat.student] for seat in seats))


def _absent_partners(desk: Desk, seats: Sequence[Seat]) -> list[Seat]:
    """Seat these students' excused and dropped partners, whose work it is too if they come back."""
    records, found = desk.queue.records, {}
    for seat in seats:
        for partner in records.seating.groups[seat.student].everyone:
            if desk.queue.seats(partner.id):
                continue
            record = records.record(partner.id)
            theirs = seat_of(record, seat.item, seat.likeness)
            is_same_work = record.version == records.record(seat.student).version
            if is_same_work and theirs.batch == seat.batch and not record.total:
                found[partner.id] = theirs
    return list(found.values())


def _as_seen(desk: Desk, seat: Seat) -> Record:
    """Read a record, and check it again, since `grade` writes results without our lock."""
    record = desk.queue.records.record(seat.student)
    if state_of(record, seat.item) != seat.state:
        raise _changed(record, seat.item)
    return record


def _changed(record: Record, item: str) -> Unseen:
    entry = last_marks(record.decisions).get(item)
    if entry and (entry.is_blank or entry.occasion.version == record.version):
        return Unseen(f"{entry.by} has changed this mark since you opened it.")
    return Unseen("This work has changed, or was graded again, since you opened it.")


def _giving(seat: Seat, mark: SharedMark, batch: str, *, renews: bool) -> Adjustment:
    """Make the change that gives a member this mark.

    Points that they have stay as they were entered, unless it `renews` them.
    """
    apart = seat.is_apart
    change = Adjustment(seat.item, comment=mark.comment, batch=batch, apart=apart, replace=True)
    if seat.entry is None:  # nothing is kept of a mark for earlier work
        change = replace(change, extra_credit=0)
    has_the_points = (seat.mark.score, seat.mark.ticked) == (mark.score, mark.ticked)
    if seat.entry and has_the_points and not renews:
        return change
    ticked = tuple(sorted(mark.ticked))
    return replace(change, score=mark.score, clears_score=mark.score is None, ticked=ticked)


def _described(desk: Desk, batch: Batch, edit: BatchEdit) -> str:
    criterion = desk.queue.records.rubrics.of(batch.item).find(edit.tick or edit.untick)
    if edit.clears:
        return "Cleared the mark"
    if edit.score is not None:
        return f"Gave {number(edit.score)} of {number(batch.points)}"
    if criterion:
        return f"{'Applied' if edit.tick else 'Took back'} “{criterion.says}”"
    if edit.keeps_automatic:
        return "Kept the checks' score"
    if edit.comment is not None:
        return "Wrote a comment" if edit.comment.strip() else "Removed the comment"
    return "Removed the typed score" if edit.clears_score else "Gave the group's mark"

"""Comments on lines of code."""

from autograder.records.annotating import line_comments
from autograder.records.formats import AnyDecision, LineDecision, LineKey
from autograder.records.record import Record
from autograder.staff.adjustments import Adjustment, LineEdit, entries_for
from autograder.staff.hand_marking.claims import Marker
from autograder.staff.hand_marking.desk import Desk, Unseen
from autograder.staff.hand_marking.likeness import AnswerKind, short_digest
from autograder.staff.hand_marking.passages import passages_of


def line_state(comment: str) -> str:
    """Digest the comment that a marker must have seen on a line before changing it."""
    return short_digest(comment)


def comment_on_line(
    desk: Desk, marker: Marker, student: str, item: str, spot: LineKey, comment: str, *, seen: str
) -> None:
    """Put a comment on a line. An empty one removes it.

    It goes to the student's partners too, and to all who gave the identical written answer.
    """
    with desk.acting(marker) as signed:
        record = desk.queue.records.record(student)
        old = _comment_on(record, item, spot)
        if comment.strip() == (old.comment if old else ""):
            return
        if seen != line_state(old.comment if old else ""):
            raise Unseen(f"{old.by if old else 'Someone'} has changed the comment on that line.")
        lines = (line for passage in passages_of(record, item) for line in passage.lines)
        line = next((line for line in lines if line.spot == spot), None)
        if not (shown := line or (None if comment.strip() else old)):
            raise Unseen("The student's code has changed since you opened it.")
        change = Adjustment(item, line=LineEdit(spot, shown.label, shown.code, comment))
        logs: dict[str, list[AnyDecision]] = {}
        for each in map(desk.queue.records.record, _with_the_same_lines(desk, record, item)):
            theirs = _comment_on(each, item, spot)
            if seen == line_state(theirs.comment if theirs else ""):
                logs[each.person.id] = entries_for(each, change, signed)
        says = "Commented on a line" if comment.strip() else "Removed the comment on a line"
        desk.save(marker, signed, says, logs, item=item)


def _comment_on(record: Record, item: str, spot: LineKey) -> LineDecision | None:
    return next((c for c in line_comments(record) if (c.item, c.spot) == (item, spot)), None)


def _with_the_same_lines(desk: Desk, record: Record, item: str) -> list[str]:
    batch = desk.queue.batch_of(record.person.id, item)
    alike = batch.seats if batch and batch.likeness.kind is AnswerKind.WRITTEN else ()
    partners = [member.id for member in record.group.everyone]
    return list(dict.fromkeys([record.person.id, *partners, *(seat.student for seat in alike)]))

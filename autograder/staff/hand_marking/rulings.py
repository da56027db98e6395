"""Settles held work. Each hold offers the rulings that `adjust` would take for it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from autograder.base.errors import GraderError
from autograder.base.wording import counted, number
from autograder.course.policy import MOST_DAYS
from autograder.model.grade import Hold, HoldKind
from autograder.records.holds import ABOUT_THE_WORK, hold_on_mark, hold_on_total
from autograder.records.record import Record
from autograder.staff.adjustments import Adjustment, entries_for
from autograder.staff.hand_marking.claims import Marker
from autograder.staff.hand_marking.desk import Desk, Unseen
from autograder.staff.hand_marking.likeness import short_digest


class Asks(StrEnum):
    """The numbers that a ruling may need from the marker."""

    TOTAL = "total"
    DAYS = "days"


@dataclass(frozen=True)
class Ruling:
    """One way to settle a hold."""

    label: str  # on its button
    says: str  # in the history
    change: Adjustment
    asks: Asks | None = None

    @property
    def id(self) -> str:
        """A name for it in a form."""
        return short_digest(self.label, self.change.item)


@dataclass(frozen=True)
class OpenHold:
    """A hold, with the rulings that settle it. Some holds need a command and have none."""

    hold: Hold
    rulings: list[Ruling]
    item: str = ""  # the exercise or question that it is about


_GIVE_TOTAL = Ruling("Give this total", "Gave a total", Adjustment(replace=True), Asks.TOTAL)


def open_holds(record: Record) -> list[OpenHold]:
    """List a student's holds, each with its rulings."""
    return [_opened(record, hold) for hold in record.grade.holds]


def holds_state(record: Record) -> str:
    """Digest all that a marker must have seen before ruling on this student."""
    holds = [[hold.kind, hold.reason] for hold in record.grade.holds]
    return short_digest(record.version, record.newest, holds, record.marks, record.total)


def rule(
    desk: Desk, marker: Marker, student: str, ruling_id: str, value: float | None, *, seen: str
) -> None:
    """Make a ruling for a student, and for each partner whom it concerns as well."""
    with desk.acting(marker) as signed:
        record = desk.queue.records.record(student)
        ruling = _offered(record).get(ruling_id)
        if ruling is None or seen != holds_state(record):
            raise Unseen("This work, or a ruling on it, has changed since you opened it.")
        change, says = _filled_in(record, ruling, value)
        partners = [desk.queue.records.record(member.id) for member in record.group.members]
        alike = [each for each in partners if _shares(each, record)]
        logs = {each.person.id: entries_for(each, change, signed) for each in alike}
        desk.save(marker, signed, says, logs, item=change.item or "")


def _shares(partner: Record, record: Record) -> bool:
    """Say whether a partner is held for the same reasons, and has the same marks."""
    same_marks = partner.grade.marks == record.grade.marks
    same_holds = [h.reason for h in partner.grade.holds] == [h.reason for h in record.grade.holds]
    return same_marks and same_holds and partner.grade.total == record.grade.total


def _offered(record: Record) -> dict[str, Ruling]:
    return {ruling.id: ruling for each in open_holds(record) for ruling in each.rulings}


def _filled_in(record: Record, ruling: Ruling, value: float | None) -> tuple[Adjustment, str]:
    most = record.assignment.max_score
    if ruling.asks is Asks.TOTAL:
        if value is None or not 0 <= value <= most:
            raise GraderError(f"Give a total from 0 to {number(most)}.")
        return replace(ruling.change, score=value), f"{ruling.says} of {number(value)}"
    if ruling.asks is Asks.DAYS:
        if value is None or not 0 <= value <= MOST_DAYS or value != int(value):
            raise GraderError("Give a whole number of days, 0 or more.")
        says = f"{ruling.says} {counted(value, 'day')} late"
        return replace(ruling.change, days_late=int(value)), says
    return ruling.change, ruling.says


def _opened(record: Record, hold: Hold) -> OpenHold:
    for item, entry in record.marks.items():
        if hold_on_mark(record, entry) == hold:
            fits = (entry.score or 0) <= record.points[item]
            keep = Ruling("Keep the mark", "Kept a held mark", Adjustment(item, confirm=True))
            clear = Ruling("Remove the mark", "Removed a held mark", Adjustment(item, clear=True))
            return OpenHold(hold, [keep, clear] if fits else [clear], item)
    if record.total and hold_on_total(record, record.total) == hold:
        fits = (record.total.score or 0) <= record.assignment.max_score
        keep = Ruling("Keep the total", "Kept a held total", Adjustment(confirm=True))
        clear = Ruling("Remove the total", "Removed a held total", Adjustment(clears_score=True))
        return OpenHold(hold, [keep, clear, _GIVE_TOTAL] if fits else [clear, _GIVE_TOTAL])
    return OpenHold(hold, _on_the_work(record, hold.kind))


def _on_the_work(record: Record, kind: HoldKind) -> list[Ruling]:
    if kind in (HoldKind.STUB, HoldKind.PARTNERS_DIFFER):
        numbers = map(record.number, record.submissions)
        return [
            Ruling(f"Count attempt {n}", f"Counted attempt {n}", Adjustment(attempt=n))
            for n in numbers
        ]
    if kind in ABOUT_THE_WORK:
        change = Adjustment(confirms_work=True)
        accept = Ruling("Count it as it is", "Counted held work as it is", change)
        return [accept, _GIVE_TOTAL] if kind is HoldKind.DOUBT else [accept]
    if kind in (HoldKind.FAULT, HoldKind.UNREAD):
        return [
            Ruling("Give 0", "Gave a total of 0", Adjustment(score=0, replace=True)),
            _GIVE_TOTAL,
        ]
    if kind is HoldKind.LATE:
        on_time = Ruling("Count as on time", "Counted work as on time", Adjustment(days_late=0))
        return [on_time, Ruling("Count as late", "Counted work as", Adjustment(), Asks.DAYS)]
    return []

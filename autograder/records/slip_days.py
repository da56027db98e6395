"""Slip days: a student's budget of free late days, spent in order of due date.

Only grants are stored. What is spent is worked out when read, so an extension gives days back.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from autograder.base.names import folded
from autograder.course.directory import Course
from autograder.course.policy import MOST_DAYS
from autograder.model.grade import HoldKind, SlipBalance
from autograder.records.disk import Disk
from autograder.records.formats import Decision, StoredSubmission
from autograder.records.matching import PeopleIndex
from autograder.records.rosters import dropped_people
from autograder.records.store import Store, stored_roster

if TYPE_CHECKING:
    from autograder.records.class_records import ClassRecords
    from autograder.records.record import Record

_GRANTS = "slip-days.json"
# Staff settle these by choosing any of the student's submissions.
_OPEN_CHOICES = (HoldKind.STUB, HoldKind.PARTNERS_DIFFER)


class SlipGrant(Decision, frozen=True, tag="slipgrant"):
    """More slip days for one student, or fewer if `days` is negative. Grants add up."""

    student: str
    days: int


def add_grant(disk: Disk, grant: SlipGrant) -> None:
    """Put a grant on record."""
    with disk.writing("the roster"):
        disk.save(_GRANTS, [*disk.load(_GRANTS, list[SlipGrant], []), grant], durable=True)


class SlipLedger:
    """Says how many slip days a student has at each assignment. It remembers what it has read."""

    def __init__(
        self, course: Course, disk: Disk, open_class: "Callable[[str], ClassRecords]"
    ) -> None:
        self._course, self._disk, self._open_class = course, disk, open_class
        self._classes: dict[str, ClassRecords | None] = {}
        self._balances: dict[tuple[str, str], SlipBalance] = {}  # by assignment and term id

    @property
    def is_in_use(self) -> bool:
        """Whether any student has slip days."""
        return bool(self._for_everyone or self._grants)

    def grants(self, term_id: str) -> list[SlipGrant]:
        """List what staff have granted to a student, oldest first."""
        return self._grants.get(term_id, [])

    def budget(self, term_id: str) -> int:
        """Count a student's slip days for the whole term."""
        return max(self._for_everyone + sum(grant.days for grant in self.grants(term_id)), 0)

    def before(self, name: str, term_id: str) -> SlipBalance | None:
        """Give what the assignments that are due before `name` leave. None means no budget."""
        budget = self.budget(term_id)
        if not budget:
            return None
        previous = self._previous[name]
        return self.after(previous, term_id) if previous else SlipBalance(budget, budget)

    def note(self, term_id: str, record: "Record") -> None:
        """Remember a student's only record for an assignment, which saves reading it again."""
        if record.grade.slip_balance:
            self._balances[record.assignment.name, term_id] = record.grade.slip_balance

    def after(self, name: str, term_id: str) -> SlipBalance | None:
        """Give what is left once `name` too has used what it needs."""
        if not self.budget(term_id):
            return None
        if (name, term_id) in self._balances:
            return self._balances[name, term_id]
        balance, class_records = self.before(name, term_id), self._class(name)
        if class_records:
            students = class_records.ids_by_term_id.get(term_id, [])
            late = map(class_records.record, filter(class_records.has_late_work, students))
            balances = filter(None, map(balance_after, late))
            balance = min(balances, key=lambda each: each.left, default=balance)
        if balance:
            self._balances[name, term_id] = balance
        return balance

    def _class(self, name: str) -> "ClassRecords | None":
        """Open an assignment, unless it has no records: it may be only half written."""
        if name not in self._classes:
            has_records = Store(self._disk, name).folders()
            self._classes[name] = self._open_class(name) if has_records else None
        return self._classes[name]

    @cached_property
    def _for_everyone(self) -> int:
        return self._course.slip_days

    @cached_property
    def _previous(self) -> dict[str, str]:
        names = self._course.names_by_due_date()
        return dict(zip(names, ["", *names], strict=False))

    @cached_property
    def _grants(self) -> dict[str, list[SlipGrant]]:
        """The grants by term id. A later roster may have given a student another id."""
        stored = self._disk.load(_GRANTS, list[SlipGrant], [])
        roster = stored_roster(self._disk) if stored else []
        directory = PeopleIndex([*roster, *dropped_people(self._disk, roster)])
        found: dict[str, list[SlipGrant]] = {}
        for grant in stored:
            person = directory.find_id(grant.student)
            found.setdefault(folded(person.id if person else grant.student), []).append(grant)
        return found


def balance_after(record: "Record") -> SlipBalance | None:
    """Give the slip days that are left once this work has used what it needs."""
    before, policy = record.slip_days_before, record.policy
    if before is None or record.is_excused or not any(map(record.lateness, record.submissions)):
        return before
    days = [days for each in _may_count(record) for days in _possible_days(record, each)]
    fewest = before.left - before.in_doubt
    most_left = before.left - policy.slip_days_for(min(days), before.left)
    fewest_left = fewest - policy.slip_days_for(max(days), fewest)
    if most_left == fewest_left:
        return SlipBalance(before.budget, most_left)
    own = (record.assignment.name,) if min(days) != max(days) else ()
    return SlipBalance(before.budget, most_left, most_left - fewest_left, before.waits_for + own)


def unsettled_before(record: "Record") -> tuple[str, ...]:
    """Name the earlier assignments whose use of slip days could yet change this work's penalty."""
    late = record.lateness(record.counted) if record.counted else None
    if not (late and late.days and record.slip_days_before):
        return ()
    before = record.slip_days_before
    at_worst = record.policy.lateness(late.days, None, before.left - before.in_doubt)
    return before.waits_for if at_worst and at_worst.share != late.share else ()


def _may_count(record: "Record") -> list[StoredSubmission]:
    """List the submissions that may count once the grade is no longer held."""
    if any(hold.kind in _OPEN_CHOICES for hold in record.holds):
        return record.submissions
    return [record.counted] if record.counted and not record.holds else record.candidates


def _possible_days(record: "Record", submission: StoredSubmission) -> list[int]:
    """Give how many days late a submission is, or both extremes if nobody has said."""
    late = record.lateness(submission)
    if late is None:
        return [0]
    return [0, MOST_DAYS] if late.days is None else [late.days]

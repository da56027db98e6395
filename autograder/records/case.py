"""Everything on record about one student and one assignment, and the standing that follows."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import TypeVar

from autograder.assignment import Assignment
from autograder.policy import Policy
from autograder.records.formats import (
    AnyDecision,
    Attempt,
    DaysLate,
    Decision,
    Extension,
    Grading,
    Marking,
    Outcome,
    Receipt,
    Remark,
    Selection,
)
from autograder.results import Judgement
from autograder.standing import Lateness, Mark, Person, Standing, Status

NOT_GRADED = "Your work has arrived and has not been graded yet."
FAULT = "The grader ran into a problem of its own on your work. Course staff will look at it."
D = TypeVar("D", bound=Decision)


@dataclass(frozen=True)
class Case:
    assignment: Assignment
    policy: Policy
    person: Person
    receipts: list[Receipt]  # as they arrived
    grading: Grading
    attempts: dict[int, Attempt]  # by hand-in number
    decisions: list[AnyDecision]  # oldest first
    marks: dict[str, Mark]

    def last(self, kind: type[D]) -> D | None:
        return next((d for d in reversed(self.decisions) if isinstance(d, kind)), None)

    @property
    def due(self) -> datetime | None:
        extension, due = self.last(Extension), self.policy.due
        if extension and extension.until:
            return extension.until
        return due + timedelta(days=extension.days) if due and extension else due

    @property
    def selected(self) -> Receipt | None:
        """The hand-in that staff chose."""
        choice = self.last(Selection)
        if choice and self.receipts and choice.newest == self.receipts[-1].number:
            return self.receipt(choice.hand_in)
        return None

    def receipt(self, number: int | None) -> Receipt | None:
        return next((receipt for receipt in self.receipts if receipt.number == number), None)

    @cached_property
    def candidates(self) -> list[Receipt]:
        """The hand-ins that may count, and so need grading, oldest first."""
        if self.selected:
            return [self.selected]
        ordered = _oldest_first(self.receipts)
        choices = {"latest": ordered[-1:], "first": ordered[:1], "best": ordered}
        return choices[self.policy.rules.counts]

    @cached_property
    def counted(self) -> Receipt | None:
        """Among several, one whose score is still unknown could be the best, so it holds them."""

        def rank(receipt: Receipt) -> tuple[bool, float]:
            attempt, late = self.attempts.get(receipt.number), self.lateness(receipt)
            if attempt is None:
                return self.awaits_grading(receipt) or bool(self.fault(receipt)), -1
            return False, attempt.judgement.score * (1 - (late.share if late else 0))

        return max(reversed(self.candidates), key=rank, default=None)

    def outcome(self, receipt: Receipt | None) -> Outcome | None:
        return self.grading.outcomes.get(receipt.number) if receipt else None

    def fault(self, receipt: Receipt | None) -> str:
        outcome = self.outcome(receipt)
        return outcome.fault if outcome else ""

    def awaits_grading(self, receipt: Receipt) -> bool:
        outcome = self.outcome(receipt)
        return outcome is None or (bool(outcome.attempt) and receipt.number not in self.attempts)

    @property
    def attempt(self) -> Attempt | None:
        return self.attempts.get(self.counted.number) if self.counted else None

    @property
    def work_digest(self) -> str:
        outcome = self.outcome(self.counted)
        return outcome.work if outcome else self.grading.counted

    @property
    def ruled_days(self) -> dict[int, int]:
        """How late staff said each hand-in is."""
        last = {d.hand_in: d.days for d in self.decisions if isinstance(d, DaysLate)}
        return {number: days for number, days in last.items() if days is not None}

    def lateness(self, receipt: Receipt) -> Lateness | None:
        ruled = self.ruled_days.get(receipt.number)
        origin, due, extension = receipt.origin, self.due, self.last(Extension)
        if ruled is not None:
            return self.policy.lateness(ruled, due)
        if origin.submitted_at and due:
            return self.policy.lateness(self.policy.days_late(origin.submitted_at, due), due)
        if origin.flagged_late and not (extension and extension.granted):
            return Lateness(None, 0, "The platform marked this as late, without saying how late.")
        return None

    def marking(self, item: str) -> Marking | None:
        """The log's entry for the mark that stands; None if it was entered in formgrader since."""
        mark = self.marks[item]
        for entry in reversed(self.decisions):
            if isinstance(entry, Marking) and entry.item == item:
                same = Mark(entry.score, entry.extra_credit, entry.comment) == mark
                return entry if same else None
        return None

    @cached_property
    def standing(self) -> Standing:
        outcome, remark = self.outcome(self.counted), self.last(Remark)
        judgement = self.attempt.judgement if self.attempt else None
        marks = {item: self._checked(item) for item in self.marks}
        status, reason = Status.HELD, ""
        if self.counted and self.awaits_grading(self.counted):
            reason = NOT_GRADED
        elif judgement or self._marked_by_hand:
            status = Status.GRADED
        elif outcome is None:
            status = Status.MISSING
        elif outcome.fault:
            reason, judgement = FAULT, Judgement(fault=outcome.fault)
        else:
            reason = outcome.held
        return Standing(
            self.assignment,
            self.person,
            status,
            reason,
            self.counted.origin if self.counted else None,
            judgement,
            outcome.repairs if outcome else [],
            outcome.ignored if outcome else [],
            marks,
            self.lateness(self.counted) if self.counted else None,
            remark.comment if remark else "",
        )

    @property
    def _marked_by_hand(self) -> bool:
        exercises = self.assignment.exercises
        return all(self.marks.get(name, Mark()).score is not None for name in exercises)

    def _checked(self, item: str) -> Mark:
        entry = self.marking(item)
        marked = entry.work if entry else self.grading.counted
        return replace(self.marks[item], stale=marked != self.work_digest)


def _oldest_first(receipts: list[Receipt]) -> list[Receipt]:
    """As they arrived, except that one with a time goes before any with a later time."""
    ordered: list[Receipt] = []
    for receipt in receipts:
        time = receipt.origin.submitted_at
        times = (other.origin.submitted_at for other in ordered)
        later = (i for i, other in enumerate(times) if time and other and other > time)
        ordered.insert(next(later, len(ordered)), receipt)
    return ordered

"""What one student gets for one assignment: the one value that every page and sheet shows."""

import shlex
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from autograder.model.assignment import Assignment
from autograder.model.judgement import ExerciseResult, Judgement
from autograder.model.rubric import Annotations
from autograder.model.submission import Origin


class Status(StrEnum):
    """The state of a grade. Only `graded` has a score."""

    GRADED = "graded"
    MISSING = "missing"
    HELD = "held"
    EXCUSED = "excused"


@dataclass(frozen=True)
class Person:
    """A student, as the roster or a download names them."""

    id: str
    name: str = ""
    email: str = ""
    other_ids: tuple[str, ...] = ()  # the roster's further ids: login, SIS id, participant
    group: str = ""  # as a roster or a sheet has it

    @property
    def name_or_id(self) -> str:
        """Give the name, or the id if there is no name."""
        return self.name or self.id


@dataclass(frozen=True)
class Mark:
    """What staff entered for one exercise or question."""

    score: float | None = None  # replaces the automatic score
    extra_credit: float = 0
    comment: str = ""

    @property
    def gives_points(self) -> bool:
        """Say whether the mark has a score or extra credit, and not only a comment."""
        return self.score is not None or bool(self.extra_credit)


_NO_MARK = Mark()


class HoldKind(StrEnum):
    """The causes of a hold, as `status` heads them."""

    UNGRADED = "Not graded yet"
    REGRADE = "A regrade is due"
    FAULT = "Held, as a check or the grader failed"
    UNREAD = "Held"
    DOUBT = "Held, as the score is in doubt"
    STUB = "Held, as only the starter file came after earlier work"
    DRAFT = "Held, as it is a draft"
    OUTDATED = "Held, as newer work was handed in after it was collected"
    NO_MEMBERS = "Held, as the group's members are not known"
    PARTNERS_DIFFER = "Held, as members of a group handed in different work"
    WORK_CHANGED = "Held, as the work has changed since it was marked"
    POINTS_CHANGED = "Held, as the points have changed since it was marked"
    SCORE_CHANGED = "Held, as the automatic score has changed since it was marked"
    MARKS_DISAGREE = "Held, as two marks disagree"
    LATE = "Held, as it is late by an unknown time"
    SLIP_DAYS = "Held, as the slip days that earlier work uses are not known"


@dataclass(frozen=True)
class Hold:
    """One reason why a grade has no number, and what settles it."""

    kind: HoldKind
    reason: str  # fit for the student
    remedy: str  # for staff, with the command. STUDENT stands for the id
    detail: str = ""  # for staff, where they need other words than the student

    def remedy_for(self, student: str) -> str:
        """Give the remedy with this student's id in its commands."""
        return self.remedy.replace("STUDENT", shlex.quote(student))


@dataclass(frozen=True)
class Lateness:
    """How late a submission is, and what that costs."""

    days: int | None  # None where the platform flags the work late and gives no time
    share: float = 0  # of the score, taken off
    says: str = ""  # a sentence for the student
    slip_days: int = 0  # how many of `days` are covered, and so cost nothing


@dataclass(frozen=True)
class SlipBalance:
    """How many of a student's slip days are left at some point of the term."""

    budget: int
    left: int
    in_doubt: int = 0  # of those left: how many may yet go to work that is held
    waits_for: tuple[str, ...] = ()  # the assignments of that work


@dataclass(frozen=True)
class Grade:
    """What one student gets for one assignment, with all that it follows from."""

    assignment: Assignment
    person: Person
    status: Status
    reason: str = ""  # why it is held, in words fit for the student
    origin: Origin | None = None  # of the submission that counts
    judgement: Judgement | None = None
    repairs: list[str] = field(default_factory=list)  # what intake renamed, unpacked or chose
    ignored: list[str] = field(default_factory=list)  # files left out, each with its reason
    marks: dict[str, Mark] = field(default_factory=dict)
    lateness: Lateness | None = None
    comment: str = ""  # from staff, on the work as a whole
    total: float | None = None  # given by hand, in place of a score for each exercise
    holds: list[Hold] = field(default_factory=list)
    group: str = ""
    partners: tuple[Person, ...] = ()
    is_overdue: bool = False  # nothing came, and the student's own due date has passed
    deduction: float = 0  # the points that staff take off, after the late penalty
    deduction_comment: str = ""
    slip_balance: SlipBalance | None = None  # after this assignment; None without slip days
    annotations: dict[str, Annotations] = field(default_factory=dict)  # by exercise or question

    def held_by(self, holds: list[Hold]) -> "Grade":
        """Give this grade, held if there is any hold."""
        if not holds:
            return self
        reason = " ".join(dict.fromkeys(hold.reason for hold in holds))
        return replace(self, status=Status.HELD, reason=reason, holds=holds)

    @cached_property
    def results(self) -> dict[str, ExerciseResult]:
        """Give the automatic results by exercise. Work that was never judged has none."""
        return {r.name: r for r in self.judgement.exercises} if self.judgement else {}

    def points(self, item: str) -> float | None:
        """Give the score that counts for an exercise or question, or None if it has none."""
        if self.total is not None:
            return None
        mark, result = self.marks.get(item, _NO_MARK), self.results.get(item)
        score = result.score if result and mark.score is None else mark.score
        return None if score is None else score + mark.extra_credit

    @property
    def pending(self) -> list[str]:
        """List the scored questions that nobody has marked yet."""
        questions = self.assignment.questions.values() if self.total is None else ()
        return [q.name for q in questions if q.points and self.points(q.name) is None]

    @cached_property
    def before_penalty(self) -> float:
        """Give the total before lateness is charged."""
        if self.total is not None:
            return self.total
        return sum(self.points(item) or 0.0 for item in self.assignment.items)

    @property
    def penalty(self) -> float:
        """Give the points that lateness costs."""
        return round(self.before_penalty * self.lateness.share, 4) if self.lateness else 0.0

    @property
    def slip_days_used(self) -> int:
        """Give the slip days that this work uses."""
        return self.lateness.slip_days if self.lateness else 0

    @property
    def slip_sentence(self) -> str:
        """Say how many slip days were used and are left, or give "" if there are none."""
        balance = self.slip_balance
        if balance is None:
            return ""
        if balance.in_doubt:
            left = f"{balance.left - balance.in_doubt} to {balance.left}"
            waits = ", ".join(balance.waits_for)
            return (
                f"Slip days: {left} of {balance.budget} left after this assignment. "
                f"The count is not final until the course staff have settled {waits}."
            )
        earlier = balance.budget - balance.left - self.slip_days_used
        used = f"{self.slip_days_used} used on this assignment"
        used += f" and {earlier} on earlier ones" if earlier else ""
        return f"Slip days: {used}, which leaves {balance.left} of {balance.budget}."

    @property
    def deducted(self) -> float:
        """Give the points that the deduction costs. It takes no score below 0."""
        return round(min(self.deduction, max(self.before_penalty - self.penalty, 0.0)), 4)

    @property
    def taken_off(self) -> float:
        """Give the points that lateness and the deduction cost together."""
        return round(self.penalty + self.deducted, 4)

    @property
    def score(self) -> float | None:
        """Give the final score, or None unless the status is `graded`."""
        if self.status is not Status.GRADED:
            return None
        return round(self.before_penalty - self.taken_off, 4) + 0.0  # never -0.0

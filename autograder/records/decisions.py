"""What staff decide about one student: extensions, marks and rulings, each logged."""

import math
from dataclasses import dataclass, replace
from typing import Any

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.dates import read_deadline, spell
from autograder.errors import GraderError
from autograder.intake.names import safe_id
from autograder.records.case import Case
from autograder.records.formats import AnyDecision, DaysLate, Extension, Marking, Remark, Selection
from autograder.records.gradebook import write_marks
from autograder.records.standings import Register, UnknownStudent
from autograder.records.store import now
from autograder.standing import Mark


@dataclass(frozen=True)
class Adjustment:
    """What is None stays as it is."""

    item: str | None = None  # an exercise or question; None for the work as a whole
    score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None
    days_late: int | None = None
    attempt: int | None = None
    clear: bool = False


def extend(
    course: Course, name: str, who: str, *, days: int, until: str | None, by: str, reason: str
) -> str:
    """Replace any earlier extension, and return the id that this one is under."""
    register = Register(course, name)
    zone, due = course.zone, register.policy.due
    deadline = None if until is None else read_deadline(until, zone, "--until")
    if deadline and due and deadline < due:
        raise GraderError(f"--until: {name} is due {spell(due, zone)}. Give a later date.")
    with register.store.disk.writing(name):
        try:
            student = register.find(who)
        except UnknownStudent:
            # With no roster, a student who has yet to hand in cannot be known.
            if register.roster or safe_id(who) != who:
                raise
            student = who
        register.store.decide(student, Extension(days, deadline, by=by, at=now(), reason=reason))
    return student


def adjust(course: Course, name: str, who: str, change: Adjustment, *, by: str, reason: str) -> str:
    """Make the change, and return the student's id."""
    register = Register(course, name)
    with register.store.disk.writing(name):
        case = register.case(register.find(who))
        marks = _new_marks(case, change)
        log = _rulings(case, change, {"by": by, "at": now(), "reason": reason})
        if marks:
            if case.counted and case.awaits_grading(case.counted):
                raise GraderError(f"{who}'s work is not graded yet. Run `grader grade {name}`.")
            write_marks(course, register.assignment, case.person.id, marks)
        log += [Marking.of(i, case.work_digest, m, by, now(), reason) for i, m in marks.items()]
        if not log:
            raise GraderError(f"{case.person.id} has nothing to clear in {name}.")
        register.store.decide(case.person.id, *log)
    return case.person.id


def _new_marks(case: Case, change: Adjustment) -> dict[str, Mark]:
    assignment = case.assignment
    if change.item is not None:
        points = _points(assignment, change.item)
        mark = Mark() if change.clear else case.marks.get(change.item, Mark())
        if change.score is not None:
            mark = replace(mark, score=_checked(change.score, points, change.item))
        if change.extra_credit is not None:
            if not 0 <= change.extra_credit <= 1e6:
                raise GraderError("--extra-credit: give a number of points, 0 or more.")
            mark = replace(mark, extra_credit=change.extra_credit)
        if change.comment is not None:
            mark = replace(mark, comment=change.comment.strip())
        return {change.item: mark}
    kept = dict.fromkeys(case.marks, Mark()) if change.clear else {}
    if change.extra_credit is not None or (change.score is not None and case.attempt):
        raise GraderError(f"Say what the points are for, with --exercise: {_names(assignment)}.")
    if change.score is None:
        return kept
    shares = _shares(assignment, _checked(change.score, assignment.max_score, assignment.name))
    marks = case.marks | kept
    return kept | {i: replace(marks.get(i, Mark()), score=score) for i, score in shares.items()}


def _rulings(case: Case, change: Adjustment, signed: dict[str, Any]) -> list[AnyDecision]:
    log: list[AnyDecision] = []
    newest, counted = max((receipt.number for receipt in case.receipts), default=0), case.counted
    if change.clear and change.item is None:
        if case.standing.comment:
            log.append(Remark("", **signed))
        if case.selected:
            log.append(Selection(None, newest, **signed))
        log += [DaysLate(number, None, **signed) for number in case.ruled_days]
    if change.comment is not None and change.item is None:
        log.append(Remark(change.comment.strip(), **signed))
    if change.attempt is not None:
        if not (counted := case.receipt(change.attempt)):
            raise GraderError(
                f"--attempt: {case.person.id} has no attempt {change.attempt}. "
                f"`grader show {case.assignment.name} {case.person.id}` lists the attempts."
            )
        log.append(Selection(counted.number, newest, **signed))
    if change.days_late is not None:
        if counted is None:
            raise GraderError(f"--days-late: {case.person.id} has handed in nothing.")
        log.append(DaysLate(counted.number, change.days_late, **signed))
    return log


def _shares(assignment: Assignment, total: float) -> dict[str, float]:
    """The gradebook keeps marks by exercise, so one for the whole work is shared out by points."""
    shares, points, given = {}, 0.0, 0.0
    for item in (*assignment.exercises, *assignment.questions):
        if _points(assignment, item):
            points += _points(assignment, item)
            shares[item] = round(total * points / assignment.max_score - given, 4)
            given += shares[item]
    return shares


def _points(assignment: Assignment, item: str) -> float:
    if found := assignment.exercises.get(item) or assignment.questions.get(item):
        return found.points
    raise GraderError(f"{assignment.name} has no exercise `{item}`. It has: {_names(assignment)}.")


def _names(assignment: Assignment) -> str:
    return ", ".join([*assignment.exercises, *assignment.questions])


def _checked(score: float, most: float, what: str) -> float:
    if not (math.isfinite(score) and 0 <= score <= most):
        raise GraderError(
            f"--score: {what} is marked from 0 to {most:g}. For more, use --extra-credit."
        )
    return score

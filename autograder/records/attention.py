"""What still needs a person."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from autograder.records.basis import current_basis
from autograder.records.case import Case
from autograder.records.formats import Basis
from autograder.records.standings import Register
from autograder.standing import Status


class Kind(StrEnum):
    UNGRADED = "Not graded yet"
    REGRADE = "A regrade is due"
    HELD = "Held"
    STALE = "The work has changed since it was marked"
    PENDING = "Written answers to mark"
    LATE = "Late, by an unknown time"
    UNLISTED = "Not on the roster"
    TWICE = "One person under several ids"
    EXTENSION = "An extension for an id that is not in the class"
    MISSING = "Missing"


@dataclass(frozen=True)
class Concern:
    kind: Kind
    student: str
    detail: str = ""


@dataclass
class Overview:
    statuses: Counter[Status] = field(default_factory=Counter)
    scores: list[float] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)


def overview(register: Register) -> Overview:
    result = Overview()
    basis = current_basis(register.course, register.assignment)
    for case in register.cases():
        result.statuses[case.standing.status] += 1
        if case.standing.score is not None:
            result.scores.append(case.standing.score)
        result.concerns += concerns(case)
        if regrade_is_due(case, basis):
            result.concerns.append(Concern(Kind.REGRADE, case.person.id))
    result.concerns += identity_concerns(register)
    return result


def regrade_is_due(case: Case, basis: Basis) -> bool:
    used = [outcome.basis for receipt in case.candidates if (outcome := case.outcome(receipt))]
    return any((old.suite, old.settings) != (basis.suite, basis.settings) for old in used)


def concerns(case: Case) -> list[Concern]:
    standing, student = case.standing, case.person.id
    if standing.status is Status.MISSING:
        return [Concern(Kind.MISSING, student)]
    if case.counted and case.awaits_grading(case.counted):
        return [Concern(Kind.UNGRADED, student)]
    if standing.status is Status.HELD:
        return [Concern(Kind.HELD, student, case.fault(case.counted) or standing.reason)]
    found = []
    if stale := [item for item, mark in standing.marks.items() if mark.stale]:
        found.append(Concern(Kind.STALE, student, ", ".join(stale)))
    if standing.pending:
        found.append(Concern(Kind.PENDING, student, ", ".join(standing.pending)))
    unknown_days = standing.lateness and standing.lateness.days is None
    if unknown_days and case.policy.rules.late_percent_per_day:
        found.append(Concern(Kind.LATE, student))
    return found


def identity_concerns(register: Register) -> list[Concern]:
    found = []
    by_listed_id: dict[str, list[str]] = {}
    for student, listed in register.handed_in.items():
        if listed:
            by_listed_id.setdefault(listed.id, []).append(student)
        elif register.roster:
            found.append(Concern(Kind.UNLISTED, student, register.people[student].name))
    for listed_id, students in by_listed_id.items():
        if len(students) > 1:
            found.append(Concern(Kind.TWICE, listed_id, ", ".join(students)))
    return found + [Concern(Kind.EXTENSION, student) for student in register.stray_extensions()]

"""What still needs a person."""

from collections import Counter
from dataclasses import dataclass, field

from autograder.base.names import folded
from autograder.base.wording import counted
from autograder.model.grade import HoldKind, Standing, Status
from autograder.records.class_records import Register
from autograder.records.formats import Timing
from autograder.records.lateness import escapes_the_due_date
from autograder.records.record import Case

PENDING = "Written answers to mark"


@dataclass(frozen=True)
class Concern:
    """One line of `status`. In `remedy`, STUDENT stands for the id."""

    kind: str
    remedy: str
    student: str
    detail: str = ""

    @property
    def blocks(self) -> bool:
        """Whether the student has no final score until it is dealt with."""
        return isinstance(self.kind, HoldKind) or self.kind == PENDING


@dataclass
class Overview:
    """A class, counted one student at a time."""

    statuses: Counter[Status] = field(default_factory=Counter)
    scores: list[float] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    untimed: Counter[str] = field(default_factory=Counter)  # hand-ins with no time, by platform

    def add(self, case: Case) -> None:
        """Count one student."""
        self.statuses[case.standing.status] += 1
        if case.standing.score is not None:
            self.scores.append(case.standing.score)
        self.concerns += concerns(case)
        receipt = case.counted
        if receipt and escapes_the_due_date(case, receipt):
            self.untimed[receipt.origin.platform] += 1

    def time_notice(self, name: str) -> str:
        """Say that the due date has no effect on some work, if that is so."""
        if not self.untimed:
            return ""
        sheet = "a sheet with columns `student` and `submitted_at`"
        if "moodle" in self.untimed:
            sheet = "Moodle's grading worksheet"
        return (
            f"{name} has a due date, but the work of {counted(self.untimed.total(), 'student')} "
            f"came with no time, so it counts as on time. To give the times, run `grader adjust "
            f"{name} --from FILE` with {sheet}."
        )


def overview(register: Register) -> Overview:
    result = Overview()
    for case in register.cases():
        result.add(case)
    result.concerns += identity_concerns(register)
    return result


def hold_concerns(standing: Standing) -> list[Concern]:
    """List a student's holds as `status` shows them."""
    plain = (HoldKind.UNREAD, HoldKind.DOUBT)
    return [
        Concern(h.kind, h.remedy, standing.person.id, h.reason if h.kind in plain else h.detail)
        for h in standing.holds
    ]


def concerns(case: Case) -> list[Concern]:
    standing, student = case.standing, case.person.id
    if standing.status is Status.MISSING:
        detail = "a sheet says that there is work to collect" if case.last(Timing) else ""
        return [Concern("Missing", "nothing handed in", student, detail)]
    found, adjust = hold_concerns(standing), f"grader adjust {case.assignment.name}"
    if standing.pending and not found:
        remedy = f"in formgrader, or: {adjust} STUDENT --exercise Q --score S --reason WHY"
        found.append(Concern(PENDING, remedy, student, ", ".join(standing.pending)))
    for folder, receipts in case.folders.items():
        repeat = case.store.repeat(folder)
        again = case.receipt(folder, repeat.hand_in) if repeat else None
        is_open = repeat and repeat.newest == receipts[-1].number and not case.selected
        if again and is_open and case.policy.rules.counts == "latest":
            kind = "Earlier work came again, with nothing to show that it is newer"
            remedy = f"say which counts: {adjust} STUDENT --attempt N --reason WHY"
            found.append(Concern(kind, remedy, student, f"attempt {case.number(again)}"))
    if standing.origin and standing.origin.group and not standing.group:
        kind = "A group's work counts for one member alone"
        remedy = f"{adjust} --from FILE, with columns `student` and `group`"
        found.append(Concern(kind, remedy, student, standing.origin.group))
    return found


def identity_concerns(register: Register) -> list[Concern]:
    found, name = [], register.assignment.name
    by_listed_id: dict[str, list[str]] = {}
    for student, listed in register.seating.listed.items():
        by_listed_id.setdefault(listed.id if listed else folded(student), []).append(student)
        if register.roster and not listed:
            detail = register.people[student].name
            found.append(Concern("Not on the roster", "grader roster FILE", student, detail))
    for listed_id, students in by_listed_id.items():
        if len(students) > 1:
            kind, remedy = "One person under several ids", "each has a score of its own"
            found.append(Concern(kind, remedy, listed_id, ", ".join(sorted(students))))
    kind = "An extension for an id that is not in the class"
    remedy = f"if mistyped: grader extend {name} STUDENT --days 0"
    return found + [Concern(kind, remedy, student) for student in register.stray_extensions()]

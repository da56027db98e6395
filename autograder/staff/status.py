"""What still needs a person."""

from collections import Counter
from dataclasses import dataclass, field

from autograder.base.names import folded
from autograder.base.wording import counted
from autograder.model.grade import Grade, HoldKind, Status
from autograder.records.class_records import ClassRecords
from autograder.records.formats import Timing
from autograder.records.holds import adjust_command
from autograder.records.lateness import escapes_the_due_date
from autograder.records.record import Record
from autograder.staff.hand_marking.offers import Offers

PENDING = "Written answers to mark"
_OFFERED = "Not yet marked, though others with the same mistake are"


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
    noted: list[Concern] = field(default_factory=list)
    untimed: Counter[str] = field(default_factory=Counter)  # submissions with no time, by platform
    offers: Offers = field(default_factory=Offers)

    def add(self, record: Record) -> None:
        """Count one student."""
        self.statuses[record.grade.status] += 1
        if record.grade.score is not None:
            self.scores.append(record.grade.score)
        self.noted += concerns(record)
        self.offers.add(record)
        submission = record.counted
        if submission and escapes_the_due_date(record, submission):
            self.untimed[submission.origin.platform] += 1

    @property
    def concerns(self) -> list[Concern]:
        """All that needs a person, including what shows only beside other students' marks."""
        return self.noted + [
            Concern(_OFFERED, f"grader mark {offer.assignment}", offer.student, offer.exercise)
            for offer in self.offers.waiting
        ]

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


def overview(class_records: ClassRecords) -> Overview:
    """Count the class, and list all that needs a person."""
    result = Overview()
    for record in class_records.records():
        result.add(record)
    result.noted += identity_concerns(class_records)
    return result


def hold_concerns(grade: Grade) -> list[Concern]:
    """List a student's holds as `status` shows them."""
    plain = (HoldKind.UNREAD, HoldKind.DOUBT)
    return [
        Concern(h.kind, h.remedy, grade.person.id, h.reason if h.kind in plain else h.detail)
        for h in grade.holds
    ]


def concerns(record: Record) -> list[Concern]:
    """List what needs a person in one student's record."""
    grade, student = record.grade, record.person.id
    if grade.status is Status.EXCUSED:
        return []
    if grade.status is Status.MISSING:
        detail = "a sheet says that there is work to collect" if record.last(Timing) else ""
        return [Concern("Missing", "nothing handed in", student, detail)]
    found, name = hold_concerns(grade), record.assignment.name
    if grade.pending and not found:
        remedy = f"grader mark {name}, or: {adjust_command(name, '--exercise Q --score S')}"
        found.append(Concern(PENDING, remedy, student, ", ".join(grade.pending)))
    for folder, submissions in record.folders.items():
        repeat = record.store.repeat(folder)
        again = record.submission(folder, repeat.submission) if repeat else None
        is_open = repeat and repeat.newest == submissions[-1].number and not record.selected
        if again and is_open and record.policy.rules.counts == "latest":
            kind = "Earlier work came again, with nothing to show that it is newer"
            remedy = f"say which counts: {adjust_command(name, '--attempt N')}"
            found.append(Concern(kind, remedy, student, f"attempt {record.number(again)}"))
    if grade.origin and grade.origin.group and not grade.group:
        kind = "A group's work counts for one member alone"
        remedy = f"grader adjust {name} --from FILE, with columns `student` and `group`"
        found.append(Concern(kind, remedy, student, grade.origin.group))
    return found


def identity_concerns(class_records: ClassRecords) -> list[Concern]:
    """List the ids that match nobody, and the people who have several."""
    found, name = [], class_records.assignment.name
    by_listed_id: dict[str, list[str]] = {}
    for student, listed in class_records.seating.listed.items():
        if student in class_records.dropped:
            continue
        by_listed_id.setdefault(listed.id if listed else folded(student), []).append(student)
        if class_records.roster and not listed:
            detail = class_records.people[student].name
            found.append(Concern("Not on the roster", "grader roster FILE", student, detail))
    for listed_id, students in by_listed_id.items():
        if len(students) > 1:
            kind, remedy = "One person under several ids", "each has a score of its own"
            found.append(Concern(kind, remedy, listed_id, ", ".join(sorted(students))))
    kind = "An extension for an id that is not in the class"
    remedy = f"if mistyped: grader extend {name} STUDENT --days 0"
    return found + [Concern(kind, remedy, student) for student in class_records.stray_extensions()]

"""What staff decide about a student or a group: extensions, marks and rulings, each logged."""

from dataclasses import dataclass
from datetime import datetime

from autograder.base.dates import read_deadline, spell
from autograder.base.errors import GraderError
from autograder.base.names import safe_id
from autograder.course.directory import Course
from autograder.nbgrader.opening import open_class
from autograder.records.class_records import ClassRecords
from autograder.records.finding import UnknownStudent
from autograder.records.formats import Extension
from autograder.records.marking import Signature
from autograder.records.store import now
from autograder.staff.adjustments import Adjustment, entries_for


@dataclass(frozen=True)
class Adjusted:
    """Whom a command was about, and whose grades it may have changed."""

    students: list[str]
    with_partners: list[str]


def extend(
    course: Course, name: str, who: str, *, days: int, until: str | None, by: str, reason: str
) -> list[str]:
    """Replace any earlier extension, and return the ids that this one is under."""
    class_records = open_class(course, name)
    deadline = None if until is None else read_deadline(until, course.zone, "--until")
    require_later(class_records, deadline, "--until")
    with class_records.store.disk.writing(name):
        try:
            students = class_records.find_all(who)
        except UnknownStudent:
            # With no roster, a student who has yet to hand in cannot be known.
            if class_records.roster or safe_id(who) != who:
                raise
            students = [class_records.store.folder_for(who)]
        for student in students:
            extension = Extension(days, deadline, by=by, at=now(), reason=reason)
            class_records.store.decide(student, extension)
    return students


def require_later(class_records: ClassRecords, deadline: datetime | None, where: str) -> None:
    """Refuse an extension that ends before the due date."""
    name, due = class_records.assignment.name, class_records.policy.due
    if deadline and due and deadline < due:
        when = spell(due, class_records.course.zone)
        raise GraderError(f"{where}: {name} is due {when}. Give a later date.")


def adjust(
    course: Course, name: str, who: str, change: Adjustment, *, by: str, reason: str
) -> Adjusted:
    """Make the change for one student, or for each member of a group."""
    class_records, signed = open_class(course, name), Signature(by=by, at=now(), reason=reason)
    store = class_records.store
    with store.disk.writing(name), store.deciding():
        records = [class_records.record(student) for student in class_records.find_all(who)]
        logs = {record.person.id: entries_for(record, change, signed) for record in records}
        if not any(logs.values()):
            hints = (hold.remedy_for(records[0].person.id) for hold in records[0].grade.holds)
            verb = "confirm" if change.confirm else "clear"
            raise GraderError(" ".join([f"{who} has nothing to {verb} in {name}.", *hints]))
        for student, log in logs.items():
            store.decide(student, *log)
    return Adjusted(list(logs), [member.id for member in records[0].group.members])

"""What staff decide about a student or a group: extensions, marks and rulings, each logged."""

from dataclasses import dataclass
from datetime import datetime

from autograder.base.dates import read_deadline, spell
from autograder.base.errors import GraderError
from autograder.base.names import safe_id
from autograder.course.directory import Course
from autograder.nbgrader.opening import open_class
from autograder.records.class_records import Register, UnknownStudent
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
    register = open_class(course, name)
    deadline = None if until is None else read_deadline(until, course.zone, "--until")
    require_later(register, deadline, "--until")
    with register.store.disk.writing(name):
        try:
            students = register.find_all(who)
        except UnknownStudent:
            # With no roster, a student who has yet to hand in cannot be known.
            if register.roster or safe_id(who) != who:
                raise
            students = [register.store.folder_for(who)]
        for student in students:
            extension = Extension(days, deadline, by=by, at=now(), reason=reason)
            register.store.decide(student, extension)
    return students


def require_later(register: Register, deadline: datetime | None, where: str) -> None:
    """Refuse an extension that ends before the due date."""
    name, due = register.assignment.name, register.policy.due
    if deadline and due and deadline < due:
        when = spell(due, register.course.zone)
        raise GraderError(f"{where}: {name} is due {when}. Give a later date.")


def adjust(
    course: Course, name: str, who: str, change: Adjustment, *, by: str, reason: str
) -> Adjusted:
    """Make the change for one student, or for each member of a group."""
    register, signed = open_class(course, name), Signature(by=by, at=now(), reason=reason)
    with register.store.disk.writing(name):
        cases = [register.case(student) for student in register.find_all(who)]
        logs = {case.person.id: entries_for(case, change, signed) for case in cases}
        if not any(logs.values()):
            hints = (hold.remedy_for(cases[0].person.id) for hold in cases[0].standing.holds)
            verb = "confirm" if change.confirm else "clear"
            raise GraderError(" ".join([f"{who} has nothing to {verb} in {name}.", *hints]))
        for student, log in logs.items():
            register.store.decide(student, *log)
    return Adjusted(list(logs), [member.id for member in cases[0].group.members])

"""One student's slip days over the term, and grants of more."""

from dataclasses import dataclass

from autograder.base.errors import GraderError
from autograder.base.wording import counted
from autograder.course.directory import Course
from autograder.model.grade import Grade, Person, SlipBalance
from autograder.records.class_records import ClassRecords
from autograder.records.finding import UnknownStudent
from autograder.records.slip_days import SlipGrant, add_grant
from autograder.records.store import now
from autograder.staff.publishing import publish_again
from autograder.staff.term import open_term, term_people


@dataclass(frozen=True)
class SlipAccount:
    """Where one student's slip days came from, and where they went."""

    person: Person
    balance: SlipBalance  # after every assignment
    grants: list[SlipGrant]
    late: list[Grade]  # in order of due date


def slip_account(course: Course, who: str) -> SlipAccount:
    """Work out the account of the student with this id, email address or full name."""
    classes = open_term(course)
    term_id, ledger = _term_id(classes, who), classes[0].ledger
    grades = [
        class_records.record(student).grade
        for class_records in classes
        for student in class_records.ids_by_term_id.get(term_id, [])
    ]
    return SlipAccount(
        term_people(classes).get(term_id, Person(who)),
        ledger.after(classes[-1].assignment.name, term_id) or SlipBalance(0, 0),
        ledger.grants(term_id),
        [grade for grade in grades if grade.lateness],
    )


def grant_slip_days(course: Course, who: str, days: int, *, by: str, reason: str) -> None:
    """Add to a student's budget, and bring their pages and the gradebook up to date."""
    classes = open_term(course)
    term_id, first = _term_id(classes, who), classes[0]
    budget = first.ledger.budget(term_id)
    if budget + days < 0:
        raise GraderError(f"--grant: {who} has only {counted(budget, 'slip day')} to take back.")
    add_grant(first.store.disk, SlipGrant(term_id, days, by=by, at=now(), reason=reason))
    publish_again(course, course.names_by_due_date(), {term_id})


def _term_id(classes: list[ClassRecords], who: str) -> str:
    """Find a student in any assignment, since without a roster each knows only who handed it in."""
    for class_records in classes:
        try:
            student = class_records.find(who)
        except UnknownStudent:
            continue
        if student in class_records.seating.everyone:
            return class_records.seating.term_id(student)
    raise GraderError(
        f"`{who}` is not on the roster and has handed in nothing. "
        "Check the spelling, or add them with `grader roster FILE`."
    )

"""Reads every assignment's grades into one table for the term."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from autograder.base.errors import GraderError
from autograder.base.names import folded, words
from autograder.base.wording import counted, joined
from autograder.course.directory import Course
from autograder.lms.downloads.platforms import is_anonymous
from autograder.lms.export import final_score
from autograder.model.grade import Grade, Person, Status
from autograder.model.term import Standing, Term, TermAssignment, TermEntry, TermRow
from autograder.nbgrader.opening import open_class
from autograder.records.class_records import ClassRecords
from autograder.records.formats import Timing
from autograder.records.holds import adjust_command
from autograder.records.lateness import escapes_the_due_date
from autograder.records.record import Record
from autograder.records.store import now

# Told of each student's grade, and of what it does to their total.
Listener = Callable[[Grade, TermEntry], None]
_MOST_NAMED = 10


def open_term(course: Course) -> list[ClassRecords]:
    """Open every assignment's records, in order of due date."""
    names = course.names_by_due_date()
    if not names:
        raise GraderError(f"{course.root} has no assignments. Start one with `grader new NAME`.")
    first = open_class(course, names[0])
    return [first, *map(first.beside, names[1:])]


def term_people(classes: list[ClassRecords]) -> dict[str, Person]:
    """Give everyone who is on the roster or has handed in anything, by their term id."""
    people = {folded(person.id): person for person in classes[0].roster}
    for class_records in classes:
        for student, person in class_records.people.items():
            term_id = class_records.seating.term_id(student)
            if term_id not in people and class_records.seating.groups[student].has_members:
                is_by_address = term_id == folded(person.email)
                people[term_id] = replace(person, id=person.email) if is_by_address else person
    return dict(sorted(people.items(), key=lambda pair: pair[1].id))


def read_term(course: Course, listener: Listener = lambda grade, entry: None) -> Term:
    """Work out each student's standing on each assignment. Each record is read once."""
    rules, classes, at = course.term_rules(), open_term(course), now()
    people = term_people(classes)
    readings = [_Reading(class_records, people, at, listener) for class_records in classes]
    columns = {reading.place.name: reading.entries() for reading in readings}
    weights = {reading.place.name: reading.place.weight for reading in readings}
    rows = [
        TermRow(
            person,
            {name: entries[term_id] for name, entries in columns.items()},
            weights,
            rules.drop_lowest,
            classes[0].ledger.after(readings[-1].place.name, term_id),
        )
        for term_id, person in people.items()
    ]
    notices = [notice for reading in readings for notice in reading.notices()]
    notices += _not_on_the_roster(classes[0].roster, people)
    return Term([reading.place for reading in readings], rows, rules.drop_lowest, notices)


@dataclass
class _Reading:
    """One assignment, as it is read for the term."""

    class_records: ClassRecords
    people: dict[str, Person]
    at: datetime
    listener: Listener
    untimed: int = 0  # how many count as on time only because their work has no time
    undated: int = 0  # how many have no work, and no due date to make that a 0

    @cached_property
    def place(self) -> TermAssignment:
        assignment, policy = self.class_records.assignment, self.class_records.policy
        weight = policy.rules.weight if assignment.max_score else 0
        return TermAssignment(assignment, policy.due, weight, bool(self.class_records.origins))

    def entries(self) -> dict[str, TermEntry]:
        """Give each student's entry, by term id."""
        class_records, entries = self.class_records, {}
        for term_id, person in self.people.items():
            students = class_records.ids_by_term_id.get(term_id, [person.id])
            records = [class_records.record(student) for student in students]
            if len(records) == 1:
                class_records.ledger.note(term_id, records[0])
            each = {record.person.id: self._entry(record, person) for record in records}
            entries[term_id] = self._one_of(each)
            for record in records:
                self.listener(record.grade, entries[term_id])
        return entries

    def notices(self) -> Iterator[str]:
        """Say what would surprise someone who reads the totals. Call it after `entries`."""
        name, policy = self.place.name, self.class_records.policy
        if not self.place.weight:
            return
        if not self.place.is_collected and policy.is_past(policy.due, self.at):
            yield f"{name} is past due and nothing has been collected, so totals count it as 0."
        if self.place.is_collected and policy.due and self.at <= policy.due:
            yield f"{name} is not due yet, so it is left out of the totals."
        if self.place.is_collected and self.undated:
            yield (
                f"{name} has no due date, so the missing work of {counted(self.undated, 'student')}"
                " is left out, and does not count as 0. Set its `due` in course.toml."
            )
        if self.untimed and policy.charges:
            yield (
                f"The work of {counted(self.untimed, 'student')} on {name} came with no time, so "
                f"it counts as on time. `grader status {name}` says how to give the times."
            )

    def _entry(self, record: Record, person: Person) -> TermEntry:
        grade, policy, name = record.grade, record.policy, self.place.name
        if grade.status is Status.EXCUSED:
            return TermEntry(Standing.EXCUSED)
        if grade.status is Status.MISSING:
            self.undated += record.due is None
            if not grade.is_overdue:
                return TermEntry(Standing.NOT_DUE)
            doubt = self._doubt_that_it_is_missing(record, person)
            return _held(doubt) if doubt else TermEntry(Standing.MISSING, 0)
        score, most = final_score(grade), record.assignment.max_score
        percent = 100 * score / most if score is not None and most else None
        if policy.due and self.at <= policy.due:
            return TermEntry(Standing.NOT_DUE, percent)
        if score is None:
            what = "is held" if grade.holds else "has written answers to mark"
            return _held(f"{name} {what} (grader status {name})")
        self.untimed += bool(record.counted and escapes_the_due_date(record, record.counted))
        return TermEntry(Standing.GRADED, percent)

    def _one_of(self, entries: dict[str, TermEntry]) -> TermEntry:
        """Give the entry of a student whose work may have come under several ids."""
        counting = {e for e in entries.values() if e.standing is not Standing.EXCUSED}
        if len(counting) <= 1:
            return next(iter(counting or entries.values()))
        name = self.place.name
        return _held(
            f"{name} has different grades under several of the student's ids (for the id that "
            f"should not count: {adjust_command(name, '--excuse')})"
        )

    def _doubt_that_it_is_missing(self, record: Record, person: Person) -> str:
        """Say why a student with no work may have handed in after all, or give ""."""
        name = self.place.name
        if record.last(Timing):
            doubt = f"a sheet says that there is work to collect for {name} (grade a new download"
        elif self._has_work_of_unknown_owners or _lasts_one_assignment(person):
            doubt = (
                f"some work cannot be tied to a student, and may be their {name} "
                "(import Moodle's worksheet or the groups"
            )
        elif _letters(person.name) in self._names_of_unlisted_work:
            doubt = f"{name} came in their name under another id (import a roster with both ids"
        else:
            return ""
        return f"{doubt}, or if there is none: {adjust_command(name, '--score 0')})"

    @cached_property
    def _has_work_of_unknown_owners(self) -> bool:
        """Whether there is a group with members unknown, or work under a passing number."""
        class_records, seating = self.class_records, self.class_records.seating
        for student, person in class_records.people.items():
            group, origin = seating.groups[student], class_records.origins.get(student)
            is_lone_member = origin and origin.group and not group.name
            is_numbered = (
                origin and not seating.listed.get(student) and _lasts_one_assignment(person)
            )
            is_unknown = not group.has_members or is_lone_member or is_numbered
            if is_unknown and not class_records.record(student).is_excused:
                return True
        return False

    @cached_property
    def _names_of_unlisted_work(self) -> set[str]:
        listed, origins = self.class_records.seating.listed, self.class_records.origins
        return {_letters(origins[id_].name) for id_, who in listed.items() if not who} - {""}


def _held(why: str) -> TermEntry:
    return TermEntry(Standing.HELD, None, why)


def _lasts_one_assignment(person: Person) -> bool:
    """Say whether a person is known only by an id that their next assignment will not have."""
    return not person.email and (person.id.startswith("participant-") or is_anonymous(person.id))


def _letters(name: str) -> str:
    """Give what `Jane Doe`, `Doe, Jane` and Canvas's `doejane` have in common."""
    return "".join(sorted("".join(words(name))))


def _not_on_the_roster(roster: list[Person], people: dict[str, Person]) -> list[str]:
    listed = {folded(person.id) for person in roster}
    others = [person.id for term_id, person in people.items() if term_id not in listed]
    if not (roster and others):
        return []
    if rest := others[_MOST_NAMED:]:
        others = [*others[:_MOST_NAMED], f"{len(rest)} more"]
    return [f"Work has come from ids that are not on the roster: {joined(others)}."]

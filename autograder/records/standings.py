"""Where everyone stands on an assignment. Reading changes nothing and takes no lock."""

import difflib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from autograder.course import Course
from autograder.errors import GraderError
from autograder.records.case import Case
from autograder.records.disk import Disk
from autograder.records.formats import Extension
from autograder.records.roster import stored_roster
from autograder.records.store import Store
from autograder.standing import Mark, Person, Standing
from autograder.submission import HandIn, Origin
from autograder.work import Work


def standings(course: Course, name: str) -> list[Standing]:
    """Everyone who handed in or is on the roster, by id."""
    return list(Register(course, name).standings())


def standing(course: Course, name: str, student: str) -> Standing:
    register = Register(course, name)
    return register.case(register.find(student)).standing


class Register:
    """The class, for one assignment. Students are read one at a time, so memory stays small."""

    def __init__(self, course: Course, name: str, disk: Disk | None = None) -> None:
        self.course = course
        self.assignment = course.assignment(name)
        self.policy = course.policy(name)
        self.store = Store(disk or Disk(course), name)
        self.roster = stored_roster(self.store.disk)

    @cached_property
    def marks(self) -> dict[str, dict[str, Mark]]:
        return {}  # MARKS

    @cached_property
    def people(self) -> dict[str, Person]:
        """By id, in order. Work stays under the id it came with, whatever the roster becomes."""
        people = {}
        absent = {person.id: person for person in self.roster}
        for student in self.store.students():
            origin = self.store.receipts(student)[-1].origin
            if listed := self.listed(origin):
                absent.pop(listed.id, None)
                ids = dict.fromkeys([listed.id, *listed.other_ids])
                others = tuple(other for other in ids if other != student)
                name = listed.name or origin.name
                people[student] = replace(listed, id=student, name=name, other_ids=others)
            else:
                people[student] = Person(student, origin.name)
        return dict(sorted((absent | people).items()))

    def listed(self, origin: Origin) -> Person | None:
        return None  # LISTED

    def find(self, text: str) -> str:
        """The id of the one student with this id, further id, email or full name."""
        if text in self.people:
            return text
        known: dict[str, list[str]] = {}
        for person in self.people.values():
            for label in {person.id, person.name, person.email, *person.other_ids} - {""}:
                known.setdefault(label.casefold(), []).append(person.id)
        found = sorted(set(known.get(text.strip().casefold(), [])))
        if len(found) > 1:
            raise GraderError(f"`{text}` could be {' or '.join(found)}. Use one of those ids.")
        if not found:
            near = difflib.get_close_matches(text.casefold(), known, n=1)
            raise UnknownStudent(
                f"`{text}` is not on the roster and has not handed in {self.assignment.name}. "
                + (f"Did you mean `{near[0]}`?" if near else "`grader roster FILE` adds people.")
            )
        return found[0]

    def case(self, student: str) -> Case:
        person, store = self.people[student], self.store
        grading = store.grading(student)
        keys = {number: outcome.attempt for number, outcome in grading.outcomes.items()}
        attempts = {n: found for n, key in keys.items() if (found := store.attempt(student, key))}
        # An extension granted before the work came may be under another of the student's ids.
        earlier = [
            decision
            for other in self._logged.intersection([*person.other_ids, person.email])
            if other not in self.people
            for decision in store.decisions(other)
            if isinstance(decision, Extension)
        ]
        decisions = sorted([*earlier, *store.decisions(student)], key=lambda entry: entry.at)
        return Case(
            self.assignment,
            self.policy,
            person,
            store.receipts(student),
            grading,
            attempts,
            decisions,
            self.marks.get(student, {}),
        )

    def cases(self) -> Iterator[Case]:
        return map(self.case, self.people)

    def standings(self) -> Iterator[Standing]:
        return (case.standing for case in self.cases())

    def work(self, student: str) -> Work | None:
        """The source that the student's score is for."""
        attempt = self.case(student).attempt
        return attempt.work if attempt else None

    def hand_in(self, student: str) -> HandIn | None:
        """The hand-in that counts, with its files as they arrived."""
        receipt = self.case(student).counted
        return self.store.hand_in(receipt) if receipt else None

    @cached_property
    def _logged(self) -> set[str]:
        return self.store.folders()


class UnknownStudent(GraderError):
    pass

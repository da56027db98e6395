"""Where everyone stands on an assignment. Reading changes nothing and takes no lock."""

import difflib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from autograder.course import Course
from autograder.errors import GraderError
from autograder.intake.matching import Directory
from autograder.records.case import Case
from autograder.records.disk import Disk
from autograder.records.formats import Extension, Grading, Marking
from autograder.records.gradebook import read_marks
from autograder.records.roster import stored_roster
from autograder.records.store import Store, now
from autograder.standing import Mark, Person, Standing
from autograder.submission import HandIn, Origin
from autograder.work import Work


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
        return read_marks(self.course, self.assignment)

    @cached_property
    def handed_in(self) -> dict[str, Person | None]:
        """Each id that work came under, and who that is on the roster."""
        directory = Directory(self.roster)
        return {student: directory.find(origin) for student, origin in self._origins.items()}

    @cached_property
    def people(self) -> dict[str, Person]:
        """By id, in order. Work stays under the id it came with, whatever the roster becomes."""
        present = {listed.id for listed in self.handed_in.values() if listed}
        people = {person.id: person for person in self.roster if person.id not in present}
        for student, listed in self.handed_in.items():
            listed = listed or Person(student)
            others = tuple(other for other in (listed.id, *listed.other_ids) if other != student)
            name = listed.name or self._origins[student].name
            people[student] = Person(student, name, listed.email, others)
        return dict(sorted(people.items()))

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
        person, store = self.people.get(student) or Person(student), self.store
        grading = store.grading(student)
        keys = {number: outcome.attempt for number, outcome in grading.outcomes.items()}
        attempts = {n: found for n, key in keys.items() if (found := store.attempt(student, key))}
        earlier = [entry for other in self._aliases(person) for entry in self._extensions(other)]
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

    def settle(self, case: Case) -> Case:
        """Store the case's outcomes. Call it while holding the lock."""
        student, marked = case.person.id, case.grading.counted
        decisions = case.decisions
        if marked != case.work_digest:
            # formgrader does not say which work a mark is for, so note it before that changes.
            noted = [
                Marking.of(item, marked, mark, "formgrader", now(), "noted when the work changed")
                for item, mark in case.marks.items()
                if case.marking(item) is None
            ]
            if noted:
                self.store.decide(student, *noted)
                decisions = [*decisions, *noted]
        grading = Grading(case.grading.outcomes, case.work_digest)
        if grading != self.store.grading(student):
            self.store.set_grading(student, grading)
        return replace(case, grading=grading, decisions=decisions)

    def stray_extensions(self) -> list[str]:
        """Ids that were given an extension and match nobody: a slip, or work yet to come."""
        claimed = {other for person in self.people.values() for other in self._aliases(person)}
        logs = {other: self._extensions(other) for other in sorted(self._outsiders - claimed)}
        return [other for other, log in logs.items() if log and log[-1].granted]

    def _aliases(self, person: Person) -> list[str]:
        """An extension granted before the work came may be under another of the student's ids."""
        return sorted(self._outsiders.intersection([*person.other_ids, person.email]))

    def _extensions(self, student: str) -> list[Extension]:
        return [entry for entry in self.store.decisions(student) if isinstance(entry, Extension)]

    @cached_property
    def _outsiders(self) -> set[str]:
        return self.store.folders() - set(self.people)

    @cached_property
    def _origins(self) -> dict[str, Origin]:
        receipts = ((student, self.store.receipts(student)) for student in self.store.folders())
        return {student: found[-1].origin for student, found in receipts if found}


class UnknownStudent(GraderError):
    pass

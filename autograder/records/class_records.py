"""The records of a whole class for one assignment. Reading never waits for a writer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from autograder.course.directory import Course
from autograder.course.suite_files import starter_files
from autograder.model.grade import Grade, Person, SlipBalance
from autograder.model.submission import Origin
from autograder.model.work import Work
from autograder.records.basis import scoring_digest
from autograder.records.disk import Busy, Disk
from autograder.records.finding import StudentFinder
from autograder.records.formats import (
    AnyDecision,
    Excusal,
    Extension,
    MarkDecision,
    Member,
    Total,
    of_kind,
)
from autograder.records.groups import Group, Seating
from autograder.records.lateness import lateness_of
from autograder.records.record import Record
from autograder.records.rosters import dropped_people
from autograder.records.rubrics import Rubrics
from autograder.records.slip_days import SlipLedger
from autograder.records.store import Store, stored_roster


class Formgrader(Protocol):
    """The marks that were typed in formgrader, and are not yet in the log."""

    def read_edits(self, class_records: "ClassRecords") -> dict[str, list[MarkDecision]]:
        """Give the entries that they would add to each student's log."""

    def take_in_edits(self, class_records: "ClassRecords") -> None:
        """Log them. Call it while holding the assignment's lock."""


class NoEdits:
    """Stands for formgrader where its edits are left to another reader, so no lock is taken."""

    def read_edits(self, class_records: "ClassRecords") -> dict[str, list[MarkDecision]]:
        """Give no entries."""
        return {}

    def take_in_edits(self, class_records: "ClassRecords") -> None:
        """Log nothing."""


class ClassRecords:
    """The class, for one assignment. Students are read one at a time, so memory stays small."""

    def __init__(
        self,
        course: Course,
        name: str,
        disk: Disk,
        formgrader: Formgrader,
        ledger: SlipLedger | None = None,
    ) -> None:
        """Several assignments may share a `ledger`, so that each is read only once."""
        self._formgrader = formgrader
        self.course = course
        self.assignment = course.assignment(name)
        self.policy = course.policy(name)
        self.store = Store(disk, name)
        self.rubrics = Rubrics(self.store, self.assignment, course.files(name).manifest)
        self.roster = stored_roster(self.store.disk)
        self.ledger = ledger or SlipLedger(course, disk, self._only_to_read)

    def beside(self, name: str) -> "ClassRecords":
        """Open the class's records for another assignment, with the same ledger of slip days."""
        return ClassRecords(self.course, name, self.store.disk, self._formgrader, self.ledger)

    @cached_property
    def origins(self) -> dict[str, Origin]:
        """The origin of the newest submission under each id that work came under."""
        return {folder: last.origin for folder, last in self.store.newest_submissions().items()}

    @cached_property
    def seating(self) -> Seating:
        """The people and their groups."""
        members, uses_groups = self.store.members(), self.policy.rules.groups
        return Seating(
            self.roster,
            self.origins,
            members,
            uses_roster_groups=uses_groups,
            dropped=self._left_the_roster,
            without_work=[] if self.roster else self._ruled_on_without_work(),
        )

    @property
    def people(self) -> dict[str, Person]:
        """Everyone in the class, by id and in order of id. Dropped students are left out."""
        return self.seating.people

    @property
    def dropped(self) -> set[str]:
        """The ids of those who have left the roster. Their records can still be read."""
        return self.seating.dropped

    @cached_property
    def ids_by_term_id(self) -> dict[str, list[str]]:
        """The ids that each student has here, by the one that they have all term."""
        found: dict[str, list[str]] = {}
        for student in self.seating.everyone:
            found.setdefault(self.seating.term_id(student), []).append(student)
        return found

    @property
    def groups(self) -> list[Group]:
        """The groups, in which someone who works alone is a group of one."""
        groups = self.seating.groups
        return [groups[id_] for id_ in self.people if groups[id_].members[0].id == id_]

    def find(self, text: str) -> str:
        """Give the id of the one student with this id, further id, email or full name."""
        return self._finder.find(text)

    def find_all(self, text: str) -> list[str]:
        """Give the id of one student, or those of a group's members."""
        return self._finder.members_of(text) or [self.find(text)]

    def record(self, student: str) -> Record:
        """Read all that is stored for one student, and for their group."""
        record = self._unjudged_record(student)
        gradings = {folder: self.store.grading(folder) for folder in record.group.folders}
        judgements = {
            result.judgement_key: stored
            for folder, grading in gradings.items()
            for result in grading.results.values()
            if (stored := self.store.judgement(folder, result.judgement_key))
        }
        return replace(record, scoring=self._scoring, gradings=gradings, judgements=judgements)

    def has_late_work(self, student: str) -> bool:
        """Say whether any of a student's submissions is late, without reading its results."""
        record = self._unjudged_record(student)
        return any(lateness_of(record, submission) for submission in record.submissions)

    def _unjudged_record(self, student: str) -> Record:
        """Read the submissions and decisions alone. `record` adds what came of grading them."""
        person, store = self.seating.everyone.get(student) or Person(student), self.store
        group = self.seating.groups.get(student) or Group("", (person,), ())
        edits = self._edits_not_in_the_log  # first, as asking may put them there
        submissions = [each for folder in group.folders for each in store.submissions(folder)]
        if len(group.folders) > 1:
            submissions.sort(key=lambda submission: submission.collected_at)
        return Record(
            self.assignment,
            self.policy,
            scoring="",
            store=store,
            person=person,
            group=group,
            submissions=submissions,
            gradings={},
            judgements={},
            logs={m.id: [*self.log(m.id), *edits.get(m.id, [])] for m in group.everyone},
            slip_days_of=self._slip_days_before,
            rubrics=self.rubrics,
            starter=lambda: self._starter,
        )

    @cached_property
    def _starter(self) -> dict[str, str]:
        return starter_files(self.course, self.assignment)

    def records(self) -> Iterator[Record]:
        """Read each student's record in turn."""
        return map(self.record, self.people)

    def grades(self) -> Iterator[Grade]:
        """Give each student's grade in turn."""
        return (record.grade for record in self.records())

    def work(self, student: str) -> Work | None:
        """Give the source that the student's score is for."""
        stored = self.record(student).attempt
        return stored.work if stored else None

    def log(self, student: str) -> list[AnyDecision]:
        """Read the decisions about a student, with those from before they had this id."""
        own = self.store.decisions(student)
        person = self.seating.everyone.get(student)
        aliases = self._aliases(person) if person else []
        earlier = [entry for other in aliases for entry in self.store.decisions(other)]
        return sorted([*earlier, *own], key=lambda entry: entry.at) if earlier else own

    def take_in_formgrader(self) -> None:
        """Log what was typed in formgrader. Call it while holding the assignment's lock."""
        if self._formgrader.read_edits(self):
            self._formgrader.take_in_edits(self)

    def keep_groups(self) -> None:
        """Store the roster's groups with the assignment, so that a later roster moves no grade."""
        if not any(group.name and group.has_members and group.folders for group in self.groups):
            return
        kept = {member.person.id for member in self.store.members() if member.source == "roster"}
        listed = (*self.roster, *self._left_the_roster)
        new = [person for person in listed if person.group and person.id not in kept]
        if self.seating.works_in_groups:
            self.store.add_members([Member(person, "roster") for person in new])

    def stray_extensions(self) -> list[str]:
        """Ids that were given an extension and match nobody: a slip, or work yet to come."""
        everyone = self.seating.everyone.values()
        claimed = {other for person in everyone for other in self._aliases(person)}
        strays = sorted(self._outsiders - claimed)
        logs = {other: of_kind(self.store.decisions(other), Extension) for other in strays}
        return [other for other, log in logs.items() if log and log[-1].granted]

    def _only_to_read(self, name: str) -> "ClassRecords":
        return ClassRecords(self.course, name, self.store.disk, NoEdits(), self.ledger)

    def _slip_days_before(self, student: str) -> SlipBalance | None:
        return self.ledger.before(self.assignment.name, self.seating.term_id(student))

    def _ruled_on_without_work(self) -> list[str]:
        """List those who are excused or have a total, and whom no download or roster names."""
        logs = {id_: self.store.decisions(id_) for id_ in self.store.folders() - set(self.origins)}
        return [i for i, log in logs.items() if any(isinstance(d, Excusal | Total) for d in log)]

    @cached_property
    def _left_the_roster(self) -> list[Person]:
        return dropped_people(self.store.disk, self.roster)

    def _aliases(self, person: Person) -> list[str]:
        return sorted(self._outsiders.intersection([*person.other_ids, person.email]))

    @cached_property
    def _finder(self) -> StudentFinder:
        names = [] if self.roster else self.course.assignment_names()
        elsewhere = [Store(self.store.disk, name) for name in names]
        return StudentFinder(self.assignment.name, self.seating.everyone, self.groups, elsewhere)

    @cached_property
    def _outsiders(self) -> set[str]:
        return self.store.folders() - set(self.seating.everyone)

    @cached_property
    def _scoring(self) -> str:
        return scoring_digest(self.course, self.assignment)

    @cached_property
    def _edits_not_in_the_log(self) -> dict[str, list[MarkDecision]]:
        """Marks from formgrader are logged as soon as they are seen. Until then they count too."""
        edits, disk = self._formgrader.read_edits(self), self.store.disk
        if edits and not disk.is_overlay:
            with suppress(Busy, OSError), disk.writing(self.assignment.name, wait=False):
                self._formgrader.take_in_edits(self)
                return {}
        return edits

"""One assignment's records: submissions, judgements and decisions, a folder per student."""

from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import cached_property

from msgspec.structs import replace

from autograder.base.digests import digest
from autograder.base.names import distinct_ids, folded
from autograder.model.grade import Person
from autograder.model.submission import Submission, SubmittedFile
from autograder.records.disk import Disk, file_stamp
from autograder.records.formats import (
    AnyDecision,
    Grading,
    JudgementBasis,
    Member,
    RecordChange,
    Repeat,
    RubricRevision,
    StoredFile,
    StoredJudgement,
    StoredSubmission,
)
from autograder.records.journal import JournalFile


def now() -> datetime:
    """Give the time, in UTC."""
    return datetime.now(UTC)


def judgement_key(work: str, basis: JudgementBasis) -> str:
    """Give the key under which a judgement of this work, on this basis, is stored."""
    return digest([work, basis])[:32]


class Store:
    """Reads and writes one assignment's files under `records/`."""

    def __init__(self, disk: Disk, name: str) -> None:
        self.disk = disk
        self._name, self._folder = name, f"assignments/{name}"

    def on(self, disk: Disk) -> "Store":
        """Open the same assignment's files through another disk, such as an overlay."""
        return Store(disk, self._name)

    def folders(self) -> set[str]:
        """Give the ids that anything is stored under."""
        return self.disk.names(self._folder)

    def submissions(self, student: str) -> list[StoredSubmission]:
        """List a student's submissions, as they arrived."""
        return self.disk.load(self.path(student, "hand-ins"), list[StoredSubmission], [])

    def newest_submissions(self) -> dict[str, StoredSubmission]:
        """Give the submission that arrived last in each folder that has one."""
        listed = ((student, self.submissions(student)) for student in self.folders())
        return {student: submissions[-1] for student, submissions in listed if submissions}

    def folder_for(self, student: str) -> str:
        """Find the id that this student is stored under: `ada`'s, for a later `Ada`."""
        # If one download had both spellings they are two people, and this one's id was marked.
        marked = distinct_ids([student, folded(student)])[student]
        if marked != student and folded(marked) in self._spellings:
            return marked
        known = self._spellings.setdefault(folded(student), [student])
        return student if student in known else known[0]

    def keep(self, submission: Submission, at: datetime) -> StoredSubmission:
        """Store a submission's files, and describe it with no number yet."""
        files = tuple(map(self._keep, sorted(submission.files, key=lambda file: file.path)))
        return StoredSubmission(0, submission.origin, files, submission.held, at)

    def add_submissions(self, student: str, submissions: list[StoredSubmission]) -> None:
        """Number these submissions and put them on record."""
        before = self.submissions(student)
        last = max((old.number for old in before + self.withdrawn(student)), default=0)
        numbered = [replace(new, number=n) for n, new in enumerate(submissions, last + 1)]
        self.disk.save(self.path(student, "hand-ins"), before + numbered, durable=True)
        self.announce(RecordChange(student, is_arrival=True))

    def repeat(self, student: str) -> Repeat | None:
        """Give the earlier submission that the student's last download held, if it held one."""
        return self.disk.recall(self.path(student, "repeat"), Repeat)

    def set_repeat(self, student: str, repeat: Repeat | None) -> None:
        """Note which earlier submission came again, or that none did."""
        if repeat != self.repeat(student):
            self.disk.save(self.path(student, "repeat"), repeat, durable=False)

    def unfinished_collection(self) -> datetime | None:
        """Give the time of a collection that was cut short."""
        return self.disk.recall(f"{self._folder}/collecting.json", datetime)

    def set_unfinished_collection(self, at: datetime | None) -> None:
        """Note that a collection is under way, or with None that it is over."""
        if at:
            self.disk.save(f"{self._folder}/collecting.json", at, durable=True)
        else:
            self.disk.remove(f"{self._folder}/collecting.json")

    def members(self) -> list[Member]:
        """List who was put in which group for this assignment."""
        return self.disk.load(f"{self._folder}/groups.json", list[Member], [])

    def add_members(self, members: list[Member]) -> None:
        """Put students in groups, in place of what the same kind of source said of them."""
        before = self.members()
        new = {(member.person.id, member.source) for member in members}
        after = [old for old in before if (old.person.id, old.source) not in new] + members
        if after != before:
            self.disk.save(f"{self._folder}/groups.json", after, durable=True)

    def withdraw(self, student: str, collected_at: datetime) -> None:
        """Set aside what one collection brought. The files stay."""
        before = self.submissions(student)
        kept = [each for each in before if each.collected_at != collected_at]
        withdrawn = self.withdrawn(student) + [each for each in before if each not in kept]
        self.disk.save(self.path(student, "withdrawn"), withdrawn, durable=True)
        self.disk.save(self.path(student, "hand-ins"), kept, durable=True)
        self.announce(RecordChange(student, is_arrival=True))

    def submission(self, stored: StoredSubmission) -> Submission:
        """Read a submission as it arrived, with the bytes of its files."""
        return Submission(stored.origin, tuple(map(self._fetch, stored.files)), stored.held)

    def judgement(self, student: str, key: str) -> StoredJudgement | None:
        """Read the judgement stored under this key, if it is there and whole."""
        path = self.path(student, f"attempts/{key}")
        return self.disk.recall(path, StoredJudgement) if key else None

    def add_judgement(self, student: str, key: str, stored: StoredJudgement) -> None:
        """Store a judgement under its key."""
        self.disk.save(self.path(student, f"attempts/{key}"), stored, durable=False)
        self.announce(RecordChange(student))

    def grading(self, student: str) -> Grading:
        """Read the results of a student's submissions."""
        return self.disk.recall(self.path(student, "grading"), Grading) or Grading()

    def set_grading(self, student: str, grading: Grading) -> None:
        """Replace the results of a student's submissions."""
        self.disk.save(self.path(student, "grading"), grading, durable=False)
        self.announce(RecordChange(student))

    def decisions(self, student: str) -> list[AnyDecision]:
        """Read a student's log, oldest first."""
        return self.disk.load(self.path(student, "decisions"), list[AnyDecision], [])

    def decide(self, student: str, *decisions: AnyDecision) -> None:
        """Add decisions to a student's log."""
        with self.deciding():
            log = [*self.decisions(student), *decisions]
            self.disk.save(self.path(student, "decisions"), log, durable=True)
            self.announce(RecordChange(student))

    def deciding(self) -> AbstractContextManager[None]:
        """Hold the lock on the logs, from reading one until what follows from it is written.

        It is not the assignment's lock, so staff can mark while `grade` runs. Take that one first.
        """
        return self.disk.taking_turns(f"{self._name}.decisions")

    def rubric_revisions(self) -> list[RubricRevision]:
        """Read the changes that markers have made to the rubrics, oldest first."""
        return self.disk.load(self.class_path("rubrics.json"), list[RubricRevision], [])

    def revise_rubric(self, revision: RubricRevision) -> None:
        """Log a change to a rubric."""
        with self.deciding():
            log = [*self.rubric_revisions(), revision]
            self.disk.save(self.class_path("rubrics.json"), log, durable=True)

    def rubrics_stamp(self) -> object:
        """Give a value that changes whenever a marker changes a rubric."""
        return file_stamp(self.disk.root / self.class_path("rubrics.json"))

    def changes(self) -> JournalFile[RecordChange]:
        """Open the notes of whose records have changed."""
        return JournalFile(self.disk, self.class_path("changes.jsonl"), RecordChange)

    def announce(self, *changes: RecordChange) -> None:
        """Tell running marking pages of changes. The first such page starts the file."""
        journal = self.changes()
        if changes and journal.exists:
            journal.add(*changes)

    def class_path(self, name: str) -> str:
        """Give the path of a file that is about the whole class, from `records/`."""
        return f"{self._folder}/{name}"

    def withdrawn(self, student: str) -> list[StoredSubmission]:
        """List the submissions that `collect --undo` set aside."""
        return self.disk.load(self.path(student, "withdrawn"), list[StoredSubmission], [])

    def path(self, student: str, name: str) -> str:
        """Give the path of one of a student's files, from `records/`."""
        return f"{self._folder}/{student}/{name}.json"

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for student in sorted(self.folders()):
            found.setdefault(folded(student), []).append(student)
        return found

    def _keep(self, file: SubmittedFile) -> StoredFile:
        if file.data is None:
            return StoredFile(file.path, None, file.unread)
        sha256 = digest(file.data)
        if not self.disk.has(file_path(sha256)):
            self.disk.write(file_path(sha256), file.data, durable=True)
        return StoredFile(file.path, sha256, file.unread)

    def _fetch(self, file: StoredFile) -> SubmittedFile:
        if file.sha256 is None:
            return SubmittedFile(file.path, None, file.unread)
        data = self.disk.read(file_path(file.sha256))
        if data is None or digest(data) != file.sha256:
            raise self.disk.damaged(file_path(file.sha256), f"it should hold {file.path}")
        return SubmittedFile(file.path, data, file.unread)


def file_path(sha256: str) -> str:
    """Give the path, from `records/`, of the submitted file with this digest."""
    return f"files/{sha256[:2]}/{sha256}"


def stored_roster(disk: Disk) -> list[Person]:
    """Read the class list."""
    return disk.load("roster.json", list[Person], [])

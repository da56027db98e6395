"""What the files under `records/` hold. A change that old files cannot meet needs a new FORMAT."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, TypeVar

from msgspec import Struct, field, structs

from autograder.model.grade import Mark, Person
from autograder.model.judgement import Judgement
from autograder.model.rubric import Rubric
from autograder.model.submission import Origin
from autograder.model.work import Work

FORMAT = 2


class StoredFile(Struct, frozen=True):
    """One file of a submission. Its bytes are stored apart, under their digest."""

    path: str
    sha256: str | None  # None where it was not read
    unread: str = ""


class StoredSubmission(Struct, frozen=True):
    """One submission. A student's are numbered from 1 as they arrive, and never change."""

    number: int
    origin: Origin
    files: tuple[StoredFile, ...]
    held: str
    collected_at: datetime  # the same for all that one command collected


class Repeat(Struct, frozen=True):
    """A note that earlier files came again, with nothing to prove that they are the newer."""

    submission: int = field(name="hand_in")
    newest: int  # the number of the newest submission at the time


class Member(Struct, frozen=True):
    """A student's place in a group for one assignment. `person.group` names the group.

    An entry from "participants" names no group. It ties Moodle's number to an email address.
    """

    person: Person
    source: Literal["sheet", "worksheet", "roster", "participants"]


class Reported(Struct, frozen=True):
    """What one row of a sheet says of when a student handed in."""

    person: Person
    submitted_at: datetime | None
    draft: bool
    extended_until: datetime | None = None


class JudgementBasis(Struct, frozen=True):
    """All that a judgement depends on, apart from the work."""

    suite: str
    settings: str
    confined: bool
    scoring: str = ""  # the part of it that the course sets and that can move a score


class StoredJudgement(Struct, frozen=True):
    """One piece of work, judged on one basis. Only `grade --force` writes it again."""

    basis: JudgementBasis
    work: Work
    judgement: Judgement
    judged_at: datetime


class SubmissionResult(Struct, frozen=True):
    """What came of a submission when it was last graded: a judgement, a hold or a fault."""

    basis: JudgementBasis
    work: str  # the digest of the work, or of the files where no work was found
    judgement_key: str = field(default="", name="attempt")
    held: str = ""
    fault: str = ""
    repairs: list[str] = []
    ignored: list[str] = []
    is_stub: bool = False


class Grading(Struct, frozen=True):
    """The results of one student's submissions, by number."""

    results: dict[int, SubmissionResult] = field(default_factory=dict, name="outcomes")


class Version(Struct, frozen=True):
    """Names one version of a student's work. The default stands for nothing handed in."""

    files: str = ""  # the digest of the files' contents
    folder: str = ""  # whose folder holds it
    judgement_key: str = field(default="", name="attempt")  # empty if it was not judged


class Occasion(Struct, frozen=True):
    """What a mark was given for: the work, the points at stake and the automatic score."""

    version: Version = Version()
    out_of: float | None = None
    automatic: float | None = None


class Decision(Struct, frozen=True, kw_only=True, tag_field="kind"):
    """An entry in a student's log. Each kind's tag is stored, and so must never change."""

    by: str
    at: datetime
    reason: str


class Extension(Decision, frozen=True, tag="extension"):
    """More time for a student. With neither `days` nor `until`, it withdraws an earlier one.

    An extension in `days` follows the due date if that moves. One given by `until` does not.
    """

    days: int = 0
    until: datetime | None = None

    @property
    def granted(self) -> bool:
        """Whether it gives any time."""
        return bool(self.days or self.until)


class MarkDecision(Decision, frozen=True, tag="marking"):
    """A mark for an exercise or question. It replaces the one before it."""

    item: str
    score: float | None = None
    extra_credit: float = 0
    comment: str = ""
    occasion: Occasion = Occasion()
    contested: bool = False  # typed into a gradebook that did not yet show the mark before it
    ticked: tuple[str, ...] = ()  # ids of rubric items, which give the score if `score` is None
    batch: str = ""  # the key of the like answers that the marking page gave this mark to
    apart: bool = False  # a marker took this answer out of its batch

    @property
    def is_blank(self) -> bool:
        """Whether it leaves the item as if nobody had ever marked it."""
        return self.mark == Mark() and not (self.ticked or self.batch or self.apart)

    @property
    def mark(self) -> Mark:
        """The mark as it was entered."""
        return Mark(self.score, self.extra_credit, self.comment)


class LineKey(Struct, frozen=True):
    """One line of some text that a student wrote."""

    source: str  # the start of the text's digest
    line: int


class LineDecision(Decision, frozen=True, tag="line"):
    """A comment on a line of code. It replaces the one on that line, and "" withdraws it."""

    item: str
    spot: LineKey
    comment: str
    label: str = ""  # "hw1.py, line 12"
    code: str = ""
    files: str = ""  # the digest of the submission's contents


class Total(Decision, frozen=True, tag="total"):
    """A score for the work as a whole. None withdraws it."""

    score: float | None
    occasion: Occasion = Occasion()


class CommentDecision(Decision, frozen=True, tag="remark"):
    """A comment on the work as a whole."""

    comment: str


class DaysLate(Decision, frozen=True, tag="dayslate"):
    """How many days after the class's due date a submission came."""

    submission: int = field(name="hand_in")
    days: int | None  # None goes back to what the platform says
    folder: str = ""


class Timing(Decision, frozen=True, tag="timing"):
    """When a sheet says that the work was handed in, and whether it is only a draft."""

    submitted_at: datetime | None
    draft: bool
    folder: str  # empty before any work was collected
    newest: int  # the number of the newest submission there at the time

    def says_the_same_as(self, other: "Timing") -> bool:
        """Say whether the two differ only in who entered them, when and why."""
        return self == structs.replace(other, by=self.by, at=self.at, reason=self.reason)


class Selection(Decision, frozen=True, tag="selection"):
    """A choice of the submission that counts, until another arrives."""

    submission: int | None = field(name="hand_in")
    newest: int  # the number of the newest submission at the time; in a group, the members' sum
    folder: str = ""


class Confirmation(Decision, frozen=True, tag="confirmation"):
    """A ruling that these files count, though they were held for these reasons."""

    files: str
    reasons: list[str]


class Excusal(Decision, frozen=True, tag="excusal"):
    """A ruling that the assignment does not count for a student, or that it counts again."""

    excused: bool


class Deduction(Decision, frozen=True, tag="deduction"):
    """Points taken off the work as a whole. It replaces the one before it, and 0 withdraws it."""

    points: float
    comment: str = ""


AnyDecision = (
    Extension
    | MarkDecision
    | LineDecision
    | Total
    | CommentDecision
    | DaysLate
    | Timing
    | Selection
    | Confirmation
    | Excusal
    | Deduction
)


class RubricRevision(Decision, frozen=True, tag="rubric"):
    """A marker's change to a rubric. It is logged for the assignment, and for no one student."""

    item: str
    before: Rubric
    after: Rubric
    manifest: Rubric  # as it was then, so that a later edit of the manifest can be told


class RecordChange(Struct, frozen=True, array_like=True):
    """A note to running marking pages that something under this id has changed."""

    folder: str
    is_arrival: bool = False  # of work, which may change who is in the class or in a group


D = TypeVar("D", bound=Decision)


def of_kind(log: Iterable[Decision], kind: type[D]) -> list[D]:
    """List the decisions of one kind in a log, in the log's order."""
    return [entry for entry in log if isinstance(entry, kind)]

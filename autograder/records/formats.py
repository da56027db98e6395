"""What the files under `records/` hold. A change that old files cannot meet needs a new FORMAT."""

import hashlib
from datetime import datetime

import msgspec
from msgspec import Struct

from autograder.results import Judgement
from autograder.standing import Mark
from autograder.submission import Origin
from autograder.work import Work

FORMAT = 1


def digest(value: object) -> str:
    """The SHA-256 of bytes, or of any other value's JSON."""
    data = value if isinstance(value, bytes) else msgspec.json.encode(value)
    return hashlib.sha256(data).hexdigest()


class StoredFile(Struct, frozen=True):
    path: str
    sha256: str | None  # None where it was not read
    unread: str = ""


class Receipt(Struct, frozen=True):
    """One hand-in. They are numbered from 1 as they arrive, and never change."""

    number: int
    origin: Origin
    files: tuple[StoredFile, ...]
    held: str
    collected_at: datetime  # the same for all that one command collected


class Basis(Struct, frozen=True):
    """All that a judgement depends on, apart from the work."""

    suite: str
    settings: str
    confined: bool


class Attempt(Struct, frozen=True):
    """One piece of work, judged on one basis. It never changes."""

    basis: Basis
    work: Work
    judgement: Judgement
    judged_at: datetime


class Outcome(Struct, frozen=True):
    """What came of a hand-in when it was last graded: an attempt, a hold or a fault."""

    basis: Basis
    work: str  # the digest of the work, or of the files where no work was found
    attempt: str = ""
    held: str = ""
    fault: str = ""
    repairs: list[str] = []
    ignored: list[str] = []


class Grading(Struct, frozen=True):
    """One student's outcomes, by hand-in number."""

    outcomes: dict[int, Outcome] = {}
    counted: str = ""  # the digest of the work that counted then, which staff go on to mark


class Decision(Struct, frozen=True, kw_only=True, tag_field="kind", tag=str.lower):
    """An entry in a student's log."""

    by: str
    at: datetime
    reason: str


class Extension(Decision, frozen=True):
    """`days` follow the due date if it moves; `until` does not. With neither, there is none."""

    days: int = 0
    until: datetime | None = None

    @property
    def granted(self) -> bool:
        return bool(self.days or self.until)


class Marking(Decision, frozen=True):
    """A mark as it was entered, and on which work. Its value lives in the gradebook."""

    item: str
    work: str
    score: float | None
    extra_credit: float
    comment: str

    @classmethod
    def of(cls, item: str, work: str, mark: Mark, by: str, at: datetime, reason: str) -> "Marking":
        return cls(
            item, work, mark.score, mark.extra_credit, mark.comment, by=by, at=at, reason=reason
        )


class Remark(Decision, frozen=True):
    """A comment on the work as a whole."""

    comment: str


class DaysLate(Decision, frozen=True):
    hand_in: int
    days: int | None  # None goes back to what the platform says


class Selection(Decision, frozen=True):
    """Count this hand-in, until another arrives."""

    hand_in: int | None
    newest: int  # the number of the newest hand-in at the time


AnyDecision = Extension | Marking | Remark | DaysLate | Selection

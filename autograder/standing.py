"""Where one student stands on one assignment: the one value that every page and sheet shows."""

from dataclasses import dataclass, field
from enum import StrEnum

from autograder.assignment import Assignment
from autograder.results import ExerciseResult, Judgement
from autograder.submission import Origin


class Status(StrEnum):
    GRADED = "graded"
    MISSING = "missing"
    HELD = "held"


@dataclass(frozen=True)
class Person:
    id: str
    name: str = ""
    email: str = ""
    other_ids: tuple[str, ...] = ()  # the roster's further ids: login, SIS id, participant
    group: str = ""  # as a roster or a sheet has it

    @property
    def name_or_id(self) -> str:
        return self.name or self.id


@dataclass(frozen=True)
class Mark:
    """What staff entered for one exercise or question."""

    score: float | None = None  # replaces the automatic score
    extra_credit: float = 0
    comment: str = ""
    stale: bool = False  # the work has changed since it was entered


@dataclass(frozen=True)
class Lateness:
    days: int | None  # None where the platform flags the work late and gives no time
    share: float = 0  # of the score, taken off
    says: str = ""  # a sentence for the student


@dataclass(frozen=True)
class Standing:
    assignment: Assignment
    person: Person
    status: Status
    reason: str = ""  # why it is held, in words fit for the student
    origin: Origin | None = None  # of the hand-in that counts
    judgement: Judgement | None = None
    repairs: list[str] = field(default_factory=list)  # what intake renamed, unpacked or chose
    ignored: list[str] = field(default_factory=list)  # files left out, each with its reason
    marks: dict[str, Mark] = field(default_factory=dict)
    lateness: Lateness | None = None
    comment: str = ""  # from staff, on the work as a whole

    @property
    def results(self) -> dict[str, ExerciseResult]:
        """By exercise. There are none for work that was never judged."""
        return {r.name: r for r in self.judgement.exercises} if self.judgement else {}

    def points(self, item: str) -> float | None:
        """The score that counts for an exercise or question; None until there is one."""
        mark, result = self.marks.get(item, Mark()), self.results.get(item)
        score = result.score if result and mark.score is None else mark.score
        return None if score is None else score + mark.extra_credit

    @property
    def pending(self) -> list[str]:
        """Scored questions that nobody has marked yet."""
        questions = self.assignment.questions.values()
        return [q.name for q in questions if q.points and self.points(q.name) is None]

    @property
    def before_penalty(self) -> float:
        items = [*self.assignment.exercises, *self.assignment.questions]
        return sum(self.points(item) or 0.0 for item in items)

    @property
    def penalty(self) -> float:
        return round(self.before_penalty * self.lateness.share, 4) if self.lateness else 0.0

    @property
    def score(self) -> float | None:
        if self.status is not Status.GRADED:
            return None
        return round(self.before_penalty - self.penalty, 4)

"""The messages between a grader and its worker."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.cache import Cache
from autograder.course.directory import Course
from autograder.model.work import Work
from autograder.suites.baseline import Baseline

if TYPE_CHECKING:  # it imports numpy, which the grader itself can do without
    from autograder.judge.explain.diagnosis import KnownMistake


@dataclass(frozen=True)
class WorkerSetup:
    """Says which assignment a worker judges, and how its guests are confined."""

    root: str  # the course directory
    name: str  # the assignment
    seed: str
    barred_imports: tuple[str, ...]
    confined: bool
    unreadable: tuple[str, ...] = ()  # further folders to keep from students, such as a download
    # Without Landlock, root can still run guests as a user who cannot read the course.
    guest_user: int | None = None
    own_code: bool = False  # every job is the course's own code, and gives nobody a grade
    cache: Cache = field(default=Cache(None))  # for what the course's own code does

    @classmethod
    def of(cls, course: Course, name: str, *, confined: bool) -> "WorkerSetup":
        """Give the usual set-up for one of a course's assignments."""
        settings = course.settings
        barred = course.assignment(name).barred(settings.barred_imports)
        return cls(str(course.root), name, str(settings.seed), barred, confined)

    def with_cache(self) -> "WorkerSetup":
        """Give this set-up for a worker that shares what it learns with later ones."""
        return replace(self, cache=Cache.of(Path(self.root), self.name))


@dataclass(frozen=True)
class Job:
    """One piece of work for a worker to judge."""

    work: Work
    # `verify` varies these; grading leaves them alone.
    seed: str | None = None
    only: tuple[str, ...] = ()  # judge just these exercises
    hidden_only: bool = False
    seconds: float | None = None
    more_seeds: tuple[str, ...] = ()  # the hidden checks then run again under each, in one guest
    unscored: tuple[str, ...] = ()  # of these exercises, only whether they pass is wanted


@dataclass(frozen=True)
class Calibration:
    """A worker's first answer: what it learnt by running the course's own code."""

    known: "dict[str, list[KnownMistake]]" = field(default_factory=dict)  # the topics learnt so far
    fault: str | None = None
    baselines: dict[str, Baseline] = field(default_factory=dict)  # by a check's pytest id
    exercises: dict[str, str] = field(default_factory=dict)  # likewise


@dataclass(frozen=True)
class Crash:
    """The answer of a worker that cannot go on."""

    fault: str

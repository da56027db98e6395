"""What `verify` is asked to do, and what it finds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.base.errors import GraderError
from autograder.model.assignment import Assignment

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Problem:
    """One thing that the author must mend."""

    says: str  # what is wrong, and what to do
    exercise: str = ""
    code: str = ""  # lines to show as they are


@dataclass
class AuditRow:
    """One exercise's row of the table. A helper's mutant counts for one exercise that uses it."""

    styles: int = 0
    mistakes: int = 0
    caught: int = 0
    named: int = 0
    mutants: int = 0
    killed: int = 0
    waived: int = 0


@dataclass
class AuditReport:
    """What `verify` found in one assignment."""

    name: str
    tallies: dict[str, AuditRow]
    right_seeds: int
    mistake_seeds: int
    problems: list[Problem] = field(default_factory=list)
    beside: tuple[str, ...] = ()  # the checks that run in the student's own process
    is_whole: bool = True  # False if only some exercises were asked for
    complete: bool = False  # False when a missing library or the reference stopped the audit


@dataclass(frozen=True)
class AuditOptions:
    """How one run of `verify` is to go."""

    seeds: int = 1  # at least this many, for each right answer and mistake
    exercises: tuple[str, ...] = ()  # just these
    force: bool = False  # reuse nothing


def chosen_exercises(assignment: Assignment, names: tuple[str, ...]) -> list[str]:
    """List the exercises that are named, or else all. Raises GraderError for an unknown one."""
    for name in names:
        if name not in assignment.exercises:
            known = ", ".join(assignment.exercises)
            raise GraderError(f"{assignment.name} has no exercise `{name}`. It has: {known}.")
    return [name for name in assignment.exercises if name in names or not names]

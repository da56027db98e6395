"""The term: each student's standing on every assignment, and the total that follows."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from autograder.model.assignment import Assignment
from autograder.model.grade import Person, SlipBalance


class Standing(StrEnum):
    """What one assignment does to a student's total."""

    GRADED = "graded"
    MISSING = "missing"  # past due, so it counts as 0
    HELD = "held"  # it counts and has no number yet, so the total has none
    EXCUSED = "excused"
    NOT_DUE = "not due"


@dataclass(frozen=True, slots=True)
class TermEntry:
    """One student's standing on one assignment."""

    standing: Standing
    percent: float | None = None  # work that is not due may have one too
    why_held: str = ""  # with what settles it, for staff


@dataclass(frozen=True)
class TermAssignment:
    """An assignment's place in the term."""

    assignment: Assignment
    due: datetime | None
    weight: float
    is_collected: bool

    @property
    def name(self) -> str:
        """Give the assignment's name."""
        return self.assignment.name


class Weighted(NamedTuple):
    """A percentage and its weight, which is more than 0."""

    percent: float
    weight: float


@dataclass(frozen=True)
class TermRow:
    """One student's term."""

    person: Person
    entries: dict[str, TermEntry]  # by assignment, in order of due date
    weights: Mapping[str, float]
    drop_lowest: int
    slip_balance: SlipBalance | None = None  # after every assignment

    def named(self, *standings: Standing) -> list[str]:
        """List the assignments that have one of these standings, and any weight."""
        entries = self.entries.items()
        return [name for name, e in entries if e.standing in standings and self.weights[name]]

    @cached_property
    def scores(self) -> dict[str, Weighted]:
        """The percentages that count, before any is dropped."""
        names = self.named(Standing.GRADED, Standing.MISSING)
        return {n: Weighted(self.entries[n].percent or 0, self.weights[n]) for n in names}

    @cached_property
    def drops(self) -> set[str]:
        """The assignments that `drop_lowest` takes out of the total."""
        return set() if self.named(Standing.HELD) else best_drops(self.scores, self.drop_lowest)

    @cached_property
    def total(self) -> float | None:
        """The total in percent, or None if a grade is held or nothing counts yet."""
        if self.named(Standing.HELD) or not self.scores:
            return None
        return _mean([score for name, score in self.scores.items() if name not in self.drops])


@dataclass(frozen=True)
class Term:
    """The whole class, on every assignment."""

    assignments: list[TermAssignment]  # in order of due date
    rows: list[TermRow]  # in order of id
    drop_lowest: int
    notices: list[str]  # what staff should know before they rely on the totals

    @property
    def held_by_cause(self) -> dict[str, list[Person]]:
        """The students whose total is empty because of a hold, by its reason."""
        found: dict[str, list[Person]] = {}
        for row in self.rows:
            for name in row.named(Standing.HELD):
                found.setdefault(row.entries[name].why_held, []).append(row.person)
        return found


def best_drops(scores: dict[str, Weighted], count: int) -> set[str]:
    """Choose the `count` scores without which the weighted mean is highest. One always stays.

    A heavy 60 can cost more than a light 0. So drop those that pull the mean down the most, and
    repeat with the new mean until it stops rising, which is then the best (Dinkelbach's method).
    """
    count = min(count, len(scores) - 1)
    if count <= 0:
        return set()
    drops: set[str] = set()
    mean = _mean(list(scores.values()))
    while True:
        pull = {name: (score.percent - mean) * score.weight for name, score in scores.items()}
        tried = set(sorted(scores, key=pull.__getitem__)[:count])
        higher = _mean([score for name, score in scores.items() if name not in tried])
        if drops and higher <= mean:
            return drops
        drops, mean = tried, higher


def _mean(scores: list[Weighted]) -> float:
    return sum(s.percent * s.weight for s in scores) / sum(s.weight for s in scores)

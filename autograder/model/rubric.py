"""A rubric, and what staff tell one student beyond a score and a comment."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum


class Start(StrEnum):
    """The score to which a rubric's points are added."""

    ZERO = "zero"
    FULL = "full"
    CHECKS = "checks"


@dataclass(frozen=True)
class Criterion:
    """One item of a rubric: points, and the words that the student reads."""

    id: str
    points: float
    says: str


@dataclass(frozen=True)
class Rubric:
    """The items by which one exercise or question is marked."""

    start: Start
    criteria: tuple[Criterion, ...] = ()

    def find(self, id_: str) -> Criterion | None:
        """Give the item with this id, if the rubric has it."""
        return next((each for each in self.criteria if each.id == id_), None)

    def among(self, ticked: Collection[str]) -> tuple[Criterion, ...]:
        """Give the items that have these ids, in the rubric's order."""
        return tuple(each for each in self.criteria if each.id in ticked)

    def score(self, ticked: Collection[str], most: float, automatic: float | None) -> float | None:
        """Give the score for these items, from 0 to `most`, or None if the rubric has none."""
        criteria = self.among(ticked)
        if not criteria:
            return None
        start = {Start.ZERO: 0, Start.FULL: most, Start.CHECKS: automatic or 0}[self.start]
        total = round(start + sum(each.points for each in criteria), 6)
        return float(min(max(total, 0), most))


@dataclass(frozen=True)
class LineComment:
    """A comment from staff on one line of the student's code."""

    label: str  # "hw1.py, line 12"
    code: str
    comment: str
    is_outdated: bool = False  # the student has handed in other code since


@dataclass(frozen=True)
class Annotations:
    """The rubric items and the line comments that one student has for one exercise or question."""

    criteria: tuple[Criterion, ...] = ()
    start: Start | None = None  # None where a typed score counts, and not the items' points
    lines: tuple[LineComment, ...] = ()

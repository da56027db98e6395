"""Builds the log's entries for marks, whether they come from `adjust` or from formgrader."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TypedDict

from autograder.model.grade import Mark
from autograder.records.formats import Decision, MarkDecision, Occasion, of_kind

MARK_FIELDS = ("score", "extra_credit", "comment")


class Signature(TypedDict):
    """Who decided, when and why."""

    by: str
    at: datetime
    reason: str


@dataclass(frozen=True)
class MarkEdit:
    """A change to one item's mark. What is None stays as it is."""

    score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None
    clears_score: bool = False
    ticked: tuple[str, ...] | None = None

    @classmethod
    def copying(cls, mark: Mark, fields: set[str]) -> "MarkEdit":
        """Make the edit that sets these fields to what they are in `mark`."""
        values = {field: getattr(mark, field) for field in fields}
        clears = "score" in fields and mark.score is None
        return cls(**values, clears_score=clears, ticked=() if clears else None)


def changed_fields(old: Mark, new: Mark) -> set[str]:
    """Name the fields in which two marks differ."""
    return {field for field in MARK_FIELDS if getattr(old, field) != getattr(new, field)}


def marks_for(log: Iterable[Decision], item: str) -> list[MarkDecision]:
    """List a log's entries that mark one exercise or question."""
    return [entry for entry in of_kind(log, MarkDecision) if entry.item == item]


def last_marks(log: Iterable[Decision]) -> dict[str, MarkDecision]:
    """Give a log's last entry for each exercise or question."""
    return {entry.item: entry for entry in of_kind(log, MarkDecision)}


def edited(
    old: MarkDecision | None, item: str, edit: MarkEdit, occasion: Occasion, signed: Signature
) -> MarkDecision:
    """Make the entry that follows `old`. Points that are not entered again keep their occasion."""
    mark = old.mark if old else Mark()
    kept_score = mark.score if edit.score is None and not edit.clears_score else None
    score = kept_score if edit.score is None else edit.score
    extra_credit = mark.extra_credit if edit.extra_credit is None else edit.extra_credit
    comment = mark.comment if edit.comment is None else edit.comment.strip()
    was_ticked = old.ticked if old else ()
    ticked = was_ticked if edit.ticked is None else edit.ticked
    enters_score = edit.score is not None or edit.ticked is not None
    keeps_score = kept_score is not None or (bool(ticked) and not enters_score)
    enters_points = edit.score is not None or edit.extra_credit is not None or bool(edit.ticked)
    contested = False
    if old and (keeps_score or (mark.extra_credit and not enters_points)):
        occasion, contested = old.occasion, old.contested
    return MarkDecision(item, score, extra_credit, comment, occasion, contested, ticked, **signed)

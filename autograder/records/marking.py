"""Builds the log's entries for marks, whether they come from `adjust` or from formgrader."""

from dataclasses import dataclass
from datetime import datetime
from typing import TypedDict

from autograder.model.grade import Mark
from autograder.records.formats import MarkDecision, Occasion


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


def edited(
    old: MarkDecision | None, item: str, edit: MarkEdit, occasion: Occasion, signed: Signature
) -> MarkDecision:
    """Make the entry that follows `old`. Points that are not entered again keep their occasion."""
    mark = old.mark if old else Mark()
    kept_score = mark.score if edit.score is None and not edit.clears_score else None
    score = kept_score if edit.score is None else edit.score
    extra_credit = mark.extra_credit if edit.extra_credit is None else edit.extra_credit
    comment = mark.comment if edit.comment is None else edit.comment.strip()
    enters_points = edit.score is not None or edit.extra_credit is not None
    if old and (kept_score is not None or (mark.extra_credit and not enters_points)):
        return MarkDecision(
            item, score, extra_credit, comment, old.occasion, old.contested, **signed
        )
    return MarkDecision(item, score, extra_credit, comment, occasion, **signed)

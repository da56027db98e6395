"""Works out what rubric items and line comments come to, for one student."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from autograder.model.rubric import Annotations, LineComment, Start
from autograder.records.formats import LineDecision, MarkDecision, of_kind
from autograder.records.marking import last_marks

if TYPE_CHECKING:
    from autograder.records.record import Record


def scored(record: "Record", entry: MarkDecision) -> MarkDecision:
    """Give the entry with the score that its rubric items give today, unless one was typed."""
    if entry.score is not None or not entry.ticked:
        return entry
    rubric, occasion = record.rubrics.of(entry.item), entry.occasion
    takes_off = sum(criterion.points for criterion in rubric.among(entry.ticked)) <= 0
    # What is taken off the checks' score follows a regrade. Credit for a failure does not.
    if rubric.start is Start.CHECKS and takes_off:
        occasion = replace(occasion, automatic=record.automatic.get(entry.item))
    score = rubric.score(entry.ticked, record.points[entry.item], occasion.automatic)
    return replace(entry, score=score, occasion=occasion)


def line_comments(record: "Record") -> list[LineDecision]:
    """List the comments on lines that stand, in the order of their lines."""
    last = {(entry.item, entry.spot): entry for entry in of_kind(record.decisions, LineDecision)}
    standing = [entry for entry in last.values() if entry.comment and entry.item in record.points]
    return sorted(standing, key=lambda entry: (entry.spot.source, entry.spot.line))


def annotations_of(record: "Record") -> dict[str, Annotations]:
    """Give the rubric items and line comments of each exercise or question that has any."""
    lines: dict[str, list[LineComment]] = {}
    for each in line_comments(record):
        is_outdated = each.files != record.version.files
        comment = LineComment(each.label, each.code, each.comment, is_outdated)
        lines.setdefault(each.item, []).append(comment)
    found = {item: Annotations(lines=tuple(comments)) for item, comments in lines.items()}
    for item, entry in last_marks(record.decisions).items():
        if entry.ticked and item in record.marks:
            rubric = record.rubrics.of(item)
            if entry.score is None and record.in_effect(record.marks[item]).score is None:
                continue  # a regrade has given more, so the items no longer describe the score
            start = rubric.start if entry.score is None else None
            found[item] = Annotations(rubric.among(entry.ticked), start, tuple(lines.get(item, ())))
    return found

"""Passes a mark that was typed for one member of a group on to the others."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from autograder.model.grade import Mark
from autograder.records.formats import MarkDecision
from autograder.records.marking import MarkEdit, Signature, edited

if TYPE_CHECKING:
    from autograder.records.class_records import ClassRecords

_FIELDS = ("score", "extra_credit", "comment")


def with_partners(
    class_records: "ClassRecords", typed: dict[str, list[MarkDecision]]
) -> dict[str, list[MarkDecision]]:
    """Add the partners' entries to those that were typed, by student.

    Partners come first, so that a command that is killed between two logs still owes the mark.
    """
    logs = {student: list(entries) for student, entries in typed.items()}
    for student, entries in typed.items():
        group = class_records.seating.groups.get(student)
        partners = [m.id for m in group.members if m.id != student] if group else []
        for entry in entries if partners else []:
            earlier = _about(class_records, student, entry.item, [])
            before = earlier[-1].mark if earlier else Mark()
            for partner in partners:
                theirs = _about(class_records, partner, entry.item, logs.get(partner, []))
                for copy in _passed_on(entry, before, f"typed for {student}", theirs):
                    logs.setdefault(partner, []).append(copy)
    return dict(sorted(logs.items(), key=lambda pair: pair[0] in typed))


def _about(
    class_records: "ClassRecords", student: str, item: str, new: list[MarkDecision]
) -> list[MarkDecision]:
    log = [*class_records.log(student), *new]
    return [entry for entry in log if isinstance(entry, MarkDecision) and entry.item == item]


def _changes(old: Mark, new: Mark) -> set[str]:
    return {field for field in _FIELDS if getattr(old, field) != getattr(new, field)}


def _passed_on(
    entry: MarkDecision, before: Mark, reason: str, theirs: list[MarkDecision]
) -> Iterator[MarkDecision]:
    """Give a partner each changed value, unless it would replace one of their own.

    A value is theirs if it differs from the one that was replaced, or was typed for someone else.
    """
    marks = [Mark(), *(each.mark for each in theirs)]
    own = _changes(before, marks[-1])
    for each, (old, new) in zip(theirs, pairwise(marks), strict=True):
        if each.by == entry.by and each.reason != reason:
            own |= _changes(old, new)
    fields = _changes(before, entry.mark) - own
    if fields:
        values = {field: getattr(entry, field) for field in fields}
        edit = MarkEdit(**values, clears_score="score" in fields and entry.score is None)
        signed = Signature(by=entry.by, at=entry.at, reason=reason)
        yield edited(theirs[-1] if theirs else None, entry.item, edit, entry.occasion, signed)

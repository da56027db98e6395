"""Passes a mark that was typed for one member of a group on to the others."""

from collections.abc import Iterator
from itertools import pairwise

from autograder.model.grade import Mark
from autograder.records.class_records import ClassRecords
from autograder.records.formats import MarkDecision
from autograder.records.marking import MarkEdit, Signature, changed_fields, edited, marks_for


def with_partners(
    class_records: ClassRecords, typed: dict[str, list[MarkDecision]]
) -> dict[str, list[MarkDecision]]:
    """Add the partners' entries to those that were typed, by student.

    Partners come first, so that a command that is killed between two logs still owes the mark.
    """
    logs = {student: list(entries) for student, entries in typed.items()}
    for student, entries in typed.items():
        group = class_records.seating.groups.get(student)
        partners = [m.id for m in group.everyone if m.id != student] if group else []
        for entry in entries if partners else []:
            earlier = marks_for(class_records.log(student), entry.item)
            before = earlier[-1].mark if earlier else Mark()
            for partner in partners:
                theirs = marks_for(
                    [*class_records.log(partner), *logs.get(partner, [])], entry.item
                )
                for copy in _passed_on(entry, before, f"typed for {student}", theirs):
                    logs.setdefault(partner, []).append(copy)
    return dict(sorted(logs.items(), key=lambda pair: pair[0] in typed))


def _passed_on(
    entry: MarkDecision, before: Mark, reason: str, theirs: list[MarkDecision]
) -> Iterator[MarkDecision]:
    """Give a partner each changed value, unless it would replace one of their own.

    A value is theirs if it differs from the one that was replaced, or was typed for someone else.
    """
    marks = [Mark(), *(each.mark for each in theirs)]
    own = changed_fields(before, marks[-1])
    for each, (old, new) in zip(theirs, pairwise(marks), strict=True):
        if each.by == entry.by and each.reason != reason:
            own |= changed_fields(old, new)
    fields = changed_fields(before, entry.mark) - own
    if fields:
        edit = MarkEdit.copying(entry.mark, fields)
        signed = Signature(by=entry.by, at=entry.at, reason=reason)
        yield edited(theirs[-1] if theirs else None, entry.item, edit, entry.occasion, signed)

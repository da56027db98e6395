"""Changes a rubric. Scores follow by themselves, since a mark stores only the ids of its items."""

import re
from dataclasses import replace
from itertools import count

from autograder.base.errors import GraderError
from autograder.base.wording import number
from autograder.course.rubrics import starts, usual_start
from autograder.model.rubric import Criterion, Rubric, Start
from autograder.records.class_records import ClassRecords
from autograder.records.formats import RecordChange, RubricRevision
from autograder.records.marking import Signature, last_marks
from autograder.records.rubrics import changed_criteria
from autograder.staff.hand_marking.claims import Marker
from autograder.staff.hand_marking.desk import Desk, Unseen
from autograder.staff.hand_marking.likeness import short_digest

MOST_CHARACTERS = 1000
_WORDS_IN_AN_ID = 3


def criterion_state(criterion: Criterion) -> str:
    """Digest the item that a marker must have seen before changing it."""
    return short_digest(criterion)


def add_criterion(desk: Desk, marker: Marker, item: str, points: float, says: str) -> None:
    """Add an item at the end of a rubric."""
    with desk.acting(marker) as signed:
        records = desk.queue.records
        before = records.rubrics.of(item)
        added = _checked(records, item, Criterion(_new_id(records, item, says), points, says))
        if any((each.points, each.says) == (points, added.says) for each in before.criteria):
            raise GraderError("The rubric already has that item.")
        after = replace(before, criteria=(*before.criteria, added))
        is_exercise = item in records.assignment.exercises
        if not before.criteria and before.start is usual_start((), is_exercise=is_exercise):
            after = replace(after, start=usual_start(after.criteria, is_exercise=is_exercise))
        desk.save(marker, signed, f"Added “{added.says}” to the rubric", {}, item=item)
        revise(records, item, after, signed)


def change_criterion(
    desk: Desk, marker: Marker, item: str, id_: str, new: Criterion | None, *, seen: str
) -> None:
    """Change an item for everyone who has it, or with None remove it."""
    with desk.acting(marker) as signed:
        records = desk.queue.records
        before, new = records.rubrics.of(item), _checked(records, item, new) if new else None
        old = before.find(id_)
        if old == new:
            return
        if old is None or criterion_state(old) != seen:
            raise Unseen("Someone has changed that rubric item since you opened it.")
        criteria = filter(None, (new if each == old else each for each in before.criteria))
        says = f"Removed “{old.says}” from the rubric"
        if new:
            says = f"Changed a rubric item to “{new.says}”, worth {number(new.points)}"
        desk.save(marker, signed, says, {}, item=item)
        revise(records, item, replace(before, criteria=tuple(criteria)), signed)


def change_start(desk: Desk, marker: Marker, item: str, start: str, *, seen: str) -> None:
    """Change the score from which a rubric counts, for everyone who has any of its items."""
    with desk.acting(marker) as signed:
        records = desk.queue.records
        before, allowed = (
            records.rubrics.of(item),
            starts(is_exercise=item in records.assignment.exercises),
        )
        if start not in allowed:
            raise GraderError(f"This rubric can start from {' or '.join(allowed)}.")
        if start == before.start:
            return
        if seen != before.start:
            raise Unseen("Someone has changed where the rubric starts since you opened it.")
        desk.save(marker, signed, "Changed where the rubric starts", {}, item=item)
        revise(records, item, replace(before, start=Start(start)), signed)


def revise(records: ClassRecords, item: str, after: Rubric, signed: Signature) -> None:
    """Log a new rubric, and have the pages of those whom it changes written again."""
    before, manifest = records.rubrics.of(item), records.rubrics.in_manifest(item)
    changed = changed_criteria(before, after) & _ids_ever_used(records, item)
    records.store.revise_rubric(RubricRevision(item, before, after, manifest, **signed))
    records.store.announce(*map(RecordChange, holders(records, item, changed)))


def holders(records: ClassRecords, item: str, ids: set[str]) -> list[str]:
    """List the students who have any of these rubric items."""
    students = records.people if ids else {}
    entries = {student: last_marks(records.log(student)).get(item) for student in students}
    return [id_ for id_, entry in entries.items() if entry and not ids.isdisjoint(entry.ticked)]


def _checked(records: ClassRecords, item: str, criterion: Criterion) -> Criterion:
    most, says = records.assignment.items[item].points, " ".join(criterion.says.split())
    if not -most <= criterion.points <= most:  # also true of NaN
        raise GraderError(f"Give the item from {number(-most)} to {number(most)} points.")
    if not 0 < len(says) <= MOST_CHARACTERS:
        raise GraderError(f"Say what the item is for, in at most {MOST_CHARACTERS:,} characters.")
    return replace(criterion, says=says)


def _ids_ever_used(records: ClassRecords, item: str) -> set[str]:
    revisions = [each for each in records.store.rubric_revisions() if each.item == item]
    rubrics = [records.rubrics.of(item), *(r for e in revisions for r in (e.before, e.after))]
    return {criterion.id for rubric in rubrics for criterion in rubric.criteria}


def _new_id(records: ClassRecords, item: str, says: str) -> str:
    """Make an id that reads well in the log. A mark may still hold that of a removed item."""
    stem = "_".join(re.findall(r"\w{1,20}", says.lower())[:_WORDS_IN_AN_ID]) or "item"
    used = _ids_ever_used(records, item)
    return next(id_ for n in count(1) if (id_ := f"{stem}.{n}") not in used)

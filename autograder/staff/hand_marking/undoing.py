"""Undoes an action by logging what stood before it. Nothing is ever taken out of a log."""

from msgspec.structs import replace

from autograder.base.errors import GraderError
from autograder.base.wording import counted
from autograder.model.rubric import Rubric
from autograder.records.class_records import ClassRecords
from autograder.records.formats import (
    AnyDecision,
    Confirmation,
    DaysLate,
    LineDecision,
    MarkDecision,
    Selection,
    Total,
)
from autograder.records.marking import Signature
from autograder.records.rubrics import merged
from autograder.staff.hand_marking.claims import Marker
from autograder.staff.hand_marking.desk import Desk, Unseen
from autograder.staff.hand_marking.history import Action
from autograder.staff.hand_marking.rubric_edits import holders, revise

_UNDID = "Undid: "


def undo(desk: Desk, marker: Marker, action: Action) -> str:
    """Undo an action, and say what was done. What has been changed since stays as it is."""
    with desk.acting(marker, "marking page, undo") as signed:
        records = desk.queue.records
        if desk.history.is_undone(action):
            raise Unseen("That has been undone already.")
        was_undo = action.says.startswith(_UNDID)
        says = action.says.removeprefix(_UNDID) if was_undo else _UNDID + action.says
        if not action.students:
            rubric = _rubric_before(records, action)
            desk.save(marker, signed, says, {}, item=action.item, undoes=action.id)
            revise(records, action.item, rubric, signed)
            return f"{says}."
        logs = {each: _reversed(records.log(each), action, signed) for each in action.students}
        kept = [student for student, log in logs.items() if log is None]
        if len(kept) == len(logs):
            raise Unseen("That has been changed since, so it cannot be undone.")
        restored = {student: log for student, log in logs.items() if log}
        if kept:
            says += f", but not for {counted(len(kept), 'student')} whose mark has changed since"
        desk.save(marker, signed, says, restored, item=action.item, undoes=action.id)
        return f"{says}."


def _reversed(
    log: list[AnyDecision], action: Action, signed: Signature
) -> list[AnyDecision] | None:
    """Give the entries that undo an action in one log, or None if a later one has replaced it."""
    entries = []
    for made in filter(action.made, log):
        blank = _blank(made, signed)
        series = [
            each for each in log if type(each) is type(made) and _blank(each, signed) == blank
        ]
        if replace(series[-1], **signed) != replace(made, **signed):
            return None
        first = next(place for place, each in enumerate(series) if action.made(each))
        entries.append(replace(series[first - 1], **signed) if first else blank)
    return entries


def _blank(entry: AnyDecision, signed: Signature) -> AnyDecision:
    """Make the entry that withdraws this one. Entries that replace each other give the same."""
    match entry:
        case MarkDecision():
            return MarkDecision(entry.item, **signed)
        case LineDecision():
            return LineDecision(entry.item, entry.spot, "", entry.label, **signed)
        case Total():
            return Total(None, **signed)
        case DaysLate():
            return DaysLate(entry.submission, None, entry.folder, **signed)
        case Selection():
            return Selection(None, 0, **signed)
        case Confirmation():
            return Confirmation(entry.files, [], **signed)
    raise GraderError("Only `grader adjust` can undo that.")


def _rubric_before(records: ClassRecords, action: Action) -> Rubric:
    """Give today's rubric without what this action changed in it."""
    if action.item not in records.assignment.items:
        raise GraderError(f"{records.assignment.name} no longer has `{action.item}`.")
    now = records.rubrics.of(action.item)
    revision = next(filter(action.made, records.store.rubric_revisions()), None)
    if revision is None:  # the server was stopped before it was logged
        return now
    if merged(now, before=revision.before, after=revision.after) != now:
        raise Unseen("That part of the rubric has been changed since, so it cannot be undone.")
    rubric = merged(now, before=revision.after, after=revision.before)
    removed = {each.id for each in now.criteria if not rubric.find(each.id)}
    if students := holders(records, action.item, removed):
        raise Unseen(
            f"That item has since been applied for {counted(len(students), 'student')}. "
            "To take it from them all, edit the rubric and remove it."
        )
    # The first item may have set the start, on which later items now depend.
    return Rubric(now.start, rubric.criteria) if removed and rubric.criteria else rubric

"""Turns what staff ask of `adjust` into entries for a student's log, or refuses it."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.base.dates import spell
from autograder.base.errors import GraderError
from autograder.base.wording import number
from autograder.records.formats import (
    AnyDecision,
    Confirmation,
    DaysLate,
    Decision,
    Marking,
    Remark,
    Selection,
    Total,
)
from autograder.records.holds import ABOUT_THE_WORK, confirmed, hold_on_mark, hold_on_total
from autograder.records.lateness import ruled_days
from autograder.records.marking import Edit, Signature, edited
from autograder.records.record import Case


@dataclass(frozen=True)
class Adjustment:
    """What is None stays as it is."""

    item: str | None = None  # an exercise or question; None for the work as a whole
    score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None
    days_late: int | None = None
    attempt: int | None = None
    clear: bool = False
    confirm: bool = False
    replace: bool = False  # even what someone else entered


def entries_for(case: Case, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    """Work out the entries. Each step sees the record as the steps before it have left it."""
    if change.item is not None and change.item not in case.points:
        name, names = case.assignment.name, ", ".join(case.points)
        raise GraderError(f"{name} has no exercise `{change.item}`. It has: {names}.")
    log: list[AnyDecision] = []
    mark = _item_mark if change.item else _whole_mark
    for step in (_clear, _choose, _rule_on_lateness, mark, _confirm):
        entries = step(case, change, signed)
        case = case.after(entries)
        log += entries
    return log


def _clear(case: Case, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if not change.clear:
        return []
    log: list[AnyDecision] = [
        Marking(item, **signed) for item in case.markings if change.item in (None, item)
    ]
    if change.item:
        return log
    if case.total:
        log.append(Total(None, **signed))
    if case.standing.comment:
        log.append(Remark("", **signed))
    if case.selected:
        log.append(Selection(None, case.newest, **signed))
    if case.counted and confirmed(case, case.counted):
        log.append(Confirmation(case.version.files, [], **signed))
    for receipt in case.receipts:
        if ruled_days(case.decisions, receipt) is not None:
            log.append(DaysLate(receipt.number, None, receipt.origin.student, **signed))
    return log


def _choose(case: Case, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if change.attempt is None:
        return []
    for receipt in case.receipts:
        if case.number(receipt) == change.attempt:
            return [Selection(receipt.number, case.newest, receipt.origin.student, **signed)]
    raise GraderError(
        f"--attempt: {case.person.id} has no attempt {change.attempt}. "
        f"`grader show {case.assignment.name} {case.person.id}` lists the attempts."
    )


def _rule_on_lateness(case: Case, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if change.days_late is None:
        return []
    if case.counted is None:
        raise GraderError(f"--days-late: {case.person.id} has handed in nothing.")
    folder = case.counted.origin.student
    return [DaysLate(case.counted.number, change.days_late, folder, **signed)]


def _item_mark(case: Case, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    item, edit = change.item, Edit(change.score, change.extra_credit, change.comment)
    if item is None or edit == Edit():
        return []
    _require_graded(case)
    if case.total and (edit.score is not None or edit.extra_credit):
        raise GraderError(
            f"{case.person.id} has a total of {number(case.total.score)} by hand. Give a new total "
            "with --score alone, or --clear it before you mark an exercise."
        )
    if edit.score is not None:
        _require_in_range(edit.score, case.points[item], item)
    if edit.extra_credit is not None and not 0 <= edit.extra_credit <= 1e6:
        raise GraderError("--extra-credit: give a number of points, 0 or more.")
    entry = edited(case.markings.get(item), item, edit, case.occasion(item), signed)
    _require_leave_to_change(case, entry, change)
    return [entry]


def _whole_mark(case: Case, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    log: list[AnyDecision] = []
    if change.comment is not None:
        remark = Remark(change.comment.strip(), **signed)
        _require_leave(case, change, "comment", "the work", _log_of(case, Remark), remark)
        log.append(remark)
    if change.score is None and change.extra_credit is None:
        return log
    _require_graded(case)
    is_graded = case.attempt and not case.total and not case.standing.holds
    if change.score is None or change.extra_credit is not None or is_graded:
        names = ", ".join(case.points)
        raise GraderError(f"Say what the points are for, with --exercise: {names}.")
    _require_in_range(change.score, case.assignment.max_score, case.assignment.name)
    total = Total(change.score, case.occasion(None), **signed)
    _require_leave(case, change, "score", "the total", _log_of(case, Total), total)
    cleared = _without_points(case, signed)
    for entry in cleared:
        _require_leave_to_change(case, entry, change)
    return [*log, *cleared, total]


def _confirm(case: Case, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if not change.confirm:
        return []
    _require_graded(case)
    log: list[AnyDecision] = []
    if case.total and change.item is None and hold_on_total(case, case.total):
        _require_in_range(case.total.score or 0, case.assignment.max_score, case.assignment.name)
        log += _without_points(case, signed)
        return [*log, Total(case.total.score, case.occasion(None), **signed)]
    for item, entry in case.markings.items():
        if change.item in (None, item) and hold_on_mark(case, entry):
            _require_in_range(entry.score or 0, case.points[item], item)
            log.append(replace(entry, occasion=case.occasion(item), contested=False, **signed))
    reasons = [hold.reason for hold in case.standing.holds if hold.kind in ABOUT_THE_WORK]
    if case.counted and reasons and change.item is None:
        reasons += confirmed(case, case.counted)
        log.append(Confirmation(case.version.files, reasons, **signed))
    return log


def _without_points(case: Case, signed: Signature) -> list[Marking]:
    """A total takes the place of the points for each item. Their comments stay."""
    scored = [entry for entry in case.markings.values() if entry.mark.gives_points]
    return [Marking(entry.item, comment=entry.comment, **signed) for entry in scored]


def _log_of(case: Case, kind: type[Decision]) -> list[Decision]:
    return [entry for entry in case.decisions if isinstance(entry, kind)]


def _require_leave_to_change(case: Case, new: Marking, change: Adjustment) -> None:
    log: list[Decision] = [
        entry for entry in case.decisions if isinstance(entry, Marking) and entry.item == new.item
    ]
    for field in ("score", "extra_credit", "comment"):
        _require_leave(case, change, field, new.item, log, new)


def _require_leave(
    case: Case, change: Adjustment, field: str, what: str, log: list[Decision], new: Decision
) -> None:
    """Show what someone else entered in this field, rather than overwrite it unasked."""
    value = getattr(log[-1], field) if log else None
    is_empty = value is None or (field != "score" and not value)
    if change.replace or is_empty or value == getattr(new, field):
        return
    first = log[-1]
    for entry in reversed(log):
        if getattr(entry, field) != value:
            break
        first = entry
    if first.by != new.by:
        shown = f'"{value}"' if isinstance(value, str) else number(value)
        why = f" ({first.reason})" if first.reason else ""
        raise GraderError(
            f"{case.person.id}, {what}: {first.by} entered the {field.replace('_', ' ')} {shown} "
            f"on {spell(first.at, case.policy.zone)}{why}. To replace it, add --replace."
        )


def _require_graded(case: Case) -> None:
    if case.counted and case.awaits_grading(case.counted):
        student, name = case.person.id, case.assignment.name
        raise GraderError(f"{student}'s work is not graded yet. Run `grader grade {name}`.")


def _require_in_range(score: float, most: float, what: str) -> None:
    if not (math.isfinite(score) and 0 <= score <= most):
        raise GraderError(
            f"--score: {what} is marked from 0 to {most:g}, so {score:g} cannot count. "
            "Give a score in that range. For more, use --extra-credit."
        )

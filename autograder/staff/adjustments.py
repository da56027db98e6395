"""Turns what staff ask of `adjust` into entries for a student's log, or refuses it."""

from dataclasses import dataclass

from msgspec.structs import replace

from autograder.base.errors import GraderError
from autograder.base.wording import number
from autograder.records.annotating import line_comments
from autograder.records.formats import (
    AnyDecision,
    CommentDecision,
    Confirmation,
    DaysLate,
    Deduction,
    Excusal,
    LineDecision,
    LineKey,
    MarkDecision,
    Selection,
    Total,
)
from autograder.records.holds import ABOUT_THE_WORK, confirmed, hold_on_mark, hold_on_total
from autograder.records.lateness import ruled_days
from autograder.records.marking import (
    MarkEdit,
    Signature,
    edited,
    last_marks,
)
from autograder.records.record import Record
from autograder.records.sameness import is_unchanged
from autograder.staff.overwriting import require_leave, require_leave_to_change


@dataclass(frozen=True)
class LineEdit:
    """A comment to put on one line of an item's code. An empty one removes what is there."""

    spot: LineKey
    label: str
    code: str
    comment: str


@dataclass(frozen=True)
class Adjustment:
    """What staff ask `adjust` or the marking page to change. What is None stays as it is."""

    item: str | None = None  # an exercise or question; None for the work as a whole
    score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None
    days_late: int | None = None
    attempt: int | None = None
    clear: bool = False
    confirm: bool = False
    replace: bool = False  # even what someone else entered
    excuse: bool | None = None
    deduct: float | None = None  # `comment` is then about the deduction
    clears_score: bool = False
    ticked: tuple[str, ...] | None = None  # the ids of rubric items
    batch: str = ""  # the key of the like answers that all get this mark
    apart: bool = False  # mark this answer on its own
    line: LineEdit | None = None
    confirms_work: bool = False  # as `confirm` does, but held marks stay held


def entries_for(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    """Work out the entries. Each step sees the record as the steps before it have left it."""
    if change.item is not None and change.item not in record.points:
        name, names = record.assignment.name, ", ".join(record.points)
        raise GraderError(f"{name} has no exercise `{change.item}`. It has: {names}.")
    if change.item is not None and (change.excuse is not None or change.deduct is not None):
        raise GraderError("--excuse and --deduct are about the whole work. Leave out --exercise.")
    log: list[AnyDecision] = []
    mark = _item_mark if change.item else _whole_mark
    for step in (_clear, _choose, _rule_on_lateness, _excuse, _deduct, mark, _line, _confirm):
        entries = step(record, change, signed)
        record = record.after(entries)
        log += entries
    return log


def _clear(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if not change.clear:
        return []
    marked = [entry.item for entry in last_marks(record.decisions).values() if not entry.is_blank]
    items = [item for item in record.points if change.item in (None, item)]
    log: list[AnyDecision] = [MarkDecision(item, **signed) for item in items if item in marked]
    log += [replace(e, comment="", **signed) for e in line_comments(record) if e.item in items]
    if change.item:
        return log
    if record.total:
        log.append(Total(None, **signed))
    if record.grade.comment:
        log.append(CommentDecision("", **signed))
    if record.is_excused:
        log.append(Excusal(False, **signed))
    if record.deduction:
        log.append(Deduction(0, **signed))
    if record.selected:
        log.append(Selection(None, record.newest, **signed))
    if record.counted and confirmed(record, record.counted):
        log.append(Confirmation(record.version.files, [], **signed))
    for submission in record.submissions:
        if ruled_days(record.decisions, submission) is not None:
            log.append(DaysLate(submission.number, None, submission.origin.student, **signed))
    return log


def _choose(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if change.attempt is None:
        return []
    for submission in record.submissions:
        if record.number(submission) == change.attempt:
            folder = submission.origin.student
            return [Selection(submission.number, record.newest, folder, **signed)]
    raise GraderError(
        f"--attempt: {record.person.id} has no attempt {change.attempt}. "
        f"`grader show {record.assignment.name} {record.person.id}` lists the attempts."
    )


def _rule_on_lateness(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if change.days_late is None:
        return []
    if record.counted is None:
        raise GraderError(f"--days-late: {record.person.id} has handed in nothing.")
    folder = record.counted.origin.student
    return [DaysLate(record.counted.number, change.days_late, folder, **signed)]


def _excuse(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    return [] if change.excuse is None else [Excusal(change.excuse, **signed)]


def _deduct(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if change.deduct is None:
        return []
    most = record.assignment.max_score
    if not 0 <= change.deduct <= most:  # also true of NaN
        raise GraderError(f"--deduct: give the points to take off, from 0 to {most:g}.")
    earlier = record.deduction.comment if record.deduction else ""
    comment = earlier if change.comment is None else change.comment.strip()
    deduction = Deduction(change.deduct, comment, **signed)
    require_leave(record, "points", "the deduction", deduction, replaces=change.replace)
    return [deduction]


def _item_mark(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    item = change.item
    edit = MarkEdit(
        change.score, change.extra_credit, change.comment, change.clears_score, change.ticked
    )
    if item is None or (edit == MarkEdit() and not change.batch):
        return []
    _require_graded(record)
    if record.total and (edit.score is not None or edit.extra_credit or edit.ticked):
        raise GraderError(
            f"{record.person.id} has a total of {number(record.total.score)} by hand. "
            "Give a new total with --score alone, or --clear it before you mark an exercise."
        )
    if edit.score is not None:
        _require_in_range(record, item, edit.score)
    if edit.extra_credit is not None and not 0 <= edit.extra_credit <= 1e6:
        raise GraderError("--extra-credit: give a number of points, 0 or more.")
    old = last_marks(record.decisions).get(item)
    entry = edited(old, item, edit, record.occasion(item), signed)
    require_leave_to_change(record, entry, replaces=change.replace)
    return [replace(entry, batch=change.batch, apart=change.apart)]


def _line(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if change.item is None or change.line is None:
        return []
    line, files = change.line, record.version.files
    comment = line.comment.strip()
    return [LineDecision(change.item, line.spot, comment, line.label, line.code, files, **signed)]


def _whole_mark(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    log: list[AnyDecision] = []
    if change.comment is not None and change.deduct is None:
        comment = CommentDecision(change.comment.strip(), **signed)
        require_leave(record, "comment", "the work", comment, replaces=change.replace)
        log.append(comment)
    if change.score is None and change.extra_credit is None:
        return [*log, Total(None, **signed)] if change.clears_score else log
    _require_graded(record)
    is_graded = record.attempt and not record.total and not record.grade.holds
    if change.score is None or change.extra_credit is not None or is_graded:
        names = ", ".join(record.points)
        raise GraderError(
            f"Say what the points are for, with --exercise: {names}. "
            "A total is only for work that is held or missing."
        )
    _require_in_range(record, None, change.score)
    total = Total(change.score, record.occasion(None), **signed)
    require_leave(record, "score", "the total", total, replaces=change.replace)
    cleared = _without_points(record, signed)
    for entry in cleared:
        require_leave_to_change(record, entry, replaces=change.replace)
    return [*log, *cleared, total]


def _confirm(record: Record, change: Adjustment, signed: Signature) -> list[AnyDecision]:
    if not (change.confirm or change.confirms_work):
        return []
    _require_graded(record)
    log: list[AnyDecision] = []
    if (
        change.confirm
        and record.total
        and change.item is None
        and hold_on_total(record, record.total)
    ):
        _require_in_range(record, None, record.total.score or 0)
        log += _without_points(record, signed)
        return [*log, Total(record.total.score, record.occasion(None), **signed)]
    for item, entry in record.marks.items():
        if change.confirm and change.item in (None, item) and hold_on_mark(record, entry):
            _require_in_range(record, item, entry.score or 0)
            logged, occasion = last_marks(record.decisions)[item], record.occasion(item)
            # A mark that is kept for new work must not become the mark of that work's batch.
            batch = logged.batch if is_unchanged(record, logged.occasion.version, item) else ""
            log.append(replace(logged, occasion=occasion, contested=False, batch=batch, **signed))
    reasons = [hold.reason for hold in record.grade.holds if hold.kind in ABOUT_THE_WORK]
    if record.counted and reasons and change.item is None:
        reasons += confirmed(record, record.counted)
        log.append(Confirmation(record.version.files, reasons, **signed))
    return log


def _without_points(record: Record, signed: Signature) -> list[MarkDecision]:
    """Make the entries that clear each item's points for a total, and keep their comments."""
    given = [entry for entry in record.marks.values() if entry.mark.gives_points]
    return [MarkDecision(entry.item, comment=entry.comment, **signed) for entry in given]


def _require_graded(record: Record) -> None:
    if record.counted and record.awaits_grading(record.counted):
        student, name = record.person.id, record.assignment.name
        raise GraderError(f"{student}'s work is not graded yet. Run `grader grade {name}`.")


def _require_in_range(record: Record, item: str | None, score: float) -> None:
    """Refuse a score that does not fit the item, or with None the whole assignment."""
    what = item or record.assignment.name
    most = record.points[item] if item else record.assignment.max_score
    if not 0 <= score <= most:  # also true of NaN
        raise GraderError(
            f"--score: {what} is marked from 0 to {most:g}, so {score:g} cannot count. "
            "Give a score in that range. For more, use --extra-credit."
        )

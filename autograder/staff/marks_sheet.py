"""Takes many marks, times, rulings or groups from one sheet: all of them, or none."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.wording import counted, listed
from autograder.course.directory import Course
from autograder.lms.sheets.rows import SheetRow, SheetRows, read_rows
from autograder.model.grade import Mark
from autograder.nbgrader.opening import open_class
from autograder.records.class_records import ClassRecords
from autograder.records.disk import Disk
from autograder.records.formats import AnyDecision, Extension, Member, Reported
from autograder.records.groups import find_person
from autograder.records.lateness import ruled_days
from autograder.records.marking import Signature
from autograder.records.matching import PeopleIndex
from autograder.records.overlay import Overlay
from autograder.records.record import Record
from autograder.records.store import now
from autograder.staff.adjustments import Adjustment, entries_for
from autograder.staff.decisions import require_later
from autograder.staff.worksheets import enter_worksheet, reported, timing_entries


def adjust_from(
    course: Course, name: str, path: Path, *, by: str, reason: str, replaces: bool
) -> list[str]:
    """Enter what the sheet says, and give sentences that tell staff what was done."""
    class_records = open_class(course, name)
    sheet, disk = read_rows(path, class_records.assignment, course.zone), class_records.store.disk
    if sheet.is_worksheet:
        return [f"Took {enter_worksheet(class_records, reported(sheet), by)} from the worksheet."]
    unread = [f"Not read: {listed(sheet.unread)}."] if sheet.unread else []
    if not sheet.has_groups and all(row.is_empty for row in sheet.rows):
        raise GraderError(
            f"{path} has nothing to enter. Fill in a column named after an exercise, or `score`, "
            f"`comment`, `days_late`, `submitted_at`, `extension`, `excused`, `deduct` or "
            f"`group`. {' '.join(unread)}"
        )
    signed = Signature(by=by, at=now(), reason=reason or f"from {path.name}")
    with disk.writing(name), class_records.store.deciding():
        class_records.take_in_formgrader()
        overlay = Overlay(disk, BytesIO())
        students = _enter(course, name, overlay, sheet, signed, replaces)
        overlay.commit()
    return [f"Entered {path.name} for {counted(len(students), 'student')}.", *unread]


def _enter(
    course: Course, name: str, disk: Disk, sheet: SheetRows, signed: Signature, replaces: bool
) -> set[str]:
    class_records = open_class(course, name, disk)
    if sheet.has_groups:
        class_records.store.add_members(_members(class_records, sheet))
        class_records = open_class(course, name, disk)
    directory, students = PeopleIndex(class_records.seating.everyone.values()), set()
    given: dict[tuple[str, str | None], float] = {}
    for row in sheet.rows:
        changes = list(_adjustments(row, replaces))
        if row.is_empty and not sheet.has_groups:
            continue
        require_later(class_records, row.extension_until, row.where)
        with _all_or_nothing(row):
            for student in _students(class_records, directory, row):
                for change in changes:
                    _require_one_score(given, student, change)
                log = _entries(class_records.record(student), row, changes, signed)
                if log:
                    class_records.store.decide(student, *log)
                students.add(student)
    return students


@contextmanager
def _all_or_nothing(row: SheetRow) -> Iterator[None]:
    """Say which row an error is in, and that it kept the whole sheet out."""
    try:
        yield
    except GraderError as error:
        raise GraderError(f"{row.where}: {error} Nothing was entered.") from None


def _members(class_records: ClassRecords, sheet: SheetRows) -> list[Member]:
    """List the groups' members that a sheet names. With no roster, it may name new people."""
    directory = PeopleIndex(class_records.seating.everyone.values())
    members: dict[str, Member] = {}
    for row in sheet.rows:
        person = row.person
        with _all_or_nothing(row):
            if class_records.roster and not find_person(directory, person):
                person = replace(person, id=class_records.find(person.id))
            first = members.setdefault(person.id, Member(person, "sheet"))
            if person.group and person.group != first.person.group:
                raise GraderError(f"{person.id} is in two groups.")
    return list(members.values())


def _students(class_records: ClassRecords, directory: PeopleIndex, row: SheetRow) -> list[str]:
    person = class_records.seating.everyone.get(row.person.id) or find_person(directory, row.person)
    return [person.id] if person else class_records.find_all(row.person.id)


def _adjustments(row: SheetRow, replaces: bool) -> Iterator[Adjustment]:
    comment = row.comment or None
    if row.attempt is not None:
        yield Adjustment(attempt=row.attempt)
    for item, score in row.marks.items():
        yield Adjustment(item, score, replace=replaces)
    if row.total is not None and not row.marks:  # Beside marks, it is only their sum.
        yield Adjustment(score=row.total, replace=replaces)
    if row.excused is not None:
        yield Adjustment(excuse=row.excused)
    if row.deduct is not None:
        # A 0 in a full column of deductions must not swallow the comment beside it.
        about_it = comment if row.deduct and not row.item else None
        yield Adjustment(deduct=row.deduct, comment=about_it, replace=replaces)
        comment = None if about_it else comment
    if comment or row.extra_credit is not None:
        yield Adjustment(row.item or None, None, row.extra_credit, comment, replace=replaces)


def _require_one_score(
    given: dict[tuple[str, str | None], float], student: str, change: Adjustment
) -> None:
    score = change.score
    if score is not None and given.setdefault((student, change.item), score) != score:
        what = change.item or "the total"
        raise GraderError(f"an earlier row gives {student} another score for {what}.")


def _entries(
    record: Record, row: SheetRow, changes: list[Adjustment], signed: Signature
) -> list[AnyDecision]:
    signed = Signature(by=signed["by"], at=now(), reason=row.reason or signed["reason"])
    log: list[AnyDecision] = []
    for change in changes:
        if change.replace or not _is_on_record(record, change):
            log += entries_for(record.after(log), change, signed)
    record = record.after(log)
    ruled = ruled_days(record.decisions, record.counted) if record.counted else 0
    if row.days_late not in (None, ruled):
        log += entries_for(record, Adjustment(days_late=row.days_late), signed)
    if row.submitted_at or row.draft:
        log += timing_entries(record, Reported(row.person, row.submitted_at, row.draft), signed)
    if row.extension_until or row.extension_days is not None:
        new = Extension(row.extension_days or 0, row.extension_until, **signed)
        old = record.last(Extension)
        if not old or (old.days, old.until) != (new.days, new.until):
            log.append(new)
    return log


def _is_on_record(record: Record, change: Adjustment) -> bool:
    """Say whether the log has this change already.

    A sheet that is read again must not confirm its old marks for work that has changed.
    """
    if change.attempt is not None:
        return bool(record.selected and record.number(record.selected) == change.attempt)
    if change.excuse is not None:
        return record.is_excused == change.excuse
    if change.deduct is not None:
        points, comment = record.grade.deduction, record.grade.deduction_comment
        return change.deduct == points and change.comment in (None, comment)
    if change.item is None:
        mark = Mark(record.total.score if record.total else None, 0, record.grade.comment)
    else:
        mark = record.marks[change.item].mark if change.item in record.marks else Mark()
    return (
        change.score in (None, mark.score)
        and change.extra_credit in (None, mark.extra_credit)
        and change.comment in (None, mark.comment)
    )

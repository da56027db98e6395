"""Takes what was typed in formgrader into the log.

The gradebook keeps a note of the marks that we last put in it. Whatever differs from that note was
typed since. A gradebook that is deleted, emptied or restored loses or restores both together, so
that is never mistaken for an edit.
"""

import sqlite3
from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.model.grade import Mark
from autograder.nbgrader.gradebook.cells import GradebookItem, items_of
from autograder.nbgrader.gradebook.database import has_table, reading, writing
from autograder.nbgrader.gradebook.rows import copies, find_notebook, has_boxes, stored_marks
from autograder.records.class_records import ClassRecords
from autograder.records.formats import MarkDecision, Occasion, Version, of_kind
from autograder.records.group_marks import with_partners
from autograder.records.marking import (
    MarkEdit,
    Signature,
    changed_fields,
    edited,
    last_marks,
    marks_for,
)
from autograder.records.store import now

FORMGRADER = "formgrader"
_NOTES = "gradekit_shown"


class ShownMarks(Struct, frozen=True):
    """What formgrader was last given to show for one student."""

    logged: int = 0  # how many marks the log had then
    version: Version = Version()
    points: dict[str, float] = {}
    automatic: dict[str, float] = {}
    marks: dict[str, Mark] = {}


class _Typed(Struct, frozen=True):
    """What was typed in one student's copy of the notebook."""

    student: str
    copy: str
    entries: list[MarkDecision]
    shown: ShownMarks  # once the entries are logged


def read_edits(class_records: ClassRecords) -> dict[str, list[MarkDecision]]:
    """Give the entries that formgrader's edits would add to each student's log."""
    with reading(class_records.course) as database:
        typed = list(_typed(class_records, database)) if database else []
    return _new_entries(class_records, typed)


def take_in_edits(class_records: ClassRecords) -> None:
    """Log formgrader's edits. Call it while holding the assignment's lock."""
    with writing(class_records.course) as database:
        log_edits(class_records, database)


def log_edits(class_records: ClassRecords, database: sqlite3.Connection) -> list[str]:
    """Log the edits in an open gradebook, and say whose they were."""
    if not any(_typed(class_records, database)):
        return []
    with class_records.store.deciding():
        typed = list(_typed(class_records, database))
        logs = _new_entries(class_records, typed)
        for student, entries in logs.items():
            class_records.store.decide(student, *entries)
    for each in typed:
        set_shown(database, each.copy, each.shown)
    return sorted({*logs, *(each.student for each in typed)})


def _new_entries(class_records: ClassRecords, typed: list[_Typed]) -> dict[str, list[MarkDecision]]:
    by_student = {each.student: each.entries for each in typed if each.entries}
    return with_partners(class_records, by_student)


def set_shown(database: sqlite3.Connection, copy: str, shown: ShownMarks) -> bool:
    """Note what a student's copy shows, and say whether that is new."""
    database.execute(f"CREATE TABLE IF NOT EXISTS {_NOTES} (copy PRIMARY KEY, shown)")
    query = f"""INSERT INTO {_NOTES} VALUES (?1, ?2)
        ON CONFLICT (copy) DO UPDATE SET shown = ?2 WHERE shown != ?2"""
    return database.execute(query, [copy, msgspec.json.encode(shown).decode()]).rowcount > 0


def _get_shown(database: sqlite3.Connection, copy: str) -> ShownMarks | None:
    row = database.execute(f"SELECT shown FROM {_NOTES} WHERE copy = ?", [copy]).fetchone()
    return msgspec.json.decode(row[0], type=ShownMarks) if row else None


def _typed(class_records: ClassRecords, database: sqlite3.Connection) -> Iterator[_Typed]:
    notebook = find_notebook(database, class_records.course, class_records.assignment.name)
    if notebook is None:
        return
    boxes, has_notes = stored_marks(database, notebook), has_table(database, _NOTES)
    items = items_of(class_records.assignment)
    unnoted = ShownMarks(points={name: item.points for name, item in items.items()})
    known = class_records.people.keys() | class_records.store.folders()
    for student, copy in copies(database, notebook).items():
        shown = (_get_shown(database, copy) if has_notes else None) or unnoted
        if student not in known or not (student in boxes or shown.marks):
            continue
        marks = {}
        for name, points in shown.points.items():
            item = items.get(name) or GradebookItem(name, points, is_code=name in shown.automatic)
            mark, noted = boxes[student].get(item.score_cell, Mark()), shown.marks.get(name, Mark())
            marks[name] = mark if mark == noted or has_boxes(database, copy, item) else noted
        marks = {name: mark for name, mark in marks.items() if mark != Mark()}
        log = of_kind(class_records.log(student), MarkDecision)
        if len(log) < shown.logged:  # The records are older than the gradebook: keep its marks.
            shown = replace(shown, logged=len(log), marks={e.item: e.mark for e in log})
        if marks != {name: mark for name, mark in shown.marks.items() if mark != Mark()}:
            entries = list(_entries(marks, shown, log))
            logged = len(log) + len(entries) if len(log) == shown.logged else shown.logged
            yield _Typed(student, copy, entries, replace(shown, logged=logged, marks=marks))


def _entries(
    marks: dict[str, Mark], shown: ShownMarks, log: list[MarkDecision]
) -> Iterator[MarkDecision]:
    signed = Signature(by=FORMGRADER, at=now(), reason="")
    last = last_marks(log)
    for item, points in shown.points.items():
        before, typed = shown.marks.get(item, Mark()), marks.get(item, Mark())
        unseen = marks_for(log[shown.logged :], item)
        if typed == before or typed in [entry.mark for entry in unseen]:
            continue
        edit = MarkEdit.copying(typed, changed_fields(before, typed))
        occasion = Occasion(shown.version, points, shown.automatic.get(item))
        entry = edited(last.get(item), item, edit, occasion, signed)
        if unseen and entry.score != unseen[-1].score:
            entry = replace(entry, contested=True)
        yield entry

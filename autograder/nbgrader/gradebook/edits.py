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
from autograder.nbgrader.gradebook import adoption
from autograder.nbgrader.gradebook.cells import GradebookItem
from autograder.nbgrader.gradebook.database import has_table, reading, writing
from autograder.nbgrader.gradebook.layout import layout_of
from autograder.nbgrader.gradebook.rows import copies, has_boxes, notebooks_of, stored_marks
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
    unanswered: list[str]  # the rows in which nbgrader's own 0 is to become a mark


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
        query = "UPDATE grade SET manual_score = 0 WHERE id = ?"
        database.executemany(query, [(row,) for row in each.unanswered])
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


def is_nbgraders(class_records: ClassRecords, database: sqlite3.Connection, copy: str) -> bool:
    """Say whether a student's copy is still as nbgrader left it, before the import."""
    return class_records.assignment.is_in_notebooks and not _get_shown(database, copy)


def _get_shown(database: sqlite3.Connection, copy: str) -> ShownMarks | None:
    if not has_table(database, _NOTES):
        return None
    row = database.execute(f"SELECT shown FROM {_NOTES} WHERE copy = ?", [copy]).fetchone()
    return msgspec.json.decode(row[0], type=ShownMarks) if row else None


def _typed(class_records: ClassRecords, database: sqlite3.Connection) -> Iterator[_Typed]:
    course, assignment = class_records.course, class_records.assignment
    notebooks = notebooks_of(database, course, assignment)
    if not notebooks:
        return
    items, first = layout_of(course, assignment), next(iter(notebooks))
    owned = {name: copies(database, key) for name, key in notebooks.items()}
    boxes = {
        name: stored_marks(database, key, [i for i in items.values() if i.notebook == name])
        for name, key in notebooks.items()
    }
    unnoted = ShownMarks(points={name: item.points for name, item in items.items()})
    known = class_records.people.keys() | class_records.store.folders()
    for student, copy in owned[first].items():
        if student not in known:
            continue
        shown, settled = _get_shown(database, copy) or unnoted, dict[str, str]()
        is_adopted = shown is unnoted and assignment.is_in_notebooks
        if is_adopted:
            version = adoption.version_marked(class_records, database, student)
            if version is None:
                continue
            shown = replace(shown, version=version)
            settled = adoption.left_unanswered(database, assignment, items, owned, student)
        if not (any(student in each for each in boxes.values()) or shown.marks or settled):
            continue
        marks = {}
        for name, points in shown.points.items():
            item = items.get(name) or GradebookItem(name, points, name in shown.automatic, first)
            mark = boxes.get(item.notebook, {}).get(student, {}).get(item.score_cell, Mark())
            if name in settled:
                mark = Mark(0, mark.extra_credit, mark.comment)
            noted, own = (
                shown.marks.get(name, Mark()),
                owned.get(item.notebook, {}).get(student, ""),
            )
            is_typed = mark == noted or is_adopted or has_boxes(database, own, item)
            marks[name] = mark if is_typed else noted
        marks = {name: mark for name, mark in marks.items() if mark != Mark()}
        log = of_kind(class_records.log(student), MarkDecision)
        if len(log) < shown.logged:  # The records are older than the gradebook: keep its marks.
            shown = replace(shown, logged=len(log), marks={e.item: e.mark for e in log})
        if marks != {name: mark for name, mark in shown.marks.items() if mark != Mark()}:
            entries = list(_entries(marks, shown, log))
            logged = len(log) + len(entries) if len(log) == shown.logged else shown.logged
            shown = replace(shown, logged=logged, marks=marks)
            yield _Typed(student, copy, entries, shown, list(settled.values()))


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

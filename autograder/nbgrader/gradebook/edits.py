"""Takes what was typed in formgrader into the log.

The gradebook keeps a note of the marks that we last put in it. Whatever differs from that note was
typed since. A gradebook that is deleted, emptied or restored loses or restores both together, so
that is never mistaken for an edit.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.model.grade import Mark
from autograder.nbgrader.gradebook.cells import Item, items_of
from autograder.nbgrader.gradebook.database import has_table, reading, writing
from autograder.nbgrader.gradebook.rows import copies, find_notebook, has_boxes, stored_marks
from autograder.records.formats import Marking, Occasion, Version
from autograder.records.group_marks import with_partners
from autograder.records.marking import Edit, Signature, edited
from autograder.records.store import now

if TYPE_CHECKING:
    from autograder.records.class_records import Register

FORMGRADER = "formgrader"
_NOTES = "gradekit_shown"


class Shown(Struct, frozen=True):
    """What formgrader was last given to show for one student."""

    logged: int = 0  # how many marks the log had then
    version: Version = Version()
    points: dict[str, float] = {}
    automatic: dict[str, float] = {}
    marks: dict[str, Mark] = {}


@dataclass(frozen=True)
class _Typed:
    student: str
    copy: str
    entries: list[Marking]
    shown: Shown  # once the entries are logged


def read_edits(register: "Register") -> dict[str, list[Marking]]:
    """Give the entries that formgrader's edits would add to each student's log."""
    with reading(register.course) as database:
        return _new_entries(register, list(_typed(register, database))) if database else {}


def take_in_edits(register: "Register") -> None:
    """Log formgrader's edits. Call it while holding the assignment's lock."""
    with writing(register.course) as database:
        log_edits(register, database)


def log_edits(register: "Register", database: sqlite3.Connection) -> list[str]:
    """Log the edits in an open gradebook, and say whose they were."""
    typed = list(_typed(register, database))
    logs = _new_entries(register, typed)
    for student, entries in logs.items():
        register.store.decide(student, *entries)
    for each in typed:
        set_shown(database, each.copy, each.shown)
    return sorted({*logs, *(each.student for each in typed)})


def _new_entries(register: "Register", typed: list[_Typed]) -> dict[str, list[Marking]]:
    return with_partners(register, {each.student: each.entries for each in typed if each.entries})


def set_shown(database: sqlite3.Connection, copy: str, shown: Shown) -> bool:
    """Note what a student's copy shows, and say whether that is new."""
    database.execute(f"CREATE TABLE IF NOT EXISTS {_NOTES} (copy PRIMARY KEY, shown)")
    query = f"""INSERT INTO {_NOTES} VALUES (?1, ?2)
        ON CONFLICT (copy) DO UPDATE SET shown = ?2 WHERE shown != ?2"""
    return database.execute(query, [copy, msgspec.json.encode(shown).decode()]).rowcount > 0


def _get_shown(database: sqlite3.Connection, copy: str) -> Shown | None:
    row = database.execute(f"SELECT shown FROM {_NOTES} WHERE copy = ?", [copy]).fetchone()
    return msgspec.json.decode(row[0], type=Shown) if row else None


def _typed(register: "Register", database: sqlite3.Connection) -> Iterator[_Typed]:
    notebook = find_notebook(database, register.course, register.assignment.name)
    if notebook is None:
        return
    boxes, has_notes = stored_marks(database, notebook), has_table(database, _NOTES)
    items = items_of(register.assignment)
    unnoted = Shown(points={name: item.points for name, item in items.items()})
    known = register.people.keys() | register.store.folders()
    for student, copy in copies(database, notebook).items():
        shown = (_get_shown(database, copy) if has_notes else None) or unnoted
        if student not in known or not (student in boxes or shown.marks):
            continue
        marks = {}
        for name, points in shown.points.items():
            item = items.get(name) or Item(name, points, is_code=name in shown.automatic)
            mark, noted = boxes[student].get(item.score_cell, Mark()), shown.marks.get(name, Mark())
            marks[name] = mark if mark == noted or has_boxes(database, copy, item) else noted
        marks = {name: mark for name, mark in marks.items() if mark != Mark()}
        log = [entry for entry in register.log(student) if isinstance(entry, Marking)]
        if len(log) < shown.logged:  # The records are older than the gradebook: keep its marks.
            shown = replace(shown, logged=len(log), marks=_standing(log))
        if marks != {name: mark for name, mark in shown.marks.items() if mark != Mark()}:
            entries = list(_entries(marks, shown, log))
            logged = len(log) + len(entries) if len(log) == shown.logged else shown.logged
            yield _Typed(student, copy, entries, replace(shown, logged=logged, marks=marks))


def _standing(log: list[Marking]) -> dict[str, Mark]:
    return {entry.item: entry.mark for entry in log}


def _entries(marks: dict[str, Mark], shown: Shown, log: list[Marking]) -> Iterator[Marking]:
    signed = Signature(by=FORMGRADER, at=now(), reason="")
    last = {entry.item: entry for entry in log}
    for item, points in shown.points.items():
        before, typed = shown.marks.get(item, Mark()), marks.get(item, Mark())
        unseen = [entry for entry in log[shown.logged :] if entry.item == item]
        if typed == before or typed in [entry.mark for entry in unseen]:
            continue
        edit = Edit(
            typed.score if typed.score != before.score else None,
            typed.extra_credit if typed.extra_credit != before.extra_credit else None,
            typed.comment if typed.comment != before.comment else None,
            clears_score=typed.score is None and before.score is not None,
        )
        occasion = Occasion(shown.version, points, shown.automatic.get(item))
        entry = edited(last.get(item), item, edit, occasion, signed)
        if unseen and entry.score != unseen[-1].score:
            entry = replace(entry, contested=True)
        yield entry

"""Reads one assignment as format 1 stored it, and gives each student's record in today's terms.

Format 1 kept marks in the gradebook, and logged only those from `adjust`. It shared a total among
the exercises, and took a ruling on lateness as final, whatever the extension.
"""

import sqlite3
from contextlib import suppress
from datetime import datetime, timedelta

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.base.digests import digest
from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.course.suite_files import suite_files
from autograder.model.assignment import Assignment
from autograder.model.grade import Mark
from autograder.model.judgement import Judgement
from autograder.nbgrader.gradebook.cells import cell_name, shares
from autograder.nbgrader.gradebook.database import has_table
from autograder.nbgrader.gradebook.edits import FORMGRADER, ShownMarks
from autograder.nbgrader.gradebook.rows import copies, find_notebooks, stored_marks
from autograder.records.arrivals import contents_digest
from autograder.records.basis import scoring_digest, scoring_settings
from autograder.records.disk import Disk
from autograder.records.formats import (
    AnyDecision,
    DaysLate,
    Extension,
    Grading,
    JudgementBasis,
    MarkDecision,
    Occasion,
    Selection,
    Total,
    Version,
    of_kind,
)
from autograder.records.marking import Signature, last_marks
from autograder.records.store import Store, now

_SET_ASIDE = "gradekit_marks_set_aside"  # the marks of items that had left the manifest
_EXERCISE_KEYS = ("name", "title", "points", "needs", "hints", "parts", "changes_arguments")


class _Entry(Struct):
    work: str = ""  # the digest of the work that a mark was for


class _Grading(Struct):
    counted: str = ""  # the digest of the work that formgrader shows


class _OldJudgement(Struct):
    work: msgspec.Raw
    judgement: Judgement
    judged_at: datetime


class Converted(Struct, frozen=True):
    """One student's record in the current format."""

    log: list[AnyDecision]
    grading: Grading | None
    shown: ShownMarks


class FormatOne:
    """One assignment's old records. Its manifest may be gone."""

    def __init__(
        self, course: Course, disk: Disk, name: str, database: sqlite3.Connection | None
    ) -> None:
        self.store = Store(disk, name)
        self._points: dict[str, float] = {}
        self._basis: JudgementBasis | None = None
        self._policy = course.policy(name)
        if name in course.assignment_names():
            assignment = course.assignment(name)
            self._points = {item.name: item.points for item in assignment.items.values()}
            self._basis = _basis(course, assignment)
        notebook = None
        with suppress(GraderError):  # The name is taken by an assignment of nbgrader's own.
            notebook = find_notebooks(database, course, name).get(name) if database else None
        self.copies = copies(database, notebook) if database and notebook else {}
        self._marks = _gradebook_marks(database, name, notebook) if database and notebook else {}

    def convert(self, student: str) -> Converted:
        """Give the student's log and results, with the marks that the gradebook held."""
        disk, log = self.store.disk, self.store.decisions(student)
        works = disk.load(self.store.path(student, "decisions"), list[_Entry], [])
        for index, entry in enumerate(log):
            if isinstance(entry, MarkDecision):
                occasion = self._occasion(student, works[index].work, entry.item, entry.at)
                log[index] = replace(entry, occasion=occasion)
            elif isinstance(entry, DaysLate | Selection):
                log[index] = replace(entry, folder=student)
        counted = (disk.recall(self.store.path(student, "grading"), _Grading) or _Grading()).counted
        signed = Signature(by="gradekit", at=now(), reason="as it stood in format 1")
        logged = {item: entry.mark for item, entry in last_marks(log).items()}
        names = {cell_name(item): item for item in (*self._points, *logged)}
        typed = {names.get(c, c): mark for c, mark in self._marks.get(student, {}).items()}
        if student in self.copies:
            for item in sorted(typed.keys() | logged.keys()):
                mark = typed.get(item, Mark())
                if mark != logged.get(item, Mark()):
                    occasion = self._occasion(student, counted, item, None)
                    values = mark.score, mark.extra_credit, mark.comment
                    by_formgrader = Signature(by=FORMGRADER, at=now(), reason="")
                    log.append(MarkDecision(item, *values, occasion, **by_formgrader))
        log += self._total(log, signed)
        log += self._lateness(student, log, signed)
        version = self._version(student, counted)
        stored = self.store.judgement(student, version.judgement_key)
        shown = ShownMarks(
            len(of_kind(log, MarkDecision)),
            version,
            self._points,
            {r.name: r.score for r in stored.judgement.exercises} if stored else {},
            {item: mark for item, mark in typed.items() if item in self._points},
        )
        return Converted(log, self._grading(student), shown)

    def _grading(self, student: str) -> Grading | None:
        """Give the student's results. One that was current then is current now."""
        results, current = dict(self.store.grading(student).results), self._basis
        for number, result in results.items():
            old = result.basis
            if current and (old.suite, old.settings) == (current.suite, current.settings):
                results[number] = replace(result, basis=replace(old, scoring=current.scoring))
        return Grading(results) if results else None

    def _version(self, student: str, work: str) -> Version:
        results = self.store.grading(student).results
        for submission in reversed(self.store.withdrawn(student) + self.store.submissions(student)):
            result = results.get(submission.number)
            if result and result.work == work:
                return Version(contents_digest(submission), student, result.judgement_key)
        return Version(work)

    def _occasion(self, student: str, work: str, item: str, at: datetime | None) -> Occasion:
        """Describe what a mark was for, by the last result before `at`, or else the current one."""
        version = self._version(student, work)
        stored = self.store.judgement(student, version.judgement_key)
        judgement = stored.judgement if stored else None
        if at and stored and stored.judged_at > at:
            judgement = self._judgement_at(student, work, at) or judgement
        for result in judgement.exercises if judgement else []:
            if result.name == item:
                return Occasion(version, result.max_score, result.score)
        return Occasion(version, self._points.get(item))

    def _judgement_at(self, student: str, work: str, at: datetime) -> Judgement | None:
        disk = self.store.disk
        paths = (disk.root / self.store.path(student, "attempts/any")).parent.glob("*.json")
        found = (disk.recall(str(path.relative_to(disk.root)), _OldJudgement) for path in paths)
        earlier = [j for j in found if j and j.judged_at <= at and digest(bytes(j.work)) == work]
        return max(earlier, key=lambda j: j.judged_at).judgement if earlier else None

    def _total(self, log: list[AnyDecision], signed: Signature) -> list[AnyDecision]:
        """Turn marks that one command shared out by points into the total that was given."""
        last = last_marks(log)
        entries = [last[item] for item, points in self._points.items() if points and item in last]
        scores = {entry.item: entry.score for entry in entries if entry.score is not None}
        total = round(sum(scores.values()), 4)
        if len(entries) < 2 or scores != shares(total, self._points):
            return []
        first, times = entries[0], [entry.at for entry in entries]
        if max(times) - min(times) > timedelta(milliseconds=100) or first.by == FORMGRADER:
            return []
        if first.occasion.automatic is not None or any(e.extra_credit for e in last.values()):
            return []
        occasion = Occasion(first.occasion.version, sum(self._points.values()))
        cleared = [MarkDecision(entry.item, comment=entry.comment, **signed) for entry in entries]
        return [*cleared, Total(total, occasion, by=first.by, at=now(), reason=first.reason)]

    def _lateness(self, student: str, log: list[AnyDecision], signed: Signature) -> list[DaysLate]:
        """Rule again on work with an extension, so that it costs what it did."""
        extension = next((d for d in reversed(log) if isinstance(d, Extension)), None)
        if not (extension and extension.granted):
            return []
        forgiven, due = extension.days, self._policy.due
        if extension.until and due:
            local = extension.until.astimezone(self._policy.zone)
            forgiven = max((local - due.astimezone(self._policy.zone)).days, 0)
        ruled = {d.submission: d.days for d in of_kind(log, DaysLate)}
        rulings = []
        for submission in self.store.submissions(student):
            days = ruled.get(submission.number)
            if days or (days is None and submission.origin.flagged_late):
                late = (days or 0) + forgiven
                rulings.append(DaysLate(submission.number, late, student, **signed))
        return rulings


def _basis(course: Course, assignment: Assignment) -> JudgementBasis:
    """Give what version 0.1.0 would call the basis of the course as it is now."""
    files = {path: digest(data) for path, data in suite_files(course, assignment).items()}
    exercises = [
        {key: getattr(exercise, key) for key in _EXERCISE_KEYS} | {"hints": ()}
        for exercise in assignment.exercises.values()
    ]
    settings = digest([*scoring_settings(course, assignment), "0.1.0"])
    suite = digest([files, exercises])
    return JudgementBasis(suite, settings, True, scoring_digest(course, assignment))


def _gradebook_marks(
    database: sqlite3.Connection, name: str, notebook: str
) -> dict[str, dict[str, Mark]]:
    marks = stored_marks(database, notebook)
    if has_table(database, _SET_ASIDE):
        query = f"SELECT student, cell, score, extra, comment FROM {_SET_ASIDE} WHERE name = ?"
        for student, cell, *mark in database.execute(query, [name]):
            marks[student].setdefault(cell, Mark(*mark))
    return marks

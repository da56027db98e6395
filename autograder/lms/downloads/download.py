"""Reads a folder or a platform's download as one submission after another."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.base.names import distinct_ids, storable
from autograder.intake import limits
from autograder.intake.entries import ZIP_ERRORS, DiskEntry, Entry, Unreadable, ZipEntry
from autograder.intake.gather import Gatherer
from autograder.lms.downloads.layout import Stray, sort_out
from autograder.lms.downloads.platforms import Labelled
from autograder.model.assignment import Assignment
from autograder.model.grade import Person
from autograder.model.submission import Origin, Submission, SubmittedFile
from autograder.records.matching import PeopleIndex


@dataclass(frozen=True)
class _Unread:
    """A submission whose files have been found and not yet read."""

    origin: Origin
    entries: list[tuple[str, Entry]]  # by the student's own name; "" for a folder of their files
    held: str = ""


@dataclass(frozen=True)
class Download:
    """The submissions in a download, and the entries that are nobody's.

    Iterating reads one submission at a time. Each student's come together, oldest first.
    """

    strays: list[Stray]
    _unread: list[_Unread]

    def __iter__(self) -> Iterator[Submission]:
        return map(_read, self._unread)


def read_source(
    path: Path, assignment: Assignment, timezone: tzinfo, roster: Iterable[Person] = ()
) -> Download:
    """Open a folder or a zip of students' work.

    `timezone` is the course's, in which a platform writes its times. The `roster` settles names
    that can be read in two ways.
    """
    try:
        labelled, strays = sort_out(_open(path), assignment, PeopleIndex(roster))
    except Unreadable as why:
        raise GraderError(
            f"{path} was not read, because {why}. Name another folder or zip."
        ) from None
    if not labelled:
        raise GraderError(
            f"{path} holds no student's work. Name a download from Canvas, Moodle, Blackboard, "
            "Brightspace or ILIAS, or a folder with one subfolder per student, named by student id."
        )
    ids = distinct_ids(label.student for label, _ in labelled)
    students: dict[str, dict[str, Labelled]] = defaultdict(lambda: defaultdict(list))
    for label, entry in labelled:
        students[ids[label.student]][label.attempt].append((label, entry))
    unread = [
        submission
        for student in sorted(students)
        for submission in _in_order(student, list(students[student].values()), timezone)
    ]
    return Download(strays, unread)


def read_folder(folder: Path, origin: Origin) -> Submission:
    """Read one student's folder. If `folder` is itself a link, the submission is held."""
    return _read(_Unread(origin, [("", DiskEntry.at(folder))]))


def _open(path: Path) -> Entry:
    if path.is_dir():
        return DiskEntry.at(path.resolve())
    if not path.is_file():
        raise GraderError(f"{path} is not a folder or a zip. Check the path.")
    try:
        return ZipEntry.root(path.name, zipfile.ZipFile(path))
    except ZIP_ERRORS:
        raise GraderError(
            f"{path} cannot be read as a zip. Download it again, or name a folder with one "
            "subfolder per student."
        ) from None


def _in_order(student: str, groups: list[Labelled], timezone: tzinfo) -> Iterator[_Unread]:
    held = ""
    if len(groups) > 1 and any(group[0][0].time is None for group in groups):
        held = "There are several attempts, and the dates in their names cannot be put in order."
    for group in sorted(groups, key=lambda group: group[0][0].time or datetime.min):
        # Moodle has a folder for each kind of submission. Feedback goes in the one for files.
        label, first = min(group, key=lambda item: "assignsubmission_file" not in item[1].name)
        origin = Origin(
            student,
            storable(label.name),
            label.platform,
            storable(first.name),
            label.time.replace(tzinfo=timezone) if label.time else None,
            any(label.late for label, _ in group),
            max((label.attachment for label, _ in group if label.attachment), default=None),
            tuple(storable(entry.name) for label, entry in group if label.attachment),
            storable(label.group),
        )
        yield _Unread(origin, [(label.file, entry) for label, entry in group], held)


def _read(submission: _Unread) -> Submission:
    named: list[tuple[str, Entry]] = []
    left_out = []
    for name, entry in submission.entries:
        if isinstance(entry, ZipEntry) and entry.escapes:
            held = f"{storable(entry.name)} has a path that leads outside the zip."
            return Submission(submission.origin, (), held)
        try:
            if entry.is_folder and not name:
                children = entry.children(limits.SUBMISSION_ENTRIES)
                named += [(child.name, child) for child in children]
            else:
                named.append((name or entry.name, entry))
        except Unreadable as why:
            left_out.append(SubmittedFile(f"{storable(entry.name)}/", None, str(why)))
    gatherer = Gatherer(entries_left=limits.SUBMISSION_ENTRIES - len(named))
    return Submission(submission.origin, (*gatherer.gather(named), *left_out), submission.held)

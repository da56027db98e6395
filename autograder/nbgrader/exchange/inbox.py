"""Reads what students have submitted to nbgrader's exchange.

A student's own process names the folder, so its id and its time are only claims.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from autograder.base.dates import read_deadline, spell
from autograder.base.errors import GraderError
from autograder.base.names import safe_id, storable
from autograder.course.directory import Course
from autograder.lms.downloads.download import read_folder
from autograder.model.assignment import Assignment
from autograder.model.submission import Origin, Submission
from autograder.nbgrader.exchange.settings import exchange_step
from autograder.nbgrader.formgrader.folders import TIMESTAMP, without_timestamp
from autograder.nbgrader.opening import open_records
from autograder.records.formats import StoredSubmission
from autograder.records.store import Store

PLATFORM = "exchange"
_CLOCK_DRIFT = timedelta(minutes=10)


@dataclass(frozen=True)
class _Entry:
    path: Path
    status: os.stat_result
    claimed: str
    owner: str
    time: datetime


@dataclass
class Inbox:
    """The submissions in the exchange. Iterating reads a student's together, oldest first."""

    store: Store
    entries: list[_Entry] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # for staff: what was left, or is in doubt

    def __iter__(self) -> Iterator[Submission]:
        for entry in sorted(self.entries, key=lambda entry: (entry.claimed, entry.time)):
            # The student can go on changing the folder, so what was first collected stands.
            if known := self.collected(entry):
                yield self.store.submission(known)
                continue
            student, name = safe_id(entry.claimed), storable(entry.path.name)
            origin = Origin(student, "", PLATFORM, name, entry.time)
            yield without_timestamp(read_folder(entry.path, origin))

    def collected(self, entry: _Entry) -> StoredSubmission | None:
        """Find the submission that was collected from this folder before, if any."""
        stored, name = self.store.submissions(safe_id(entry.claimed)), storable(entry.path.name)
        return next((each for each in stored if each.origin.entry == name), None)


def read_exchange(course: Course, assignment: Assignment) -> Inbox:
    """Open the submissions in the exchange that the course's configuration names."""
    from nbgrader.exchange.default import ExchangeCollect

    name = assignment.name
    return read_inbound(course, name, exchange_step(ExchangeCollect, course, name))


def read_inbound(course: Course, name: str, settings: Any) -> Inbox:
    """Open the submissions in the exchange of `settings`, nbgrader's `ExchangeCollect`."""
    inbound = Path(settings.root, settings.coursedir.course_id, "inbound")
    if not inbound.is_dir():
        raise GraderError(
            f"There is no exchange at {inbound}. Name a folder or zip to collect, run "
            f"`grader release {name} --exchange` first, or set c.Exchange.root in "
            "nbgrader_config.py."
        )
    inbox, zones = Inbox(Store(open_records(course), name)), [course.zone]
    with suppress(KeyError, ValueError):
        zones.append(ZoneInfo(settings.timezone))
    pattern = re.compile(rf"(.+?)\+{re.escape(name)}\+(.+?)(?:\+[\w-]{{12}})?")
    found = []
    for path in sorted(inbound.iterdir()):
        named = pattern.fullmatch(path.name)
        if not named:
            continue
        time = _time(named[2], zones)
        if not time:
            inbox.notices.append(f"Left {path}: the time in its name cannot be read.")
        elif not path.is_symlink() and not os.path.lexists(path / TIMESTAMP):
            inbox.notices.append(f"Left {path}: it is unreadable, or not fully submitted yet.")
        else:
            status = path.lstat()
            found.append(_Entry(path, status, named[1], _account(status.st_uid), time))
    inbox.entries = _genuine(found, inbox) if settings.check_owner else found
    for entry in inbox.entries:
        changed = datetime.fromtimestamp(entry.status.st_ctime, UTC)
        if changed > entry.time + _CLOCK_DRIFT and not inbox.collected(entry):
            inbox.notices.append(
                f"{entry.claimed} claims {spell(entry.time, course.zone)}, but the folder changed "
                f"at {spell(changed, course.zone)}. The claim counts; "
                f"`grader adjust {name} STUDENT --days-late N` overrules it."
            )
    return inbox


def _genuine(entries: list[_Entry], inbox: Inbox) -> list[_Entry]:
    """Keep the entries that the student they name owns, or our own account if they own none.

    On a hub that runs everyone as one account, the owner says nothing.
    """
    proven = {entry.claimed for entry in entries if entry.owner == entry.claimed}
    kept, on_trust = [], set()
    for entry in entries:
        if entry.owner == entry.claimed:
            kept.append(entry)
        elif entry.status.st_uid == os.getuid() and entry.claimed not in proven:
            kept.append(entry)
            if not inbox.collected(entry):
                on_trust.add(entry.claimed)
        else:
            inbox.notices.append(
                f"Left {entry.path}: it claims to be from {entry.claimed}, but {entry.owner} owns "
                "it. If accounts here are not named by student id, set "
                "c.ExchangeCollect.check_owner = False in nbgrader_config.py."
            )
    if on_trust:
        names = ", ".join(sorted(on_trust)[:10]) + (", ..." if len(on_trust) > 10 else "")
        inbox.notices.append(
            f"Your own account owns what came from {names}, so who sent it could not be checked."
        )
    return kept


def _account(uid: int) -> str:
    import pwd

    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"user {uid}"


def _time(text: str, zones: list[ZoneInfo]) -> datetime | None:
    """Read a time from a folder's name, whose zone is an abbreviation of one of `zones`."""
    for zone in zones:
        with suppress(GraderError):
            return read_deadline(text, zone, "").astimezone(UTC)
    return None

"""How each learning platform names the files of a download."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from dateutil.parser import parse as parse_date

from autograder.intake.entries import Entry

_CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?anon_(?P<anonymous>[A-Za-z0-9]{5})"
    r"|(?P<name>[^.]*?)(?P<late>_LATE)?_(?P<user>[1-9]\d*))"
    r"_(?:(?P<attachment>\d{1,30})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
# Only the folder of those who are in no group has no number.
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(
    r"(?P<who>.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<user>\d+)-\d+ - (?:(?P<org_id>[A-Za-z]*\d+) - )?(?P<name>.+?) ?- "
    r"(?P<day>(?:(?! - ).){0,20}?\d{4}(?:(?! - ).){0,12}?) (?P<clock>\d{1,2}[:_]?\d\d)"
    r"(?P<half> ?[AaPp]\.?[Mm]\.?)?(?: - (?P<file>.+))?"
)
_LONGEST_NAME = 1_000


@dataclass(frozen=True)
class Label:
    """What the name of one top-level entry says."""

    platform: str
    student: str
    file: str = ""  # the student's own name for it; empty for a folder that the platform made
    name: str = ""
    attempt: str = ""
    time: datetime | None = None  # on the course's wall clock
    late: bool = False
    attachment: int | None = None
    group: str = ""


Labelled = list[tuple[Label, Entry]]


def read_labels(entry: str, is_folder: bool) -> dict[str, Label]:
    """Give each platform's reading of a name, the most distinctive first.

    A student can name a file so that it fits several. The rest of the download then decides.
    """
    if len(entry) > _LONGEST_NAME:
        return {}
    readers = {_MOODLE: _moodle, _BRIGHTSPACE: _brightspace, _BLACKBOARD: _blackboard}
    if not is_folder:
        readers[_CANVAS] = _canvas
    labels = (read(found) for shape, read in readers.items() if (found := shape.fullmatch(entry)))
    return {label.platform: label for label in labels if label}


def relabel(labelled: Labelled, platform: str, change: Callable[[Label], Label]) -> Labelled:
    """Apply `change` to the labels of one platform, and keep the others as they are."""
    return [(change(old) if old.platform == platform else old, entry) for old, entry in labelled]


def participant_id(number: str) -> str:
    """Make an id of Moodle's participant number, with a prefix so that it matches no user's id."""
    return f"participant-{number}"


def is_anonymous(student: str) -> bool:
    """Say whether an id is from one of Canvas's anonymous downloads."""
    return bool(re.fullmatch(r"anon-[A-Za-z0-9]{5}(-[0-9a-f]{8})?", student))


def _canvas(found: re.Match[str]) -> Label:
    student = found["user"] or f"anon-{found['anonymous']}"
    file, late = found["file"] or found["page"], bool(found["late"] or found["early"])
    attachment = int(found["attachment"]) if found["attachment"] else None
    return Label("canvas", student, file, found["name"] or "", late=late, attachment=attachment)


def _moodle(found: re.Match[str]) -> Label:
    file, name = found["file"] or "", found["name"]
    if found["id"]:
        return Label("moodle", participant_id(found["id"]), file, name)
    return Label("moodle", "group-default", file, name, group=name)


def _blackboard(found: re.Match[str]) -> Label | None:
    """Read Blackboard's name. `student` stays `<title>_<username>` until `titles` parts them."""
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return Label("blackboard", found["who"], found["file"] or "", attempt=found["time"], time=time)


def _brightspace(found: re.Match[str]) -> Label:
    digits = re.sub(r"\D", "", found["clock"])
    written = f"{found['day']} {digits[:-2]}:{digits[-2:]}{found['half'] or ''}"
    student = found["org_id"] or found["user"]
    file = found["file"] or ""
    return Label("brightspace", student, file, found["name"], attempt=written, time=_time(written))


def _time(written: str) -> datetime | None:
    """Read a time, or give None if its day is in doubt, as with 01-02-2025 or an unknown month."""
    if not re.match(r"\d{4}-|\d{0,2} ?[A-Za-z]{3}", written):
        return None
    try:
        early, late = (
            parse_date(written, default=datetime(2000, n, n), ignoretz=True) for n in (1, 2)
        )
    except (ValueError, OverflowError):
        return None
    return early if early == late else None

"""Takes in the times, drafts, extensions and groups of Moodle's grading worksheet."""

from typing import TYPE_CHECKING

from msgspec import Struct

from autograder.base.names import safe_id
from autograder.base.wording import counted
from autograder.course.directory import Course
from autograder.model.grade import Person
from autograder.nbgrader.opening import open_class, open_records
from autograder.records.class_records import ClassRecords
from autograder.records.disk import Disk
from autograder.records.formats import AnyDecision, Extension, Member, Reported, Timing, of_kind
from autograder.records.group_names import GroupNames
from autograder.records.marking import Signature
from autograder.records.matching import PeopleIndex
from autograder.records.record import Record
from autograder.records.store import now

if TYPE_CHECKING:
    from autograder.lms.sheets.rows import SheetRows

_WAITING = "worksheets.json"


class _Waiting(Struct, frozen=True):
    """A worksheet that came before its download."""

    rows: list[Reported]
    by: str


def take_in_worksheet(course: Course, sheet: "SheetRows", *, by: str) -> str:
    """Give a worksheet to the assignment that it is for, and say in a sentence what was done."""
    rows, disk = reported(sheet), open_records(course)
    all_records = [open_class(course, name, disk) for name in course.assignment_names()]
    fitting = [class_records for class_records in all_records if _fit(class_records, rows)]
    if not fitting:
        with disk.writing("the roster"):
            ids = {row.person.id for row in rows}
            others = [w for w in _waiting(disk) if ids.isdisjoint(r.person.id for r in w.rows)]
            disk.save(_WAITING, [*others, _Waiting(rows, by)], durable=True)
        return "The worksheet's times, drafts and groups will count once its download is collected."
    class_records = max(fitting, key=lambda each: (_fit(each, rows), _last_collected(each)))
    name = class_records.assignment.name
    sentence = f"Took {enter_worksheet(class_records, rows, by)} for {name}."
    if len(fitting) > 1:
        sentence += " For another assignment, use: grader adjust NAME --from FILE"
    return sentence


def take_in_if_it_fits(course: Course, name: str, sheet: "SheetRows", *, by: str) -> str:
    """Take in a worksheet if it is plainly this assignment's. Give its summary, or else ""."""
    class_records, rows = open_class(course, name), reported(sheet)
    return enter_worksheet(class_records, rows, by) if _fit(class_records, rows) else ""


def take_in_waiting_worksheet(course: Course, name: str, disk: Disk) -> None:
    """Take in the worksheet that came before this assignment's download, if one did."""
    for waiting in reversed(_waiting(disk)):
        class_records = open_class(course, name, disk)
        if _fit(class_records, waiting.rows):
            with disk.writing("the roster"):
                enter_worksheet(class_records, waiting.rows, waiting.by)
                disk.save(_WAITING, [w for w in _waiting(disk) if w != waiting], durable=True)
            return


def reported(sheet: "SheetRows") -> list[Reported]:
    """Keep what the records need of a worksheet's rows."""
    return [Reported(r.person, r.submitted_at, r.draft, r.extension_until) for r in sheet.rows]


def enter_worksheet(class_records: ClassRecords, rows: list[Reported], by: str) -> str:
    """Store a worksheet's groups and log what is news. Give a count of what the sheet holds."""
    with class_records.store.disk.writing(class_records.assignment.name):
        _enter(class_records, rows, by)
    times, drafts = sum(bool(row.submitted_at) for row in rows), sum(row.draft for row in rows)
    groups = len({row.person.group for row in rows} - {""})
    return f"{counted(times, 'time')}, {counted(drafts, 'draft')} and {counted(groups, 'group')}"


def _enter(class_records: ClassRecords, rows: list[Reported], by: str) -> None:
    store = class_records.store
    members = [Member(row.person, "participants") for row in rows]
    if any(row.person.group for row in rows):
        members += [Member(row.person, "worksheet") for row in rows]
    store.add_members(members)
    class_records = open_class(class_records.course, class_records.assignment.name, store.disk)
    signed = Signature(by=by, at=now(), reason="from Moodle's worksheet")
    everyone = class_records.seating.everyone
    directory = PeopleIndex(everyone.values())
    for row in rows:
        participant = _participant(row.person)
        person = everyone.get(participant) or directory.find_id(participant)
        record = class_records.record(person.id if person else participant)
        times = [t.submitted_at for t in of_kind(record.decisions, Timing) if t.submitted_at]
        is_outdated = row.submitted_at and times and row.submitted_at < times[-1]
        log = [] if is_outdated else timing_entries(record, row, signed)
        log += _extension_entries(record, row, signed)
        if log:
            store.decide(record.person.id, *log)


def timing_entries(record: Record, row: Reported, signed: Signature) -> list[AnyDecision]:
    """Give the entry for a row's time and draft, unless the log has it already."""
    own = record.folders.get(record.person.id) or record.submissions
    folder, newest = (own[-1].origin.student, own[-1].number) if own else ("", 0)
    last = record.last(Timing)
    if not (row.submitted_at or row.draft or (last and last.draft)):
        return []
    new = Timing(row.submitted_at, row.draft, folder, newest, **signed)
    return [] if last and last.says_the_same_as(new) else [new]


def _extension_entries(record: Record, row: Reported, signed: Signature) -> list[AnyDecision]:
    """Give the entry for Moodle's extension, unless it is logged or would shorten one of ours."""
    until = row.extended_until
    seen = [entry.until for entry in of_kind(record.decisions, Extension)]
    if not until or until in seen or (record.due and until <= record.due):
        return []
    return [Extension(0, until, **signed)]


def _participant(person: Person) -> str:
    ids = person.id, *person.other_ids
    return next((known for known in ids if known.startswith("participant-")), safe_id(ids[0]))


def _fit(class_records: ClassRecords, rows: list[Reported]) -> int:
    """Rate how surely a worksheet is this assignment's.

    It is 2 where participants' numbers show it, 1 where groups' names hint at it, and else 0.
    """
    origins = [origin for origin in class_records.origins.values() if origin.platform == "moodle"]
    if not origins:
        return 0
    participants, members = PeopleIndex(row.person for row in rows), class_records.store.members()
    earlier = [_participant(member.person) for member in members if member.source == "participants"]
    if any(map(participants.find, origins)) or any(map(participants.find_id, earlier)):
        return 2
    names = GroupNames(row.person.group for row in rows)
    return int(not earlier and any(origin.name in names for origin in origins))


def _last_collected(class_records: ClassRecords) -> float:
    submissions = class_records.store.newest_submissions().values()
    return max(submission.collected_at for submission in submissions).timestamp()


def _waiting(disk: Disk) -> list[_Waiting]:
    return disk.load(_WAITING, list[_Waiting], [])

"""The feedback as one zip, named as the platform that the work came from wants it."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.lms.downloads.platforms import is_anonymous
from autograder.lms.feedback import uploads
from autograder.model.grade import Grade, Person, Status
from autograder.model.submission import SubmittedFile
from autograder.records.class_records import ClassRecords
from autograder.records.formats import StoredSubmission
from autograder.records.group_names import GroupNames
from autograder.records.record import Record

_ADVICE = {
    "canvas": "In Canvas, open the assignment and choose Re-Upload Submissions.",
    "moodle": "In Moodle, choose Upload multiple feedback files in a zip.",
    "brightspace": "In Brightspace, open the submissions and choose Add Feedback Files.",
    "blackboard": "Blackboard takes no zip of feedback: attach each page to its attempt.",
    "ilias": "It has a folder for each student, named as in ILIAS's download.",
}
_ANONYMOUS = "These names have no user id, so check Canvas's report for files that it ignored."
_MAY_DIFFER = ("marks", "total", "lateness", "comment", "status", "deduction", "deduction_comment")
_NOT_ALIKE = (
    "Marks, comments and lateness that are not the same for every member are left off this page, "
    "so your own grade may differ."
)


@dataclass
class FeedbackZip:
    """What was packed, and how to hand it back."""

    path: Path
    packed: int = 0
    left_out: list[str] = field(default_factory=list)  # sentences
    advice: str = ""


@dataclass(frozen=True)
class _Delivery:
    """One page, and the submission that it answers."""

    reader: Person
    page: str
    submission: StoredSubmission
    is_theirs: bool  # or else a partner handed it in
    graded_file: str


class _Undeliverable(Exception):
    """A page cannot be packed. The message continues a sentence that starts with the id."""


def write_feedback_zip(class_records: ClassRecords) -> FeedbackZip:
    """Pack an assignment's feedback pages into one zip.

    They are read one by one, since a large class's would not fit in memory.
    """
    name = class_records.assignment.name
    result = FeedbackZip(class_records.course.root / "feedback" / f"{name}-feedback.zip")
    result.path.parent.mkdir(exist_ok=True)
    partial, advice = result.path.with_name(f".{result.path.name}.partial"), {}
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            for delivery in _deliveries(class_records):
                origin = delivery.submission.origin
                try:
                    _pack(archive, class_records, delivery)
                except _Undeliverable as why:
                    result.left_out.append(f"{delivery.reader.id} {why}.")
                    continue
                result.packed += 1
                advice[origin.platform] = _ADVICE.get(origin.platform, "")
                if is_anonymous(origin.student):
                    advice["anonymous"] = _ANONYMOUS
        if not result.packed:
            says = result.left_out or [f"Run `grader grade {name}` first."]
            raise GraderError("\n".join(["There is no feedback to pack.", *says]))
        partial.replace(result.path)
    finally:
        partial.unlink(missing_ok=True)
    result.advice = " ".join(filter(None, advice.values())) or "It has a folder for each student."
    return result


def _deliveries(class_records: ClassRecords) -> Iterator[_Delivery]:
    for group in class_records.groups:
        records = [class_records.record(person.id) for person in group.members]
        counted = records[0].counted
        if counted and group.name and GroupNames([group.name]).of(counted.origin):
            # The platform shows one file to the whole group.
            page = _group_page(class_records, [record.grade for record in records])
            yield _Delivery(Person(group.name), page, counted, True, _graded_file(records[0]))
            continue
        for record in records:
            if record.counted:
                yield _own_delivery(class_records, record, record.counted)


def _own_delivery(
    class_records: ClassRecords, record: Record, counted: StoredSubmission
) -> _Delivery:
    path = class_records.course.feedback_page(class_records.assignment.name, record.person.id)
    page = path.read_text(encoding="utf-8") if path.is_file() else ""
    submissions = (counted, *reversed(record.submissions))
    own = next((one for one in submissions if one.origin.student == record.person.id), None)
    return _Delivery(record.person, page, own or counted, own is not None, _graded_file(record))


def _graded_file(record: Record) -> str:
    return record.attempt.work.main.name if record.attempt else ""


def _group_page(class_records: ClassRecords, members: list[Grade]) -> str:
    """Make a page of what all the members have in common, with nothing that is for one alone."""
    from autograder.pages.feedback import feedback_page

    # That one member is excused is not for the others to read.
    first = min(members, key=lambda m: (m.status is not Status.GRADED, m.status is Status.EXCUSED))

    def is_shared(attribute: str) -> bool:
        return all(getattr(member, attribute) == getattr(first, attribute) for member in members)

    marks = {
        item: mark
        for item, mark in first.marks.items()
        if all(member.marks.get(item) == mark for member in members)
    }
    is_alike = all(map(is_shared, _MAY_DIFFER))
    comments = [first.comment] * is_shared("comment") + [_NOT_ALIKE] * (not is_alike)
    shared = replace(
        first,
        person=Person(first.group),
        group="",
        partners=(),
        marks=marks,
        total=first.total if is_shared("total") else None,
        lateness=first.lateness if is_shared("lateness") else None,
        comment=" ".join(filter(None, comments)),
        slip_balance=first.slip_balance if is_shared("slip_balance") else None,
    )
    if not (is_shared("deduction") and is_shared("deduction_comment")):
        shared = replace(shared, deduction=0, deduction_comment="")
    if not is_shared("lateness"):
        shared = replace(shared, slip_balance=None)
    has_no_score = shared.total is None and None in map(shared.points, shared.assignment.exercises)
    if shared.status is Status.GRADED and has_no_score:
        shared = replace(shared, status=Status.HELD, reason="Each member is marked separately.")
    return feedback_page(shared, class_records.course.settings.title)


def _pack(archive: zipfile.ZipFile, class_records: ClassRecords, delivery: _Delivery) -> None:
    origin, name = delivery.submission.origin, class_records.assignment.name
    if not delivery.page:
        raise _Undeliverable("has no feedback page yet")
    if origin.platform in ("canvas", "moodle", "brightspace") and not delivery.is_theirs:
        member = uploads.participant_page_name(delivery.reader)
        if origin.platform != "moodle" or not member:
            platform = origin.platform.title()
            raise _Undeliverable(f"handed in through a partner, so {platform} has no place for it")
        archive.writestr(member, delivery.page)
    elif origin.platform == "canvas":
        _pack_for_canvas(archive, class_records, delivery)
    elif origin.platform in _ADVICE and delivery.is_theirs:
        archive.writestr(uploads.page_name(origin), delivery.page)
    else:
        archive.writestr(f"{delivery.reader.id}/{name}.html", delivery.page)


def _pack_for_canvas(
    archive: zipfile.ZipFile, class_records: ClassRecords, delivery: _Delivery
) -> None:
    from autograder.lms.feedback.canvas_files import can_carry_feedback, in_form_of

    names = uploads.canvas_names(delivery.submission.origin)
    if not names:
        raise _Undeliverable("handed in no file, so Canvas cannot take a page for them")
    usable = sorted(
        filter(can_carry_feedback, names),
        key=lambda name: (name != delivery.graded_file, name.lower().endswith(".pdf")),
    )
    if not usable:
        raise _Undeliverable(
            f"would get the feedback named {next(iter(names))}, which would not open. "
            "Attach their page to a comment"
        )
    files = class_records.store.submission(delivery.submission).files
    file = next((file for file in files if file.path == usable[0]), SubmittedFile(usable[0], None))
    archive.writestr(names[usable[0]], in_form_of(file, delivery.page))

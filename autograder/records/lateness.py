"""When a submission came, by its platform, a sheet or a ruling, and how late that makes it."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from autograder.model.grade import Lateness
from autograder.records.formats import AnyDecision, DaysLate, Extension, StoredSubmission, Timing

if TYPE_CHECKING:
    from autograder.records.record import Record

_FLAGGED = Lateness(None, 0, "The platform marked this as late, without saying how late.")
_REPLACED = Lateness(None, 0, "This replaced earlier work, and it is not known how late it came.")


def lateness_of(record: "Record", submission: StoredSubmission) -> Lateness | None:
    """Say how late a submission is for this student. `days` is None if nobody has said."""
    ruled = ruled_days(record.decisions, submission)
    time, due = time_of(record, submission), record.due
    if ruled is None and time and due:
        return record.policy.lateness(record.policy.days_late(time, due), due)
    if ruled is None:
        ruled = ruled_days(list(record.shared(DaysLate)), submission)
    if ruled is not None:
        return record.policy.lateness(_after_extension(record, ruled), due)
    if source := _taken_from(record, submission):
        return lateness_of(record, source)
    extension = record.last(Extension)
    if submission.origin.flagged_late:
        is_moot = extension and extension.granted and not record.policy.charges
        return None if is_moot else _FLAGGED
    is_in_doubt = record.policy.charges and _may_be_a_late_replacement(record, submission)
    return _REPLACED if is_in_doubt else None


def ruled_days(log: list[AnyDecision], submission: StoredSubmission) -> int | None:
    """Find how late staff last said that this submission is."""
    wanted = submission.origin.student, submission.number
    for entry in reversed(log):
        if isinstance(entry, DaysLate) and (entry.folder, entry.submission) == wanted:
            return entry.days
    return None


def time_of(record: "Record", submission: StoredSubmission) -> datetime | None:
    """Give the time at which the work was handed in, if a sheet or its platform tells it."""
    timing = timing_of(record, submission)
    return (timing.submitted_at if timing else None) or submission.origin.submitted_at


def escapes_the_due_date(record: "Record", submission: StoredSubmission) -> bool:
    """Say whether a submission counts as on time only because it came with no time."""
    if not (record.due and _is_untimed(record, submission)):
        return False
    return not (_taken_from(record, submission) or record.lateness(submission))


def _is_untimed(record: "Record", submission: StoredSubmission) -> bool:
    """Say whether nothing tells if a submission is late.

    Canvas always tells: work that it does not flag as late is on time.
    """
    if submission.origin.platform == "canvas" or time_of(record, submission):
        return False
    return ruled_days(list(record.shared(DaysLate)), submission) is None


def timing_of(record: "Record", submission: StoredSubmission) -> Timing | None:
    """Find what a sheet says of this submission.

    A sheet speaks of the newest work, and may be taken in before or after the download that has
    it. So the last one goes to the next submission, if this one has another time or was
    collected before it.
    """
    folder = submission.origin.student
    timings = [timing for timing in record.shared(Timing) if timing.folder in ("", folder)]
    if not timings:
        return None
    submissions, previous = record.folders[folder], -1
    found: list[Timing] = []
    for each in submissions:
        if each.origin.submitted_at:
            found = []
        else:
            found += [t for t in timings if previous < t.newest < each.number]
        found += [t for t in timings if t.newest == each.number]
        earlier = [t for t in found if t.submitted_at != found[-1].submitted_at]
        is_spare = bool(found) and (bool(earlier) or came_after_collection(found[-1], each))
        passes_one_on = is_spare and each != submissions[-1]
        if each == submission:
            found = earlier if passes_one_on else found
            break
        found, previous = found[-1:] if passes_one_on else [], each.number
    return found[-1] if found else None


def came_after_collection(timing: Timing, submission: StoredSubmission) -> bool:
    """Say whether a sheet tells of work that was handed in after we had collected this."""
    return bool(timing.submitted_at and submission.collected_at < timing.submitted_at <= timing.at)


def _after_extension(record: "Record", days: int) -> int:
    """Take an extension off a ruling's days, which count from the class's due date."""
    extension, class_due, due = record.last(Extension), record.policy.due, record.due
    if not (extension and extension.granted and days):
        return days
    if class_due and due:
        return record.policy.days_late(class_due + timedelta(days=days), due)
    return max(days - extension.days, 0)


def _taken_from(record: "Record", submission: StoredSubmission) -> StoredSubmission | None:
    """Find an earlier submission with all these files, as when staff pick one of two versions."""
    contents = {file.sha256 for file in submission.files}
    for old in _timed_before(record, submission):
        if None not in contents and contents <= {file.sha256 for file in old.files}:
            return old
    return None


def _may_be_a_late_replacement(record: "Record", submission: StoredSubmission) -> bool:
    """Say whether work with no time replaced timed work, and may have come late."""
    timed = _timed_before(record, submission)
    if not (record.due and timed):
        return False
    return submission.collected_at > record.due or any(map(record.lateness, timed))


def _timed_before(record: "Record", submission: StoredSubmission) -> list[StoredSubmission]:
    """List the earlier submissions whose lateness is known, if this one has no time."""
    earlier = [old for old in record.submissions if old.collected_at < submission.collected_at]
    if not (earlier and _is_untimed(record, submission)):
        return []
    return [old for old in earlier if not _is_untimed(record, old)]

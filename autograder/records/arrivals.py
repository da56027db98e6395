"""Tells a new submission from one that is on record, and puts a student's submissions in order."""

from autograder.base.digests import digest
from autograder.intake.kinds import is_checkpoint
from autograder.model.submission import Origin
from autograder.records.formats import Repeat, StoredSubmission


def contents_digest(submission: StoredSubmission) -> str:
    """Digest what the files hold, whatever they are called."""
    files = (file for file in submission.files if not is_checkpoint(file.path))
    return digest(sorted(file.sha256 or file.path for file in files))


def oldest_first(submissions: list[StoredSubmission]) -> list[StoredSubmission]:
    """Sort submissions by arrival, except where a time or an attachment id proves another order."""
    ordered: list[StoredSubmission] = []
    for submission in submissions:
        later = (i for i, other in enumerate(ordered) if _is_older(submission.origin, other.origin))
        ordered.insert(next(later, len(ordered)), submission)
    return ordered


def on_record(
    new: StoredSubmission, submissions: list[StoredSubmission]
) -> StoredSubmission | None:
    """Find the stored submission that this one repeats.

    The same files count as a new submission only with proof, such as a later time.
    """
    origin = new.origin
    twins = [old for old in submissions if _files(old) == _files(new) and old.held == new.held]
    if origin.submitted_at:
        twins = [old for old in twins if old.origin.submitted_at == origin.submitted_at]
    elif origin.attachment:
        twins = [old for old in twins if _is_same_upload(old.origin, origin)]
    elif twins and origin.platform != "folder":
        is_first_there = all(old.origin.platform != origin.platform for old in twins)
        if is_first_there and oldest_first(submissions)[-1] in twins:
            return None  # the work stays the same, and the platform can now take its feedback
    return twins[-1] if twins else None


def unproven_repeat(
    new: StoredSubmission, twin: StoredSubmission, submissions: list[StoredSubmission]
) -> Repeat | None:
    """Describe a repeat that could be either an old download or a return to earlier work."""
    if new.origin.submitted_at or new.origin.attachment:
        return None
    # A file that staff corrected does not make the platform's latest an earlier one.
    alike = [old for old in submissions if old.origin.platform == new.origin.platform]
    if twin in [*alike[-1:], oldest_first(submissions)[-1]]:
        return None
    return Repeat(twin.number, submissions[-1].number)


def _files(submission: StoredSubmission) -> list[tuple[str, str | None]]:
    return [(file.path, file.sha256) for file in submission.files if not is_checkpoint(file.path)]


def _is_same_upload(one: Origin, other: Origin) -> bool:
    same = one.entry == other.entry or one.attachment == other.attachment
    return same and one.flagged_late == other.flagged_late


def _is_older(one: Origin, other: Origin) -> bool:
    if one.submitted_at and other.submitted_at:
        return one.submitted_at < other.submitted_at
    first, second = one.attachment, other.attachment
    return bool(first and second and first < second)

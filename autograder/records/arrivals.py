"""Tells a new hand-in from one that is on record, and puts a student's hand-ins in order."""

from autograder.intake.kinds import is_checkpoint
from autograder.model.submission import Origin
from autograder.records.formats import Receipt, Repeat, digest


def contents_digest(receipt: Receipt) -> str:
    """Digest what the files hold, whatever they are called."""
    files = (file for file in receipt.files if not is_checkpoint(file.path))
    return digest(sorted(file.sha256 or file.path for file in files))


def oldest_first(receipts: list[Receipt]) -> list[Receipt]:
    """Keep the order of arrival, except where a time or an attachment id proves another."""
    ordered: list[Receipt] = []
    for receipt in receipts:
        later = (i for i, other in enumerate(ordered) if _is_older(receipt.origin, other.origin))
        ordered.insert(next(later, len(ordered)), receipt)
    return ordered


def on_record(new: Receipt, receipts: list[Receipt]) -> Receipt | None:
    """Find the hand-in that this one repeats. The same files are a new one only with proof."""
    origin = new.origin
    twins = [old for old in receipts if _files(old) == _files(new) and old.held == new.held]
    if origin.submitted_at:
        twins = [old for old in twins if old.origin.submitted_at == origin.submitted_at]
    elif origin.attachment:
        twins = [old for old in twins if _is_same_upload(old.origin, origin)]
    elif twins and origin.platform != "folder":
        is_first_there = all(old.origin.platform != origin.platform for old in twins)
        if is_first_there and oldest_first(receipts)[-1] in twins:
            return None  # the work stays the same, and the platform can now take its feedback
    return twins[-1] if twins else None


def unproven_repeat(new: Receipt, twin: Receipt, receipts: list[Receipt]) -> Repeat | None:
    """Note files that are either an old download or a return to earlier work."""
    if new.origin.submitted_at or new.origin.attachment:
        return None
    # A file that staff corrected does not make the platform's latest an earlier one.
    alike = [old for old in receipts if old.origin.platform == new.origin.platform]
    if twin in [*alike[-1:], oldest_first(receipts)[-1]]:
        return None
    return Repeat(twin.number, receipts[-1].number)


def _files(receipt: Receipt) -> list[tuple[str, str | None]]:
    return [(file.path, file.sha256) for file in receipt.files if not is_checkpoint(file.path)]


def _is_same_upload(one: Origin, other: Origin) -> bool:
    same = one.entry == other.entry or one.attachment == other.attachment
    return same and one.flagged_late == other.flagged_late


def _is_older(one: Origin, other: Origin) -> bool:
    if one.submitted_at and other.submitted_at:
        return one.submitted_at < other.submitted_at
    first, second = one.attachment, other.attachment
    return bool(first and second and first < second)

"""When a hand-in came, by its platform, a sheet or a ruling, and how late that makes it."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from autograder.model.grade import Lateness
from autograder.records.formats import AnyDecision, DaysLate, Extension, Receipt, Timing

if TYPE_CHECKING:
    from autograder.records.record import Case

_FLAGGED = Lateness(None, 0, "The platform marked this as late, without saying how late.")
_REPLACED = Lateness(None, 0, "This replaced earlier work, and it is not known how late it came.")


def lateness_of(case: "Case", receipt: Receipt) -> Lateness | None:
    """Say how late a hand-in is for this student. Its `days` are None where nobody has said."""
    ruled = ruled_days(case.decisions, receipt)
    time, due = time_of(case, receipt), case.due
    if ruled is None and time and due:
        return case.policy.lateness(case.policy.days_late(time, due), due)
    if ruled is None:
        ruled = ruled_days(list(case.shared(DaysLate)), receipt)
    if ruled is not None:
        return case.policy.lateness(_after_extension(case, ruled), due)
    if source := _taken_from(case, receipt):
        return lateness_of(case, source)
    extension = case.last(Extension)
    if receipt.origin.flagged_late:
        is_moot = extension and extension.granted and not case.policy.charges
        return None if is_moot else _FLAGGED
    return _REPLACED if case.policy.charges and _may_be_a_late_replacement(case, receipt) else None


def ruled_days(log: list[AnyDecision], receipt: Receipt) -> int | None:
    """Find how late staff last said that this hand-in is."""
    wanted = receipt.origin.student, receipt.number
    for entry in reversed(log):
        if isinstance(entry, DaysLate) and (entry.folder, entry.hand_in) == wanted:
            return entry.days
    return None


def time_of(case: "Case", receipt: Receipt) -> datetime | None:
    """Give the time at which the work was handed in, if a sheet or its platform tells it."""
    timing = timing_of(case, receipt)
    return (timing.submitted_at if timing else None) or receipt.origin.submitted_at


def escapes_the_due_date(case: "Case", receipt: Receipt) -> bool:
    """Say whether a hand-in counts as on time only because it came with no time."""
    if not (case.due and _is_untimed(case, receipt)):
        return False
    return not (_taken_from(case, receipt) or case.lateness(receipt))


def _is_untimed(case: "Case", receipt: Receipt) -> bool:
    """Say whether nothing tells if this hand-in is late. Canvas's flag does, even when absent."""
    ruled = ruled_days(list(case.shared(DaysLate)), receipt)
    return receipt.origin.platform != "canvas" and not time_of(case, receipt) and ruled is None


def timing_of(case: "Case", receipt: Receipt) -> Timing | None:
    """Find what a sheet says of this hand-in.

    A sheet speaks of the newest work, and may be taken in before or after the download that has
    it. So the last one goes to the next hand-in, if this one has another time or was
    collected before it.
    """
    folder = receipt.origin.student
    timings = [timing for timing in case.shared(Timing) if timing.folder in ("", folder)]
    if not timings:
        return None
    receipts, previous = case.folders[folder], -1
    found: list[Timing] = []
    for each in receipts:
        if each.origin.submitted_at:
            found = []
        else:
            found += [t for t in timings if previous < t.newest < each.number]
        found += [t for t in timings if t.newest == each.number]
        earlier = [t for t in found if t.submitted_at != found[-1].submitted_at]
        is_spare = bool(found) and (bool(earlier) or came_after_collection(found[-1], each))
        passes_one_on = is_spare and each != receipts[-1]
        if each == receipt:
            found = earlier if passes_one_on else found
            break
        found, previous = found[-1:] if passes_one_on else [], each.number
    return found[-1] if found else None


def came_after_collection(timing: Timing, receipt: Receipt) -> bool:
    """Say whether a sheet tells of work that was handed in after we had collected this."""
    return bool(timing.submitted_at and receipt.collected_at < timing.submitted_at <= timing.at)


def _after_extension(case: "Case", days: int) -> int:
    """A ruling counts from the class's due date, and an extension forgives its own length."""
    extension, class_due, due = case.last(Extension), case.policy.due, case.due
    if not (extension and extension.granted and days):
        return days
    if class_due and due:
        return case.policy.days_late(class_due + timedelta(days=days), due)
    return max(days - extension.days, 0)


def _taken_from(case: "Case", receipt: Receipt) -> Receipt | None:
    """An earlier hand-in that had all these files, as when staff pick one of two versions."""
    contents = {file.sha256 for file in receipt.files}
    for old in _timed_before(case, receipt):
        if None not in contents and contents <= {file.sha256 for file in old.files}:
            return old
    return None


def _may_be_a_late_replacement(case: "Case", receipt: Receipt) -> bool:
    """Work with no time does not take the time of the work that it replaces."""
    timed = _timed_before(case, receipt)
    if not (case.due and timed):
        return False
    return receipt.collected_at > case.due or any(map(case.lateness, timed))


def _timed_before(case: "Case", receipt: Receipt) -> list[Receipt]:
    """For a hand-in with no time, the earlier ones whose lateness is known."""
    earlier = [old for old in case.receipts if old.collected_at < receipt.collected_at]
    if not (earlier and _is_untimed(case, receipt)):
        return []
    return [old for old in earlier if not _is_untimed(case, old)]

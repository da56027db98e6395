"""Keeps one member of staff from overwriting what another entered, unless they mean to."""

from autograder.base.dates import spell
from autograder.base.errors import GraderError
from autograder.base.wording import number
from autograder.records.annotating import scored
from autograder.records.formats import (
    Decision,
    MarkDecision,
    of_kind,
)
from autograder.records.marking import (
    MARK_FIELDS,
    marks_for,
)
from autograder.records.record import Record


def require_leave_to_change(record: Record, new: MarkDecision, *, replaces: bool) -> None:
    """Refuse a mark that would overwrite any part of someone else's, unless it `replaces` it."""
    for field in MARK_FIELDS:
        require_leave(record, field, new.item, new, replaces=replaces)


def require_leave(record: Record, field: str, what: str, new: Decision, *, replaces: bool) -> None:
    """Show what someone else entered in this field, rather than overwrite it unasked."""
    log = of_kind(record.decisions, type(new))
    if isinstance(new, MarkDecision):
        log = [scored(record, entry) for entry in marks_for(log, new.item)]
        new = scored(record, new)
    value = getattr(log[-1], field) if log else None
    is_empty = value is None or (field != "score" and not value)
    if replaces or is_empty or value == getattr(new, field):
        return
    first = log[-1]
    for entry in reversed(log):
        if getattr(entry, field) != value:
            break
        first = entry
    if first.by != new.by:
        shown = f'"{value}"' if isinstance(value, str) else number(value)
        why = f" ({first.reason})" if first.reason else ""
        raise GraderError(
            f"{record.person.id}, {what}: {first.by} entered the {field.replace('_', ' ')} {shown} "
            f"on {spell(first.at, record.policy.zone)}{why}. To replace it, add --replace."
        )

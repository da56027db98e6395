"""The one place that works out doubt: every reason to hold a grade, and what settles each."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from autograder.base.dates import spell
from autograder.base.wording import number
from autograder.model.grade import Hold, HoldKind
from autograder.model.judgement import Doubt
from autograder.records.arrivals import contents_digest, oldest_first
from autograder.records.formats import Confirmation, MarkDecision, StoredSubmission, Total
from autograder.records.lateness import came_after_collection, timing_of
from autograder.records.sameness import is_unchanged
from autograder.records.slip_days import unsettled_before

if TYPE_CHECKING:
    from autograder.records.record import Record

NOT_GRADED = "Your work has arrived and has not been graded yet."
_REGRADE = "The checks have changed, and your work is waiting to be graded again."
_FAULT = "The grader ran into a problem of its own on your work. Course staff will look at it."
_STUB = "Your last submission is only the starter file, and you had handed in other work before."
_DRAFT = "This is a draft: it was not submitted for grading."
_NO_MEMBERS = "This is a group's work, and the grader has not been told who is in the group."
_PARTNERS_DIFFER = "Members of your group handed in different work."
_SLIP_DAYS = "This work is late, and it is not yet known how many slip days your earlier work uses."
_MARK_REASONS = {
    HoldKind.WORK_CHANGED: "Your work has changed since the course staff marked it.",
    HoldKind.POINTS_CHANGED: "The points have changed since the course staff marked your work.",
    HoldKind.SCORE_CHANGED: "Your work was graded again after the course staff had marked it.",
    HoldKind.MARKS_DISAGREE: "The course staff have entered two different marks for your work.",
}

# `adjust --confirm` accepts the work as it is, or enters the marks again.
ABOUT_THE_WORK = (HoldKind.DOUBT, HoldKind.STUB, HoldKind.DRAFT, HoldKind.OUTDATED)


def holds_on(record: "Record") -> list[Hold]:
    """List every reason why this student's grade cannot be given out."""
    name, submission = record.assignment.name, record.counted
    if record.is_excused:
        return []
    if submission and record.awaits_grading(submission):
        return [Hold(HoldKind.UNGRADED, NOT_GRADED, f"grader grade {name}")]
    if not (submission or record.is_marked_by_hand):
        return []
    holds = list(_about_the_work(record, submission)) if submission else []
    if record.total and (hold := hold_on_total(record, record.total)):
        holds.append(hold)
    holds += filter(None, (hold_on_mark(record, entry) for entry in record.marks.values()))
    late = record.lateness(submission) if submission else None
    if late and late.days is None and record.policy.charges:
        remedy = (
            f"{adjust_command(name, '--days-late N')}, or for many: "
            f"grader adjust {name} --from FILE, with columns `student` and `days_late`"
        )
        holds.append(Hold(HoldKind.LATE, late.says, remedy))
    if waits_for := unsettled_before(record):
        remedy = f"settle the earlier grade: grader status {waits_for[0]}"
        holds.append(Hold(HoldKind.SLIP_DAYS, _SLIP_DAYS, remedy, ", ".join(waits_for)))
    return holds


def hold_for(doubt: Doubt, name: str) -> Hold:
    """Turn a judgement's doubt about assignment `name` into a hold."""
    remedy = f"{doubt.remedy} Or accept the score: {adjust_command(name, '--confirm')}"
    return Hold(HoldKind.DOUBT, doubt.reason, remedy)


def adjust_command(name: str, options: str) -> str:
    """Spell the `adjust` command for a remedy, in which STUDENT stands for the id."""
    return f"grader adjust {name} STUDENT {options} --reason WHY"


def open_doubts(record: "Record", submission: StoredSubmission) -> list[Doubt]:
    """List the doubts about a submission's score that staff have not accepted or overruled."""
    stored = record.judgement_of(submission)
    doubts = stored.judgement.doubts if stored else []
    accepted = confirmed(record, submission)
    scored = {item for item, entry in record.marks.items() if entry.score is not None}
    return [d for d in doubts if d.reason not in accepted and d.exercise not in scored]


def confirmed(record: "Record", submission: StoredSubmission) -> list[str]:
    """List the reasons for a hold that staff have accepted for this submission's files."""
    for entry in reversed(record.shared(Confirmation)):
        if entry.files == contents_digest(submission):
            return entry.reasons
    return []


def hold_on_mark(record: "Record", entry: MarkDecision) -> Hold | None:
    """Hold a mark unless the work and the points are those that it was given for."""
    item, score, then = entry.item, entry.score, entry.occasion
    if entry.contested:
        return _on_mark(record, HoldKind.MARKS_DISAGREE, item, "typed into an outdated gradebook")
    if not entry.mark.gives_points:
        return None
    points, automatic = record.points[item], record.automatic.get(item)
    compared = "" if score is None else f"{number(score)} by hand{_and_the_checks(automatic)}"
    fits = 0 <= (score or 0) <= points
    if not is_unchanged(record, then.version, item):
        return _on_mark(record, HoldKind.WORK_CHANGED, item, compared, fits=fits)
    if score and (then.out_of not in (None, points) or not fits):
        detail = f"{number(score)} of {number(then.out_of)}, and it is worth {number(points)}"
        return _on_mark(record, HoldKind.POINTS_CHANGED, item, detail, fits=fits)
    # Only a mark that raised or lowered a score says what to do with a higher one.
    is_silent = then.automatic in (None, score)
    if is_silent and score is not None and automatic is not None and automatic > score:
        return _on_mark(record, HoldKind.SCORE_CHANGED, item, compared)
    return None


def hold_on_total(record: "Record", total: Total) -> Hold | None:
    """Hold a total unless all is as it was when the total was given."""
    then, now = total.occasion, record.occasion(None)
    given = f"{number(total.score)} of {number(then.out_of)} by hand"
    compared = given + _and_the_checks(now.automatic)
    fits = (total.score or 0) <= record.assignment.max_score
    if not is_unchanged(record, then.version, None):
        return _on_mark(record, HoldKind.WORK_CHANGED, None, compared, fits=fits)
    if total.score and then.out_of != now.out_of:
        detail = f"{given}, and it is worth {number(now.out_of)}"
        return _on_mark(record, HoldKind.POINTS_CHANGED, None, detail, fits=fits)
    if now.automatic not in (None, then.automatic, total.score):
        return _on_mark(record, HoldKind.SCORE_CHANGED, None, compared)
    scored = [item for item, entry in record.marks.items() if entry.mark.gives_points]
    if scored:
        detail = f"{given}, and then points for {', '.join(scored)}"
        return _on_mark(record, HoldKind.MARKS_DISAGREE, None, detail)
    return None


def _about_the_work(record: "Record", submission: StoredSubmission) -> Iterator[Hold]:
    name = record.assignment.name
    if not record.total and _is_regrade_due(record):
        remedy = f"grader grade {name}, which --dry-run previews"
        yield Hold(HoldKind.REGRADE, _REGRADE, remedy)
    if record.is_marked_by_hand:
        return
    if not record.group.has_members:
        remedy = (
            f"grader adjust {name} --from FILE, with Moodle's grading worksheet, or a sheet with "
            "columns `student` and `group` in which the group is STUDENT"
        )
        yield Hold(HoldKind.NO_MEMBERS, _NO_MEMBERS, remedy, record.person.name)
    choose = f"see grader show {name} STUDENT, then: {adjust_command(name, '--attempt N')}"
    if len(record.folders) > 1 and _partners_differ(record):
        yield Hold(HoldKind.PARTNERS_DIFFER, _PARTNERS_DIFFER, choose, record.group.name)
    result, by_hand = record.result_of(submission), adjust_command(name, "--score S")
    if result and result.fault:
        remedy = f"put it right and run grader grade {name}, or: {by_hand}"
        yield Hold(HoldKind.FAULT, _FAULT, remedy, result.fault)
    elif result and not result.judgement_key:
        yield Hold(HoldKind.UNREAD, result.held, f"collect a corrected file, or: {by_hand}")
    yield from (hold_for(doubt, name) for doubt in open_doubts(record, submission))
    accepted = confirmed(record, submission)
    if _STUB not in accepted and _is_stub_after_work(record, submission):
        yield Hold(HoldKind.STUB, _STUB, choose)
    yield from (hold for hold in _by_its_sheet(record, submission) if hold.reason not in accepted)


def _by_its_sheet(record: "Record", submission: StoredSubmission) -> Iterator[Hold]:
    if (timing := timing_of(record, submission)) is None:
        return
    confirm = adjust_command(record.assignment.name, "--confirm")
    if timing.draft:
        yield Hold(HoldKind.DRAFT, _DRAFT, f"take in a later worksheet, or count it: {confirm}")
    if timing.submitted_at and came_after_collection(timing, submission) and not record.selected:
        when = spell(timing.submitted_at, record.policy.zone)
        reason = f"What you handed in on {when} has not been collected yet."
        remedy = f"grade a new download, or if it brings the same files: {confirm}"
        yield Hold(HoldKind.OUTDATED, reason, remedy)


def _is_regrade_due(record: "Record") -> bool:
    results = filter(None, map(record.result_of, record.candidates))
    return any(
        result.judgement_key and result.basis.scoring != record.scoring for result in results
    )


def _partners_differ(record: "Record") -> bool:
    """Say whether some member's own best work is not the work that counts."""
    for folder in record.folders.keys() - {record.version.folder}:
        theirs = record.best_of([s for s in record.candidates if s.origin.student == folder])
        if theirs and not is_unchanged(record, record.version_of(theirs), None):
            return True
    return False


def _is_stub_after_work(record: "Record", submission: StoredSubmission) -> bool:
    def is_stub(each: StoredSubmission) -> bool:
        result = record.result_of(each)
        return result.is_stub if result else contents_digest(each) == contents_digest(submission)

    if record.selected or not is_stub(submission):
        return False
    ordered = oldest_first(record.folders[submission.origin.student])
    return not all(map(is_stub, ordered[: ordered.index(submission)]))


def _on_mark(
    record: "Record", kind: HoldKind, item: str | None, detail: str, *, fits: bool = True
) -> Hold:
    """Make the hold. A score that does not fit within the points cannot be confirmed."""
    name, option = record.assignment.name, f"--exercise {item} " if item else ""
    if fits:
        remedy = f"{adjust_command(name, f'{option}--confirm')}, or --clear, or a new --score"
    else:
        remedy = f"{adjust_command(name, f'{option}--score S --replace')}, or --clear"
    words = ": ".join(filter(None, [item or "the total", detail]))
    return Hold(kind, _MARK_REASONS[kind], remedy, words)


def _and_the_checks(automatic: float | None) -> str:
    return "" if automatic is None else f", and the checks give {number(automatic)}"

"""What `show` prints."""

from zoneinfo import ZoneInfo

from autograder.base.dates import spell
from autograder.base.wording import counted, number
from autograder.model.grade import Mark, Standing
from autograder.model.judgement import ExerciseResult
from autograder.records.formats import (
    AnyDecision,
    Confirmation,
    DaysLate,
    Extension,
    Marking,
    Receipt,
    Remark,
    Selection,
    Timing,
    Total,
)
from autograder.records.lateness import time_of
from autograder.records.record import Case
from autograder.records.store import file_path
from grader_cli.class_text import score_or_status
from grader_cli.terminal import say, say_columns


def say_case(case: Case) -> None:
    standing, person, zone = case.standing, case.person, case.policy.zone
    labels = ", ".join(dict.fromkeys(filter(None, [person.name, person.email, *person.other_ids])))
    say(f"{person.id} ({labels})" if labels else person.id)
    say(f"{case.assignment.name}: {score_or_status(standing)}")
    for hold in standing.holds:
        for line in hold.detail.splitlines():
            say(f"  {line}")
        say(f"{hold.kind} ({hold.remedy_for(person.id)})")
    if standing.group:
        partners = ", ".join(partner.id for partner in standing.partners)
        say(f"Group: {standing.group}" + (f", with {partners}" if partners else ""))
    if standing.total is not None:
        say(f"A total of {number(standing.total)} was given by hand.")
    if case.due:
        say(f"Due {spell(case.due, zone)}" + " (extended)" * (case.due != case.policy.due))
    if standing.lateness:
        say(standing.lateness.says)
    if standing.penalty and standing.score is not None:
        say(f"{number(standing.before_penalty)} less {number(standing.penalty)} for lateness.")
    if standing.comment:
        say(f"Comment: {standing.comment}")
    if standing.judgement or standing.marks:
        say("")
        say_columns(_items(standing))
    for repair in [*standing.repairs, *(case.attempt.judgement.repairs if case.attempt else [])]:
        say(f"Repaired: {repair}")
    for ignored in standing.ignored:
        say(f"Ignored: {ignored}")
    for receipt in case.receipts:
        _say_receipt(case, receipt)
    if case.decisions:
        say("")
        say("Log")
        say_columns([(spell(d.at, zone), d.by, _entry(d, zone), d.reason) for d in case.decisions])


def _items(standing: Standing) -> list[tuple[str, str, str]]:
    assignment, results = standing.assignment, standing.results
    points = {name: exercise.points for name, exercise in assignment.exercises.items()}
    points |= {name: question.points for name, question in assignment.questions.items()}
    rows = []
    for name, most in points.items():
        notes = _automatic(results[name]) if name in results else []
        notes += ["to be marked"] if name in standing.pending else []
        if mark := standing.marks.get(name):
            was = f" (automatic: {number(results[name].score)})" if name in results else ""
            said = _mark(mark) if mark != Mark() else "a lower score, which no longer counts"
            notes.append(f"by hand: {said}{was}")
        if most or notes:
            score = f"{number(standing.points(name))} / {number(most)}"
            rows.append((name, score, "; ".join(notes)))
    return rows


def _automatic(result: ExerciseResult) -> list[str]:
    notes = [result.verdict.value.replace("_", " ")]
    if result.diagnosis:
        notes.append(result.diagnosis.says)
    elif failure := result.first_failure:
        notes.append(f"{failure.title} {failure.reason}".strip())
    if result.relied_on:
        notes.append(f"graded with a working {', '.join(result.relied_on)}")
    return notes


def _say_receipt(case: Case, receipt: Receipt) -> None:
    origin, zone = receipt.origin, case.policy.zone
    rule = "chosen by staff" if case.selected else f"the {case.policy.rules.counts}"
    say("")
    title = f"Attempt {case.number(receipt)}"
    title += f", from {origin.student}" if origin.student != case.person.id else ""
    say(title + (f" counts ({rule})" if receipt is case.counted else ""))
    time = time_of(case, receipt)
    when = f"handed in {spell(time, zone)}, " if time else ""
    late = "flagged late, " if origin.flagged_late else ""
    say(f"  {origin.platform}: {when}{late}collected {spell(receipt.collected_at, zone)}")
    outcome = case.outcome(receipt)
    if outcome and (attempt := case.attempt_at(receipt)):
        how = "" if attempt.basis.confined else " without the sandbox"
        say(
            f"  automatic score {number(attempt.judgement.score)}, graded"
            f" {spell(attempt.judged_at, zone)}{how}, record {outcome.attempt[:12]}"
        )
    else:
        say(f"  held: {outcome.held}" if outcome and outcome.held else "  not graded")
    say_columns(
        [
            (f.path, f"records/{file_path(f.sha256)}" if f.sha256 else f.unread)
            for f in receipt.files
        ]
    )


def _mark(mark: Mark | Marking) -> str:
    parts = [] if mark.score is None else [number(mark.score)]
    if mark.extra_credit:  # formgrader allows less than 0
        parts.append(f"{'+' * (mark.extra_credit > 0)}{number(mark.extra_credit)} extra")
    parts += [f'"{mark.comment}"'] if mark.comment else []
    return ", ".join(parts) or "cleared"


def _entry(decision: AnyDecision, zone: ZoneInfo) -> str:
    match decision:
        case Extension(until=until) if until:
            return f"extended until {spell(until, zone)}"
        case Extension(days=days):
            return f"extended by {counted(days, 'day')}" if days else "extension withdrawn"
        case Marking():
            return f"{decision.item}: {_mark(decision)}"
        case Total(score=score):
            return "total cleared" if score is None else f"total: {number(score)}"
        case Timing(submitted_at=time, draft=draft):
            return ("a draft" if draft else "handed in") + (
                f", {spell(time, zone)}" if time else ""
            )
        case Confirmation(reasons=reasons):
            return "counts as it is" if reasons else "confirmation cleared"
        case Remark(comment=comment):
            return f'comment: "{comment}"' if comment else "comment cleared"
        case DaysLate(hand_in=hand_in, days=late):
            ruling = "lateness cleared" if late is None else f"{counted(late, 'day')} late"
            return f"attempt {hand_in}: {ruling}"
        case Selection(hand_in=chosen):
            return f"attempt {chosen} counts" if chosen else "choice of attempt cleared"

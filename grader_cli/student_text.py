"""What `show` prints."""

from zoneinfo import ZoneInfo

from autograder.dates import spell
from autograder.records.attention import regrade_is_due
from autograder.records.basis import current_basis
from autograder.records.case import Case
from autograder.records.formats import (
    AnyDecision,
    DaysLate,
    Extension,
    Marking,
    Receipt,
    Remark,
    Selection,
)
from autograder.records.standings import Register
from autograder.records.store import file_path
from autograder.results import ExerciseResult
from autograder.standing import Mark, Standing
from autograder.wording import counted, number
from grader_cli.class_text import score_or_status
from grader_cli.terminal import say, say_columns


def say_case(register: Register, case: Case) -> None:
    standing, person, zone = case.standing, case.person, case.policy.zone
    labels = ", ".join(dict.fromkeys(filter(None, [person.name, person.email, *person.other_ids])))
    say(f"{person.id} ({labels})" if labels else person.id)
    say(f"{case.assignment.name}: {score_or_status(standing)}")
    for line in case.fault(case.counted).splitlines():
        say(f"  {line}")
    if regrade_is_due(case, current_basis(register.course, case.assignment)):
        say("The tests or settings have changed since this was graded. A regrade is due.")
    if case.due:
        say(f"Due {spell(case.due, zone)}" + " (extended)" * (case.due != case.policy.due))
    if standing.lateness:
        say(standing.lateness.says)
    if standing.penalty:
        say(f"{number(standing.before_penalty)} less {number(standing.penalty)} for lateness.")
    if standing.comment:
        say(f"Comment: {standing.comment}")
    if case.attempt or standing.marks:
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
            notes.append(f"by hand: {_mark(mark)}{was}")
            notes += ["the work has changed since it was marked"] if mark.stale else []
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
    say(f"Attempt {receipt.number}" + (f" counts ({rule})" if receipt is case.counted else ""))
    when = f"handed in {spell(origin.submitted_at, zone)}, " if origin.submitted_at else ""
    late = "flagged late, " if origin.flagged_late else ""
    say(f"  {origin.platform}: {when}{late}collected {spell(receipt.collected_at, zone)}")
    outcome = case.outcome(receipt)
    if outcome and (attempt := case.attempts.get(receipt.number)):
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
        case Remark(comment=comment):
            return f'comment: "{comment}"' if comment else "comment cleared"
        case DaysLate(hand_in=hand_in, days=late):
            ruling = "lateness cleared" if late is None else f"{counted(late, 'day')} late"
            return f"attempt {hand_in}: {ruling}"
        case Selection(hand_in=chosen):
            return f"attempt {chosen} counts" if chosen else "choice of attempt cleared"

"""What `show` prints."""

from zoneinfo import ZoneInfo

from autograder.base.dates import spell
from autograder.base.wording import counted, number
from autograder.model.grade import Mark
from autograder.model.judgement import ExerciseResult
from autograder.records.answers import answers_of
from autograder.records.formats import (
    AnyDecision,
    CommentDecision,
    Confirmation,
    DaysLate,
    Deduction,
    Excusal,
    Extension,
    LineDecision,
    MarkDecision,
    Selection,
    StoredFile,
    StoredSubmission,
    Timing,
    Total,
)
from autograder.records.lateness import time_of
from autograder.records.record import Record
from autograder.records.store import file_path
from grader_cli.class_text import score_or_status
from grader_cli.terminal import say, say_columns

_MOST_LINES = 200  # of a written answer
_MOST_CHARACTERS = 5000  # in one of its lines


def say_record(record: Record) -> None:
    """Print a student's grade, each of their submissions, and their log."""
    grade, person, zone = record.grade, record.person, record.policy.zone
    labels = ", ".join(dict.fromkeys(filter(None, [person.name, person.email, *person.other_ids])))
    say(f"{person.id} ({labels})" if labels else person.id)
    say(f"{record.assignment.name}: {score_or_status(grade)}")
    for hold in grade.holds:
        for line in hold.detail.splitlines():
            say(f"  {line}")
        say(f"{hold.kind} ({hold.remedy_for(person.id)})")
    if grade.group:
        partners = ", ".join(partner.id for partner in grade.partners)
        say(f"Group: {grade.group}" + (f", with {partners}" if partners else ""))
    if grade.total is not None:
        say(f"A total of {number(grade.total)} was given by hand.")
    if record.due:
        say(f"Due {spell(record.due, zone)}" + " (extended)" * (record.due != record.policy.due))
    if grade.lateness:
        say(grade.lateness.says)
    if grade.penalty and grade.score is not None:
        say(f"{number(grade.before_penalty)} less {number(grade.penalty)} for lateness.")
    if grade.slip_balance:
        say(grade.slip_sentence)
    if grade.deduction:
        say(f"{counted(grade.deduction, 'point')} deducted. {grade.deduction_comment}".strip())
    if grade.comment:
        say(f"Comment: {grade.comment}")
    if grade.judgement or grade.marks:
        say("")
        say_columns(_items(record))
    _say_written_answers(record)
    for repair in [*grade.repairs, *(record.attempt.judgement.repairs if record.attempt else [])]:
        say(f"Repaired: {repair}")
    for ignored in grade.ignored:
        say(f"Ignored: {ignored}")
    for submission in record.submissions:
        _say_submission(record, submission)
    if record.decisions:
        say("")
        say("Log")
        rows = [(spell(d.at, zone), d.by, _entry(d, zone), d.reason) for d in record.decisions]
        say_columns(rows)


def _items(record: Record) -> list[tuple[str, str, str]]:
    rows = (_item(record, name) for name in record.assignment.exercises)
    return [row for row in rows if record.points[row[0]] or row[2]]


def _item(record: Record, name: str) -> tuple[str, str, str]:
    """Give an exercise's or a question's name, its score, and notes on how it came by that."""
    grade, results = record.grade, record.grade.results
    notes = _automatic(results[name]) if name in results else []
    notes += ["to be marked"] if name in grade.pending else []
    if mark := grade.marks.get(name):
        was = f" (automatic: {number(results[name].score)})" if name in results else ""
        said = _mark(mark) if mark != Mark() else "a lower score, which no longer counts"
        notes.append(f"by hand: {said}{was}")
    if name in grade.annotations:
        notes += [f'rubric: "{each.says}"' for each in grade.annotations[name].criteria]
    points, most = grade.points(name), record.points[name]
    score = f"{number(points)} / {number(most)}" if points or most else "not scored"
    return name, score, "; ".join(notes)


def _say_written_answers(record: Record) -> None:
    """Print each written question's mark, and below it the student's answer."""
    answers = answers_of(record, record.counted) if record.counted else {}
    for name in record.assignment.questions:
        found = answers.get(name, [])
        if not (found or name in record.marks or (record.counted and record.points[name])):
            continue
        say("")
        say_columns([_item(record, name)])
        for answer in found:
            path, lines = answer.path, answer.text.splitlines()
            for line in ([f"In {path}:"] if len(found) > 1 else []) + lines[:_MOST_LINES]:
                say(f"    | {line[:_MOST_CHARACTERS]}{' [cut]' * (len(line) > _MOST_CHARACTERS)}")
            if lines[_MOST_LINES:]:
                say(f"    The rest is in {path}.")
        if not found:
            say("    No answer was found.")


def _automatic(result: ExerciseResult) -> list[str]:
    notes = [result.verdict.value.replace("_", " ")]
    if result.diagnosis:
        notes.append(result.diagnosis.says)
    elif failure := result.first_failure:
        notes.append(f"{failure.title} {failure.reason}".strip())
    if result.relied_on:
        notes.append(f"graded with a working {', '.join(result.relied_on)}")
    return notes


def _say_submission(record: Record, submission: StoredSubmission) -> None:
    origin, zone = submission.origin, record.policy.zone
    rule = "chosen by staff" if record.selected else f"the {record.policy.rules.counts}"
    say("")
    title = f"Attempt {record.number(submission)}"
    title += f", from {origin.student}" if origin.student != record.person.id else ""
    say(title + (f" counts ({rule})" if submission is record.counted else ""))
    time = time_of(record, submission)
    when = f"handed in {spell(time, zone)}, " if time else ""
    late = "flagged late, " if origin.flagged_late else ""
    say(f"  {origin.platform}: {when}{late}collected {spell(submission.collected_at, zone)}")
    result, stored = record.result_of(submission), record.judgement_of(submission)
    if result and stored:
        how = "" if stored.basis.confined else " without the sandbox"
        say(
            f"  automatic score {number(stored.judgement.score)}, graded"
            f" {spell(stored.judged_at, zone)}{how}, record {result.judgement_key[:12]}"
        )
    else:
        say(f"  held: {result.held}" if result and result.held else "  not graded")
    say_columns([(file.path, _where_kept(file)) for file in submission.files])


def _where_kept(file: StoredFile) -> str:
    return f"records/{file_path(file.sha256)}" if file.sha256 else file.unread


def _mark(mark: Mark | MarkDecision) -> str:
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
        case MarkDecision(ticked=ticked) if ticked:
            typed = "" if decision.mark == Mark() else f"; {_mark(decision)}"
            return f"{decision.item}: rubric {', '.join(ticked)}{typed}"
        case MarkDecision(is_blank=False) if decision.mark == Mark():
            ruling = "the checks' score stands" if decision.batch else "to be marked on its own"
            return f"{decision.item}: {ruling}"
        case LineDecision(comment=comment):
            said = f'"{comment}"' if comment else "comment cleared"
            return f"{decision.item}, {decision.label}: {said}"
        case MarkDecision():
            return f"{decision.item}: {_mark(decision)}"
        case Total(score=score):
            return "total cleared" if score is None else f"total: {number(score)}"
        case Timing(submitted_at=time, draft=draft):
            when = f", {spell(time, zone)}" if time else ""
            return ("a draft" if draft else "handed in") + when
        case Confirmation(reasons=reasons):
            return "counts as it is" if reasons else "confirmation cleared"
        case CommentDecision(comment=comment):
            return f'comment: "{comment}"' if comment else "comment cleared"
        case DaysLate(submission=submission, days=late):
            ruling = "lateness cleared" if late is None else f"{counted(late, 'day')} late"
            return f"attempt {submission}: {ruling}"
        case Excusal(excused=excused):
            return "excused" if excused else "no longer excused"
        case Deduction(points=points, comment=comment):
            said = f', "{comment}"' if comment else ""
            return f"{counted(points, 'point')} deducted{said}" if points else "deduction cleared"
        case Selection(submission=chosen):
            return f"attempt {chosen} counts" if chosen else "choice of attempt cleared"

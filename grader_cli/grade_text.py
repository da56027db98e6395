"""What `grade` prints."""

from autograder.base.wording import counted, number
from autograder.model.grade import Grade
from autograder.staff.summary import GradeChange, Summary
from grader_cli.class_text import mean_sentence, say_concerns
from grader_cli.terminal import say, say_columns

_MOST_ROWS = 250
_MOST_NAMED = 20
_MOST_EXERCISES = 5  # in one student's row


def say_summary(summary: Summary) -> None:
    """Print the class's scores, the changes, and what needs a person."""
    name = summary.assignment.name
    if summary.dry_run:
        changes = summary.changes
        say(f"{counted(len(changes), 'grade')} would change{':' if changes else '.'}")
        _say_changes(changes)
    elif len(summary.students) <= _MOST_ROWS:
        named = any(grade.person.name for grade in summary.students)
        header = "Student", "Name" if named else "", "Score", "Lost marks in"
        say_columns([header, *map(_row, summary.students)])
    line = f"{name}: {summary.graded} graded, {summary.reused} reused."
    say(line + mean_sentence(summary.overview.scores, summary.assignment.max_score))
    lowered = [change for change in summary.changes if change.is_down]
    if lowered and not summary.dry_run:
        say(f"{counted(len(lowered), 'score')} went down:")
        _say_changes(lowered)
    say_concerns(name, summary.overview.concerns, most=_MOST_NAMED)
    if summary.dry_run:
        say("This was a dry run: nothing was written.")
    else:
        say(f"Feedback is in feedback/<student>/{name}/{name}.html")


def _row(grade: Grade) -> tuple[str, str, str, str]:
    person, exercises = grade.person, grade.assignment.exercises.values()
    if grade.score is None:
        return person.id, person.name, grade.status, ""
    lost = [e.name for e in exercises if (grade.points(e.name) or 0) < e.points]
    notes = ["every exercise"] if len(lost) == len(exercises) > 1 else lost
    if len(notes) > _MOST_EXERCISES + 1:
        notes = [*notes[:_MOST_EXERCISES], f"and {len(notes) - _MOST_EXERCISES} more"]
    if grade.total is not None:
        notes = ["a total by hand"]
    notes += ["lateness"] if grade.penalty else []
    notes += ["a deduction"] if grade.deducted else []
    return person.id, person.name, number(grade.score), ", ".join(notes)


def _say_changes(changes: list[GradeChange]) -> None:
    rows = []
    for change in changes:
        old, new = change.score
        if old is None or new is None:
            way = "new" if old is None else "held"
        else:
            way = "up" if new > old else "down" if new < old else "same"
        moves = (f"{n} {number(a)} -> {number(b)}" for n, (a, b) in change.exercises.items())
        rows.append((change.student, way, f"{number(old)} -> {number(new)}", ", ".join(moves)))
    say_columns(rows)

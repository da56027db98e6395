"""What `try` prints."""

from collections.abc import Hashable

from autograder.base.wording import counted, listed, number
from autograder.model.grade import Grade
from autograder.model.judgement import ExerciseResult, Judgement, Verdict
from autograder.pages.outline import MOST_IN_A_PLAIN_LIST, cause_of
from autograder.student import text
from grader_cli.terminal import say, say_columns


def say_feedback(grade: Grade) -> None:
    """Print each exercise's points, why each failure fails, and then the total."""
    judgement = grade.judgement or Judgement()
    say(grade.assignment.title)
    if judgement.exercises:
        say()
        say_columns([_row(result) for result in judgement.exercises])
    first = judgement.to_fix_first(grade.assignment)
    is_long = len(judgement.exercises) > MOST_IN_A_PLAIN_LIST
    alike: dict[Hashable, list[ExerciseResult]] = {}
    for result in sorted(judgement.exercises, key=lambda result: result is not first):
        if result.first_failure or result.where:
            alike.setdefault(cause_of(result) if is_long else result.name, []).append(result)
    for result, *others in alike.values():
        _say_block(_explained(result))
        if others:
            how = "at the same line" if result.where else "with the same message"
            say(f"{counted(len(others), 'other exercise')} failed {how}.")
    _say_block(text.noted(*grade.repairs, *judgement.repairs, *grade.ignored))
    say()
    for hold in grade.holds:
        say(f"Held, with no score: {hold.reason}")
        say(f"  {hold.remedy}")
    if grade.score is not None:
        say(f"Score: {number(grade.score)} / {number(grade.assignment.max_score)}")
        if waiting := sum(grade.assignment.questions[name].points for name in grade.pending):
            say(f"Written answers worth {counted(waiting, 'point')} are for a person to mark.")


def _row(result: ExerciseResult) -> tuple[str, str, str]:
    state = result.verdict.value.replace("_", " ")
    if result.relied_on:
        state += f", with a working {listed(result.relied_on)} in place of yours"
    points = f"{number(result.score)} / {number(result.max_score)}"
    return result.name, points if result.max_score else "practice", state


def _explained(result: ExerciseResult) -> str:
    lines = [text.explain(result)]
    if result.first_failure and not result.first_failure.public:
        lines.append("This check is hidden, so its input is not shown.")
    if result.verdict is Verdict.PASSED:
        lines.append("This costs nothing: the hidden checks decide the mark, and they all pass.")
    return "\n".join(lines)


def _say_block(block: str) -> None:
    for line in ["", *block.split("\n")] if block else []:
        say(line)

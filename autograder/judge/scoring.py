"""Turns the verdicts of an exercise's checks into points."""

from autograder.model.assignment import ARGUMENTS_PART, Exercise
from autograder.model.judgement import CheckResult, PartResult, Verdict

_MOST_TELLING_FIRST = (Verdict.TIMEOUT, Verdict.MEMORY, Verdict.ERROR)


def score_parts(exercise: Exercise, checks: list[CheckResult]) -> list[PartResult]:
    """Score each part, which earns all its points or none. An exercise with no parts is one."""

    def earned(part: str) -> bool:
        if part == ARGUMENTS_PART:
            return all(check.ok for check in checks)
        charged_apart = ARGUMENTS_PART in exercise.parts
        return all(
            check.verdict is Verdict.PASSED if charged_apart else check.ok
            for check in checks
            if check.part == part
        )

    parts = exercise.parts or {"": exercise.points}
    return [PartResult(name, points * earned(name), points) for name, points in parts.items()]


def score(exercise: Exercise, checks: list[CheckResult]) -> float:
    """Give the points that these checks earn for an exercise."""
    if all(check.ok for check in checks):
        return exercise.points
    return sum(part.score for part in score_parts(exercise, checks))


def verdict(checks: list[CheckResult]) -> Verdict:
    """Give an exercise's verdict, which is the most telling one among its checks."""
    if all(check.ok for check in checks):
        return Verdict.PASSED
    found = {check.verdict for check in checks}
    return next((verdict for verdict in _MOST_TELLING_FIRST if verdict in found), Verdict.WRONG)

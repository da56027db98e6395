"""Says that a function returns nothing, which beginners' code often does."""

from dataclasses import replace

from autograder.model.judgement import Diagnosis, ExerciseResult, Judgement, Verdict

PRINTS_ONLY = Diagnosis(
    "It prints, but returns nothing.", "A caller gets only what follows `return`."
)
RETURNS_NONE = Diagnosis("It returns None.", "Does every path through it end in a `return`?")


def with_missing_returns(judgement: Judgement) -> Judgement:
    """Diagnose each exercise whose failing public examples all give None in place of a value."""
    return replace(judgement, exercises=list(map(_diagnosed, judgement.exercises)))


def _diagnosed(result: ExerciseResult) -> ExerciseResult:
    failing = [check for check in result.checks if check.public and check.ran and not check.ok]
    gives_none = all(
        check.verdict is Verdict.WRONG
        and check.example
        and check.example.actual == "None"
        and check.example.expected not in (None, "None")
        for check in failing
    )
    if result.diagnosis or not failing or not gives_none:
        return result
    prints = all(check.printed for check in failing)
    return replace(result, diagnosis=PRINTS_ONLY if prints else RETURNS_NONE)

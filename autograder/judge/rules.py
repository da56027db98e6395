"""Holds an exercise to its rule: the names, methods and keywords that it `forbids`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.intake.module_files import module_name, work_of
from autograder.model.assignment import Assignment, Exercise, ExerciseKind
from autograder.model.judgement import (
    CheckResult,
    Diagnosis,
    Doubt,
    ExerciseResult,
    Judgement,
    Place,
    Pointer,
    Verdict,
)
from autograder.model.work import Work
from autograder.sandbox.describe import printable
from autograder.source.forbidden import Breach, find_breaches, given_uses

_MAX_QUOTED = 200


def with_rules_applied(judgement: Judgement, work: Work, assignment: Assignment) -> Judgement:
    """Hold each exercise of a native assignment to its rule."""
    results, doubts = [], list(judgement.doubts)
    for result in judgement.exercises:
        exercise = assignment.exercises[result.name]
        breaches = breaches_of(work, exercise, assignment)
        results.append(held_to_rule(result, exercise, breaches))
        doubts += rule_doubts(results[-1], breaches, assignment.name)
    return replace(judgement, exercises=results, doubts=doubts)


def breaches_of(work: Work, exercise: Exercise, assignment: Assignment) -> list[Breach]:
    """List the breaches in a native exercise. One that it `needs` answers to its own rule."""
    start = f"{module_name(exercise.file)}.{exercise.name}" if exercise.file else exercise.name
    return find_breaches(
        work,
        [exercise.file if exercise.kind is ExerciseKind.SCRIPT else start],
        exercise.forbids,
        apart=assignment.prerequisites(exercise.name),
        permitted=exercise.permitted,
    )


def permitting_given_code(
    assignment: Assignment, solution: Work, starter: Mapping[str, str]
) -> Assignment:
    """Let each rule pass over the given code that the solution itself relies on."""
    exercises = {
        name: replace(
            e, permitted=given_uses(breaches_of(solution, e, assignment), work_of(starter))
        )
        for name, e in assignment.exercises.items()
        if e.forbids and starter
    }
    return replace(assignment, exercises=assignment.exercises | exercises)


def held_to_rule(
    result: ExerciseResult, exercise: Exercise, breaches: Sequence[Breach]
) -> ExerciseResult:
    """Give an exercise's result without its points, if its code surely breaks its rule."""
    breach = next((breach for breach in breaches if breach.is_sure), None)
    if not breach or result.verdict is Verdict.NOT_ATTEMPTED:
        return result
    where, reason = _pointer(breach), _reason(breach, exercise)
    check = CheckResult(exercise.rule, True, Verdict.WRONG, reason, Place(where.label, where.code))
    # Gradescope shows this at once, so it must not depend on how the hidden checks went.
    if all(other.ok for other in result.checks if other.public):
        says = "It is not written in the way that the exercise asks for."
        result = replace(result, diagnosis=Diagnosis(says, exercise.rule))
    return replace(
        result,
        verdict=Verdict.WRONG if result.verdict is Verdict.PASSED else result.verdict,
        score=0.0,
        checks=[check, *result.checks],
        parts=[replace(part, score=0.0) for part in result.parts],
        where=result.where or where,
    )


def rule_doubts(result: ExerciseResult, breaches: Sequence[Breach], assignment: str) -> list[Doubt]:
    """Give a doubt if points hang on whether a method is the student's own or the forbidden one."""
    if not breaches or not result.score:
        return []
    breach, name = breaches[0], result.name
    return [
        Doubt(
            printable(
                f"`{name}` may not use `{breach.rule}`. The grader cannot tell whether the one in "
                f"{breach.source.label(breach.line)} is your own method of that name. "
                "Give your method another name."
            ),
            f"Read that line, and mark it by hand: `grader adjust {assignment} STUDENT "
            f"--exercise {name} --score POINTS --reason WHY`.",
            name,
        )
    ]


def _reason(breach: Breach, exercise: Exercise) -> str:
    is_helper = breach.owner not in ("", exercise.name)
    through = f" in `{printable(breach.owner[:60])}`, which it calls" if is_helper else ""
    is_comprehension = breach.rule == "for" and not breach.head.startswith(("for ", "async "))
    return (
        f"It uses `{breach.rule}`{through}. This exercise forbids that"
        f"{', even in a comprehension' if is_comprehension else ''}."
    )


def _pointer(breach: Breach) -> Pointer:
    source, line = breach.source, breach.line
    lines = source.text.split("\n")
    code = printable(lines[min(line, len(lines)) - 1].strip()[:_MAX_QUOTED])
    says = f"This line uses `{breach.rule}`, which the exercise forbids."
    for first, cell in reversed(source.cells):
        if first <= line:
            return Pointer(source.name, cell, line - first + 1, code, says)
    return Pointer(source.name, None, line, code, says)

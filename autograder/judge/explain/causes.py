"""Names a cause that lies outside the failing exercise's own body."""

from dataclasses import dataclass, field

from autograder.base.wording import listed
from autograder.model.assignment import Assignment
from autograder.model.judgement import ExerciseResult, Verdict
from autograder.sandbox.describe import printable
from autograder.source.compiling import Statement
from autograder.source.program import CompiledWork


@dataclass(frozen=True)
class Cause:
    """A reason outside an exercise's own body for its failure. It is empty if there is none."""

    says: str = ""
    inherited: bool = False  # so this exercise is not to be blamed for how it fails
    exercises: list[str] = field(default_factory=list)


def shared_cause(
    result: ExerciseResult,
    stand_ins: frozenset[str],
    failed: set[str],
    assignment: Assignment,
    program: CompiledWork,
    skipped: dict[Statement, str],
) -> Cause:
    """Find a failed statement, exercise or shared helper that would explain a failure."""
    called = program.reach([result.name], without=stand_ins) - {result.name}
    if result.verdict is Verdict.ERROR and (says := _undefined(called, program, skipped)):
        return Cause(says, inherited=True)

    def is_upstream(name: str) -> bool:
        return result.name not in program.reach([name])

    if broken := [n for n in assignment.exercises if n in called & failed and is_upstream(n)]:
        verb = "calls" if program.functions.issuperset(broken) else "uses"
        says = f"It {verb} your {listed(broken)}, which must be right first."
        return Cause(says, inherited=True, exercises=broken)

    # A helper is under suspicion when it has several users and every one of them fails.
    reached = {
        name: program.reach([name], without=assignment.exercises.keys() - {name})
        for name in assignment.exercises
    }
    for helper in sorted((reached[result.name] & program.functions) - assignment.exercises.keys()):
        users = [name for name in assignment.exercises if helper in reached[name]]
        if len(users) > 1 and failed.issuperset(users):
            return Cause(
                f"{listed(users)} each call your helper `{helper}`, and each fails. "
                "One slip there would explain it."
            )
    return Cause()


def _undefined(called: set[str], program: CompiledWork, skipped: dict[Statement, str]) -> str:
    defined = {name for s in program.statements if s not in skipped for name in s.defines}
    for statement, why in skipped.items():
        if names := sorted(called.intersection(statement.defines) - defined):
            where = program.sources[statement.module].label(statement.line)
            return printable(f"It uses `{names[0]}`, which {where} failed to define. {why}")
    return ""

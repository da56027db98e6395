"""Says why a suite is not fit to grade with, from what its checks did with the reference."""

import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from autograder.base.errors import GraderError
from autograder.judge.rules import breaches_of
from autograder.model.assignment import Assignment
from autograder.model.work import Work
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.host.restraint import cpu_limit
from autograder.sandbox.launch.link import Stopped
from autograder.suites.check import Check
from autograder.suites.disclosure import cannot_cross
from autograder.suites.fixtures import end_fixtures
from autograder.suites.functions import runs_beside
from autograder.suites.run import Fault, Run, is_unsendable
from autograder.suites.surroundings import working_in


def has_failed(run: Run) -> bool:
    """Say whether a run of a check would have cost a student marks, or had no verdict."""
    return bool(run.refusal) or run.error is not None or any(call.changed for call in run.calls)


def require_no_introspection(run: Run, assignment: Assignment) -> None:
    """Raise `Fault` if a check means to observe the student's process, but sees only its own."""
    if run.reached_student and not runs_beside(run.check.item, assignment):
        from autograder.suites.introspection import introspection_in  # only the reference needs it

        if what := introspection_in(run.check.item):
            raise Fault(cannot_cross(run, f"{what}. List the check under `beside`"))


def passes_in_one_process(
    check: Check, reference: ModuleType, seed: str, folder: Path, seconds: float
) -> bool:
    """Run a check as plain pytest would, with the reference itself as the student."""
    end_fixtures(check.item.session)
    with suppress(Stopped), working_in(folder), cpu_limit(seconds):
        return check.run(reference, seed).error is None
    return False


def explain_failure(run: Run, *, passes_in_one_process: bool) -> str:
    """Tell the instructor why the reference did not pass a check, and what to do."""
    if run.refusal or (run.doubt and passes_in_one_process):
        return cannot_cross(run, run.refusal or run.doubt)
    if is_unsendable(run.error):
        return cannot_cross(run, f"gets a result from the reference that {run.error}")
    if run.error is None:
        why = "it changes an argument (if it is meant to, set `changes_arguments = true`)"
    elif isinstance(run.error, RemoteError):
        why = f"{run.error.name}: {run.error}"
    elif isinstance(run.error, Stopped):
        why = run.error.reason
    else:
        why = traceback.format_exception_only(run.error)[0].strip()
    why = why.split("\n")[0].replace("autograder.checks.expect.Mismatch: ", "").rstrip(".")
    if run.error is not None and passes_in_one_process:
        return cannot_cross(
            run,
            f"passes when the reference runs in the same process, but not when it is confined "
            f'({why}). See "What crosses the sandbox" in the manual',
        )
    return f"The reference fails {run.check.label}: {why}. Correct the check or the reference."


def require_rules_kept(solution: Work, assignment: Assignment) -> None:
    """Raise `Fault` if the reference uses something that one of its exercises forbids."""
    for exercise in assignment.exercises.values():
        for breach in breaches_of(solution, exercise, assignment):
            raise Fault(
                f"The reference uses `{breach.rule}` in {breach.source.label(breach.line)}, which "
                f"`{exercise.name}` forbids. Rewrite that line, or change `forbids`."
            )


def require_known_beside(checks: list[Check], assignment: Assignment) -> None:
    """Raise `GraderError` if an entry of the manifest's `beside` names no check."""
    for entry in assignment.beside:
        if not any(runs_beside(c.item, replace(assignment, beside=(entry,))) for c in checks):
            raise GraderError(
                f"assignments/{assignment.name}/assignment.toml, key `beside`: no check is "
                f'"{entry}". Name one as in "test_hidden.py::test_sum".'
            )


def require_evidence(runs: list[Run], reference: ModuleType) -> None:
    """Raise `Fault` unless every exercise and part has a hidden check that tries the student."""
    parts: dict[tuple[str, str], list[Run]] = {}
    for run in runs:
        if not run.check.public:
            parts.setdefault((run.check.exercise, run.check.part), []).append(run)
        if not run.skipped and not run.reached_student and _names_reference(run.check, reference):
            raise Fault(
                f"{run.check.label} never reaches the student's code: in a suite, "
                f"`{reference.__name__}` is the reference, so any work would pass. {_fix(run)}"
            )
    for (exercise, part), hidden in parts.items():
        what = f'the part "{part}" of `{exercise}`' if part else f"`{exercise}`"
        ran = [run for run in hidden if not run.skipped]
        if not ran:
            raise Fault(
                f"Every hidden check of {what} is skipped, so nothing decides its points. "
                f"{hidden[0].check.label} says: {hidden[0].skip_reason}. Make one of them run."
            )
        if not any(run.reached_student for run in ran):
            raise Fault(
                f"The hidden checks of {what}, such as {ran[0].check.label}, never reach the "
                f"student's code, so any work would pass. {_fix(ran[0])}"
            )


def _fix(run: Run) -> str:
    return f"Give the check the `student` fixture, and call `student.{run.check.exercise}`."


def _names_reference(check: Check, reference: ModuleType) -> bool:
    """Say whether a check uses the reference under a name that reads as the student's."""
    used = check.names_used()
    is_imported = used.get(check.exercise) is vars(reference).get(check.exercise, ...)
    return is_imported or (reference.__name__ in used and check.exercise in used)

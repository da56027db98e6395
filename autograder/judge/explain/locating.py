"""Shows each failure in the student's own code, and marks its line where the evidence agrees."""

import contextlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from autograder.judge.explain import misreadings
from autograder.judge.explain.blame import Blame
from autograder.judge.explain.inquiry import Inquiry, Reading
from autograder.judge.explain.listings import Lister
from autograder.judge.explain.rehearsal import Stage
from autograder.judge.explain.returns import with_missing_returns
from autograder.judge.explain.traces import TracedRun, Tracer
from autograder.model.judgement import CheckResult, ExerciseResult, Judgement, Verdict, Walkthrough
from autograder.model.work import Work
from autograder.sandbox.describe import printable
from autograder.sandbox.host.oversight import Refused
from autograder.sandbox.launch.link import Stopped
from autograder.source.program import CompiledWork
from autograder.source.routines import Routine, routines_of

_READABLE = "Python must be able to read the code."
_MAX_INQUIRIES = 12  # for one work


def read(work: Work, written: Work, exercises: Collection[str], notes: Sequence[str]) -> Reading:
    """Read a work once, for all the inquiries into it. Lines are quoted from `written`."""
    lister = Lister(written)
    return Reading(CompiledWork(work, exercises), routines_of(work, exercises), lister, notes)


def fails_in_public(result: ExerciseResult) -> bool:
    """Say whether an exercise has a failing public example, and is not waiting for another."""
    return not result.caused_by and any(check.public and not check.ok for check in result.checks)


def from_the_text(
    result: ExerciseResult, reading: Reading, exercises: Collection[str]
) -> ExerciseResult | None:
    """Explain a failure that needs no run: a misspelt name, or an error outside any function."""
    program, lister, failure = reading.program, reading.lister, result.first_failure
    if result.verdict is Verdict.NOT_ATTEMPTED:
        near = misreadings.near_miss(result.name, program, exercises)
        return replace(result, where=lister.pointer(near)) if near else None
    spot = lister.spot_of(failure.place) if failure and failure.place else None
    if not failure or not spot or failure.verdict is not Verdict.ERROR:
        return None
    for module, piece in program.unparsed:
        if spot == (module, piece.line):
            found = Blame(spot, "Python stops reading at this line.")
            reason = printable(f"{piece.kind}: {piece.message}.")
            shown = CheckResult(_READABLE, True, Verdict.ERROR, reason, failure.place)
            walkthrough = Walkthrough(shown, [lister.passage(piece.first_line, found)])
            return replace(result, where=lister.pointer(found), walkthrough=walkthrough)
    is_top_level = not any(routine.holds(*spot) for routine in reading.routines)
    if is_top_level and (failure.public or not failure.ran):
        return replace(result, where=lister.pointer(Blame(spot, "The error comes from this line.")))
    return None


def if_possible(explain: Callable[[], list[ExerciseResult]]) -> list[ExerciseResult]:
    """Give what `explain` gives, or nothing if it fails.

    The student's code can end its guest or garble a trace, and that must cost no grade.
    """
    with contextlib.suppress(Exception, Stopped, Refused):
        return explain()
    return []


def with_results(judgement: Judgement, results: Sequence[ExerciseResult]) -> Judgement:
    """Give a judgement with these results in place of those of the same names."""
    by_name = {result.name: result for result in results}
    return replace(judgement, exercises=[by_name.get(r.name, r) for r in judgement.exercises])


def explain_tests(judgement: Judgement, stage: Stage) -> Judgement:
    """Explain the failures of a suite whose exercises are not named after the student's functions.

    Tests that call the same functions are looked into together.
    """
    judgement = with_missing_returns(judgement)
    failing = [
        result for result in judgement.exercises if result.first_failure and not result.where
    ]
    if not failing:
        return judgement
    return with_results(judgement, if_possible(lambda: _tests(failing, stage, judgement.repairs)))


def _tests(results: list[ExerciseResult], stage: Stage, notes: list[str]) -> list[ExerciseResult]:
    reading = read(stage.work, stage.work, (), notes)
    read_off = {r.name: found for r in results if (found := from_the_text(r, reading, ()))}
    for result in results:
        if result.verdict is Verdict.NOT_ATTEMPTED and (near := _misnamed(result, stage, reading)):
            read_off[result.name] = replace(result, where=reading.lister.pointer(near))
    written = (r for r in results if r.verdict is not Verdict.NOT_ATTEMPTED)
    rest = [result for result in written if result.name not in read_off and fails_in_public(result)]
    return [*read_off.values(), *(_by_function(rest, stage, reading) if rest else [])]


def _misnamed(result: ExerciseResult, stage: Stage, reading: Reading) -> Blame | None:
    """Find a definition whose name is nearly that of the missing one which a test calls."""
    meant = {r.name for text in stage.solutions for r in routines_of(Work.of("solution", text))}
    example = result.first_failure.example if result.first_failure else None
    called = example.call.partition("(")[0] if example else ""
    is_missing = called in meant - reading.program.functions
    return misreadings.near_miss(called, reading.program, meant) if is_missing else None


def _by_function(
    results: list[ExerciseResult], stage: Stage, reading: Reading
) -> list[ExerciseResult]:
    with contextlib.closing(stage.start()) as rehearsal:
        runs = Tracer(rehearsal, reading.routines, ()).run_all(stage.checks)
    groups: dict[frozenset[Routine], list[ExerciseResult]] = {}
    for result in results:
        own = [run for run in runs if not run.ok and run.run.check.exercise == result.name]
        if own:
            groups.setdefault(min(map(_entries, own), key=len), []).append(result)
    called = {routine.name for run in runs for routine in run.trace.entries}
    doubted = {routine.name for run in runs if not run.ok for routine in run.trace.entries}
    trusted = called - doubted
    vouched = reading.program.reach(trusted) - doubted
    explained: list[ExerciseResult] = []
    for entries, group in list(groups.items())[:_MAX_INQUIRIES]:
        same = [run for run in runs if not run.ok and _entries(run) == entries]
        reached = {routine for run in same for routine in run.trace.visits}
        suspects = {routine for routine in reached if routine.name not in trusted}
        passing = [run for run in runs if run.ok and not suspects.isdisjoint(run.trace.visits)]
        keys = {run.run.check.key for run in (*same, *passing)}
        related = replace(stage, checks=[check for check in stage.checks if check.key in keys])
        inquiry = Inquiry(related, reading, trusted, vouched)
        explained += if_possible(lambda: inquiry.explain(group))  # noqa: B023
    return explained


def _entries(run: TracedRun) -> frozenset[Routine]:
    return frozenset(run.trace.entries)

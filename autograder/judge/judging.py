"""Judges one submission."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from autograder.judge import scoring
from autograder.judge.explain.causes import shared_cause
from autograder.judge.explain.diagnosis import KnownMistake, name_mistake
from autograder.judge.explain.findings import general_finding
from autograder.judge.guests import Guests, GuestSetup
from autograder.judge.portability.doubts import environment_doubts
from autograder.judge.portability.unused import without_unused_imports
from autograder.judge.stand_ins import ExerciseRun, StandInChooser
from autograder.model.assignment import Exercise
from autograder.model.judgement import ExerciseResult, Judgement, Verdict
from autograder.model.work import Work
from autograder.source.compiling import Statement
from autograder.source.program import CompiledWork
from autograder.suites.check import Check
from autograder.suites.plugin import PUBLIC_SEED
from autograder.suites.run import Fault


@dataclass(frozen=True)
class _Scored:
    judgement: Judgement
    program: CompiledWork
    skipped: Collection[Statement] = field(default_factory=list)  # that did not run as written


def judge(
    work: Work,
    setup: GuestSetup,
    checks: Sequence[Check],
    known: Sequence[KnownMistake] = (),
    *,
    seed: str = PUBLIC_SEED,
    seconds: float | None = None,
) -> Judgement:
    """Judge the exercises that `checks` are about. With no hidden check, the public ones score."""
    assignment = setup.assignment
    tidied = without_unused_imports(work, assignment, setup.barred)
    scored = _score(tidied.work, setup, checks, known, seed, seconds)
    judgement = replace(scored.judgement, repairs=[*tidied.notes, *scored.judgement.repairs])
    if all(check.public for check in checks):  # no grade is at stake, so none can be held
        return judgement

    def rejudge(variant: Work, names: Collection[str]) -> Judgement:
        wanted = set(names).union(*map(assignment.prerequisites, names))
        some = [check for check in checks if check.exercise in wanted and not check.public]
        return _score(variant, setup, some, (), seed, seconds).judgement

    doubts = environment_doubts(
        tidied.work, setup, scored.program, scored.skipped, judgement.exercises, rejudge
    )
    return replace(judgement, doubts=judgement.doubts + doubts)


def _score(
    work: Work,
    setup: GuestSetup,
    checks: Sequence[Check],
    known: Sequence[KnownMistake],
    seed: str,
    seconds: float | None,
) -> _Scored:
    assignment = setup.assignment
    program = CompiledWork(work, assignment.exercises)
    try:
        with closing(Guests(setup, program)) as guests:
            first = guests.get()
            chooser = StandInChooser(setup, program, guests, seed, seconds or assignment.seconds)
            unwritten = assignment.exercises.keys() - first.functions.keys()
            # Every public check is over before any guest is sent a hidden input.
            public, hidden = (
                _examine(chooser, setup, [c for c in checks if c.public is side], unwritten)
                for side in (True, False)
            )
    except Fault as fault:
        return _Scored(Judgement(fault=str(fault)), program)

    asked = {check.exercise for check in checks}
    results = [
        _result(exercise, public.get(name), hidden.get(name))
        for name, exercise in assignment.exercises.items()
        if name in asked
    ]
    failed = {result.name for result in results if result.verdict is not Verdict.PASSED}
    failed |= unwritten
    for index, result in enumerate(results):
        if result.name not in failed - unwritten:
            continue
        attempt = public.get(result.name) or hidden[result.name]
        scored = hidden.get(result.name, attempt)
        cause = shared_cause(result, scored.stand_ins, failed, assignment, program, first.failed)
        diagnosis = None
        if not cause.inherited and result.name in public:
            diagnosis = name_mistake(result, known) or general_finding(
                attempt.runs, first.parameters
            )
        results[index] = replace(
            result, shared_cause=cause.says, caused_by=cause.exercises, diagnosis=diagnosis
        )
    judgement = Judgement(results, guests.repairs(first), doubts=chooser.doubts)
    return _Scored(judgement, program, [*first.failed, *first.mishaps.undecorated])


def _examine(
    chooser: StandInChooser, setup: GuestSetup, checks: list[Check], unwritten: set[str]
) -> dict[str, ExerciseRun]:
    attempts, failed = {}, set(unwritten)
    for exercise in setup.assignment.in_prerequisite_order():
        own = [check for check in checks if check.exercise == exercise.name]
        if own and exercise.name not in unwritten:
            attempts[exercise.name] = chooser.best(exercise, own, failed)
            if not attempts[exercise.name].ok:
                failed.add(exercise.name)
    return attempts


def _result(
    exercise: Exercise, public: ExerciseRun | None, hidden: ExerciseRun | None
) -> ExerciseResult:
    name, title, points = exercise.name, exercise.title, exercise.points
    if not (scored := hidden or public):
        return ExerciseResult(name, title, Verdict.NOT_ATTEMPTED, 0.0, points)
    return ExerciseResult(
        name,
        title,
        scoring.verdict(scored.results),
        scoring.score(exercise, scored.results),
        points,
        checks=[result for attempt in (public, hidden) if attempt for result in attempt.results],
        parts=scoring.score_parts(exercise, scored.results) if exercise.parts else [],
        relied_on=sorted(scored.relied_on),
    )

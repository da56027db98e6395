"""Judges one version of a student's work."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from autograder.judge import scoring
from autograder.judge.explain.causes import shared_cause
from autograder.judge.explain.findings import general_finding
from autograder.judge.explain.naming import NO_MISTAKES, MistakeBook
from autograder.judge.guests import Guests, GuestSetup
from autograder.judge.portability.doubts import Scored, environment_doubts
from autograder.judge.portability.unused import without_unused_imports
from autograder.judge.rules import with_rules_applied
from autograder.judge.stand_ins import ExerciseRun, ExerciseRunner
from autograder.judge.untouched import is_as_given
from autograder.model.assignment import Exercise
from autograder.model.judgement import ExerciseResult, Judgement, Verdict
from autograder.model.work import Work
from autograder.source.program import CompiledWork
from autograder.suites.check import Check
from autograder.suites.plugin import PUBLIC_SEED
from autograder.suites.run import Fault


@dataclass(frozen=True)
class Judge:
    """Judges any version of a student's work, exactly as it is written."""

    setup: GuestSetup
    known: MistakeBook = NO_MISTAKES
    seed: str = PUBLIC_SEED
    seconds: float | None = None  # for each exercise, if not the assignment's own limit

    def __call__(self, work: Work, checks: Sequence[Check]) -> Judgement:
        """Judge the exercises that `checks` are about. With no hidden check, public ones score."""
        assignment = self.setup.assignment
        tidied = without_unused_imports(work, assignment, self.setup.barred)
        scored = self._score(tidied.work, checks)
        judgement = replace(scored.judgement, repairs=[*tidied.notes, *scored.judgement.repairs])
        if not self.setup.may_hold or all(check.public for check in checks):
            return with_rules_applied(judgement, work, assignment)

        def rejudge(variant: Work, names: Collection[str]) -> Judgement:
            wanted = set(names).union(*map(assignment.prerequisites, names))
            some = [check for check in checks if check.exercise in wanted and not check.public]
            return self._score(variant, some).judgement

        doubts = environment_doubts(scored, self.setup, rejudge)
        judgement = replace(judgement, doubts=judgement.doubts + doubts)
        return with_rules_applied(judgement, work, assignment)

    def _score(self, work: Work, checks: Sequence[Check]) -> Scored:
        setup, assignment = self.setup, self.setup.assignment
        program = CompiledWork(work, assignment.exercises)
        seconds = self.seconds or assignment.seconds
        try:
            with closing(Guests(setup, program)) as guests:
                first = guests.get()
                runner = ExerciseRunner(setup, program, guests, self.seed, seconds)
                unwritten = assignment.exercises.keys() - first.written
                # Every public check is over before any guest is sent a hidden input.
                public = _examine(runner, setup, [c for c in checks if c.public], unwritten)
                hidden = _examine(runner, setup, [c for c in checks if not c.public], unwritten)
        except Fault as fault:
            return Scored(Judgement(fault=str(fault)), program, [])
        if guests.left_out_too_much:
            return replace(self, setup=replace(setup, read_by_checks=None))._score(work, checks)

        asked, mishaps = {check.exercise for check in checks}, first.mishaps
        results = [
            _result(exercise, public.get(name), hidden.get(name))
            for name, exercise in assignment.exercises.items()
            if name in asked
        ]
        for index, result in enumerate(results):
            if result.verdict is Verdict.ERROR and is_as_given(result, program, setup):
                results[index] = _result(assignment.exercises[result.name], None, None)
                unwritten.add(result.name)
        failed = unwritten | {r.name for r in results if r.verdict is not Verdict.PASSED}
        for index, result in enumerate(results):
            if result.name not in failed - unwritten:
                continue
            stand_ins = (hidden.get(result.name) or public[result.name]).stand_ins
            cause = shared_cause(result, stand_ins, failed, assignment, program, mishaps.failed)
            diagnosis = None
            if not cause.inherited and result.name in public:
                diagnosis = self.known.diagnose(result.name, public[result.name], work, assignment)
                diagnosis = diagnosis or general_finding(public[result.name].runs, first.parameters)
            results[index] = replace(
                result, shared_cause=cause.says, caused_by=cause.exercises, diagnosis=diagnosis
            )
        judgement = Judgement(results, mishaps.notes(program), doubts=runner.doubts)
        return Scored(judgement, program, [*mishaps.failed, *mishaps.undecorated])


def _examine(
    runner: ExerciseRunner, setup: GuestSetup, checks: list[Check], unwritten: set[str]
) -> dict[str, ExerciseRun]:
    runs, failed = {}, set(unwritten)
    for exercise in setup.assignment.in_prerequisite_order():
        own = [check for check in checks if check.exercise == exercise.name]
        if own and exercise.name not in unwritten:
            runs[exercise.name] = runner.best(exercise, own, failed)
            if not runs[exercise.name].ok:
                failed.add(exercise.name)
    return runs


def _result(
    exercise: Exercise, public: ExerciseRun | None, hidden: ExerciseRun | None
) -> ExerciseResult:
    name, title, points = exercise.name, exercise.title, exercise.points
    scored = hidden or public
    if not scored:
        return ExerciseResult(name, title, Verdict.NOT_ATTEMPTED, 0.0, points)
    return ExerciseResult(
        name,
        title,
        scoring.verdict(scored.results),
        scoring.score(exercise, scored.results),
        points,
        checks=[result for run in (public, hidden) if run for result in run.results],
        parts=scoring.score_parts(exercise, scored.results) if exercise.parts else [],
        relied_on=sorted(scored.relied_on),
    )

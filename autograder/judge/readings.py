"""Judges work with and without its leftover experiments, so that they cost nothing."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from autograder.judge.judging import Judge
from autograder.model.judgement import ExerciseResult, Judgement, Verdict
from autograder.model.work import Work
from autograder.sandbox.describe import printable
from autograder.source.experiments import readings_of
from autograder.suites.check import Check


def judge_fairest_reading(judge: Judge, work: Work, checks: Sequence[Check]) -> Judgement:
    """Judge `work` as it is written, unless it earns more without an experiment."""
    public = [check for check in checks if check.public]
    hidden = [check for check in checks if not check.public]
    exercises = judge.setup.assignment.exercises
    readings = readings_of(work, exercises)
    # Every public check is over before any guest is sent a hidden input.
    openly = [judge(reading, public) if public else Judgement() for reading in readings]
    best = judge(work, checks)
    for reading, judgement in zip(readings, openly, strict=True):
        if best.fault or all(result.verdict is Verdict.PASSED for result in best.exercises):
            break
        if hidden and not judgement.fault:
            judgement = _joined(judgement, judge(reading, hidden), exercises)
        if not judgement.fault and judgement.score > best.score:
            best = replace(judgement, repairs=[*map(printable, reading.notes), *judgement.repairs])
    return best


def _joined(public: Judgement, hidden: Judgement, exercises: Collection[str]) -> Judgement:
    """Join the two suites' judgements, so that the hidden checks score and public ones explain."""
    results: dict[str, ExerciseResult] = {result.name: result for result in public.exercises}
    for result in hidden.exercises:
        if shown := results.get(result.name):
            diagnosis = None if result.verdict is Verdict.PASSED else shown.diagnosis
            result = replace(result, checks=shown.checks + result.checks, diagnosis=diagnosis)
        results[result.name] = result
    return replace(hidden, exercises=[results[name] for name in exercises if name in results])

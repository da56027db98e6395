"""Grades the course's own answers, under one seed or under several at once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from autograder.judge import scoring
from autograder.model.assignment import Assignment
from autograder.model.judgement import ExerciseResult, Verdict
from autograder.model.work import Work
from autograder.source.program import CompiledWork
from autograder.workers.job import Job
from autograder.workers.pool import Pool


class Broken(Exception):
    """A check broke, where it should have passed or failed. A student's grade would be held."""


class AnswerGrader:
    """Grades answers to one assignment."""

    def __init__(self, assignment: Assignment, pool: Pool) -> None:
        self.assignment = assignment
        self._pool = pool

    def program(self, source: Work) -> CompiledWork:
        """Compile an answer, to see which of its names use which."""
        return CompiledWork(source, self.assignment.exercises)

    def grade(
        self,
        source: Work,
        only: Iterable[str],
        *,
        seed: str | None = None,  # None is the course's own
        hidden_only: bool = False,
        seconds: float | None = None,
        unscored: Iterable[str] = (),  # those of which a pass or a fail is enough
    ) -> list[ExerciseResult]:
        """Grade some exercises exactly as a student's would be. Raises `Broken`."""
        job = Job(source, seed, tuple(only), hidden_only, seconds, unscored=tuple(unscored))
        return self._results(job)

    def passes(self, source: Work, exercise: str, seed: str, seconds: float | None) -> bool:
        """Say whether an answer passes all the checks that score an exercise. Raises `Broken`."""
        names = [exercise]
        (result,) = self.grade(
            source, names, seed=seed, hidden_only=True, seconds=seconds, unscored=names
        )
        return has_full_marks(result)

    def grade_at_once(
        self, source: Work, only: Iterable[str], seeds: Sequence[str], seconds: float | None = None
    ) -> list[ExerciseResult]:
        """Grade under the course's seed and these too, all in one guest and one time limit.

        That is several times as quick, and harder on the answer. So whatever seems amiss must be
        confirmed with `grade`. If a check breaks, there are no results.
        """
        job = Job(source, only=tuple(only), seconds=seconds, more_seeds=tuple(seeds))
        try:
            return self._results(job)
        except Broken:
            return []

    def by_seed(self, result: ExerciseResult, seeds: int) -> list[ExerciseResult]:
        """Split a result of `grade_at_once` into one for each seed, or none if that is unclear."""
        public = [check for check in result.checks if check.public]
        hidden = [check for check in result.checks if not check.public]
        size, titles = len(hidden) // seeds, [check.title for check in hidden]
        is_cut_short = any(check.verdict in (Verdict.TIMEOUT, Verdict.MEMORY) for check in hidden)
        if not size or titles != titles[:size] * seeds or is_cut_short:
            return []
        exercise, results = self.assignment.exercises[result.name], []
        for start in range(0, len(hidden), size):
            checks = hidden[start : start + size]
            scored = replace(
                result,
                verdict=scoring.verdict(checks),
                score=scoring.score(exercise, checks),
                parts=scoring.score_parts(exercise, checks) if exercise.parts else [],
                checks=public + checks,
            )
            results.append(scored)
        is_whole = all(check.ran for check in result.checks)
        return results if is_whole and result.score == min(r.score for r in results) else []

    def _results(self, job: Job) -> list[ExerciseResult]:
        judgement = self._pool.submit(job).result()
        if judgement.fault:
            raise Broken(judgement.fault)
        return judgement.exercises


def has_full_marks(result: ExerciseResult) -> bool:
    """Say whether an exercise was got right, even one that is worth no points."""
    return result.verdict is Verdict.PASSED

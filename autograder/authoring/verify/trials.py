"""Grades the course's own right and wrong answers, and says where the suites misjudge them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from autograder.authoring.verify.mutants import Mutant
from autograder.base.wording import joined
from autograder.judge.explain.diagnosis import behaviour, is_telling
from autograder.model.assignment import ARGUMENTS_PART, Assignment
from autograder.model.judgement import ExerciseResult, Verdict
from autograder.model.parts import faulty_parts, lost_parts
from autograder.model.work import Work
from autograder.source.catalogue import CatalogueEntry
from autograder.source.program import CompiledWork
from autograder.workers.job import Job
from autograder.workers.pool import Pool

# Never the course's own, so that every copy of a course needs the same waivers.
_MUTANT_SEEDS = ("mutant-1", "mutant-2", "mutant-3")


@dataclass(frozen=True)
class Problem:
    """One thing that the author must mend."""

    says: str  # what is wrong, and what to do
    exercise: str = ""
    code: str = ""  # lines to show as they are


@dataclass(frozen=True)
class MistakeTrial:
    """How the suites dealt with one known mistake."""

    caught: bool  # it loses marks under every seed
    named: bool  # the feedback gives its own id
    problems: list[Problem]


class Broken(Exception):
    """A check broke, where it should have passed or failed. A student's grade would be held."""


class Trials:
    """Grades answers whose worth is known, to test an assignment's suites."""

    def __init__(self, assignment: Assignment, reference: str, pool: Pool) -> None:
        self._assignment = assignment
        self._reference = reference
        self._pool = pool
        self._program = self._program_of(reference)
        self._mutant_seconds: float | None = None

    def right(self, label: str, source: str, seeds: list[str]) -> list[Problem]:
        """Grade a right answer under each seed, and list the exercises in which it fails.

        The public checks use no seed, so they run once, with the course's own.
        """
        failures: dict[str, list[ExerciseResult]] = {}
        for seed in [None, *seeds]:
            for result in self._judge(source, seed=seed, hidden_only=seed is not None):
                if result.first_failure or result.verdict is not Verdict.PASSED:
                    failures.setdefault(result.name, []).append(result)
        return [
            Problem(f"{label} {_wronged(results, len(seeds) + 1)}", name)
            for name, results in failures.items()
        ]

    def worthless(self, label: str, source: str) -> list[Problem]:
        """Grade an answer that deserves nothing, and list the exercises that give it points."""
        return [
            Problem(
                f"{label} earns {result.score:g} of {result.max_score:g} points. Add a hidden "
                "check that it fails" + (", in every part." if result.parts else "."),
                result.name,
            )
            for result in self._judge(source, hidden_only=True)
            if result.score
        ]

    def mistake(self, entry: CatalogueEntry, source: str, seeds: list[str]) -> MistakeTrial:
        """Grade a known mistake, and say whether it is caught, named and charged only once."""
        own, label = entry.exercise, f"The mistake `{entry.name}`"
        result = self._judge(source, only=(own,))[0]
        results = [result]
        # An exercise that never calls it is the reference's, and is known to pass.
        callers = self._users(own, self._program_of(source))
        charged = []
        for seed in seeds:
            for other in self._judge(source, seed=seed, only=(own, *callers), hidden_only=True):
                if other.name == own:
                    results.append(other)
                elif not _has_full_marks(other):
                    charged.append(other.name)
            callers = []  # one seed is enough to see them charged
        missed = sum(map(_has_full_marks, results))
        says = [f"{label} {text}" for text in _mischarged(entry, results)]
        if missed:
            says.append(
                f"{label} gets full marks under {missed} of {len(seeds) + 1} seeds. "
                "Add a hidden check that it fails under any seed."
            )
        if charged:
            says.append(
                f"{label} also costs marks in {', '.join(charged)}. Add `{own}` to their `needs` "
                "in assignment.toml, and have each check call only its own exercise."
            )
        if misnamed := _misnamed(entry, result):
            says.append(f"{label} {misnamed}")
        return MistakeTrial(not missed, not misnamed, [Problem(text, own) for text in says])

    def hurry_mutants(self) -> None:
        """Shorten the time limit for mutants, since many never end.

        The limit stays as it is unless the reference passes in half of the shorter time.
        """
        seconds = self._assignment.seconds / 5
        results = self._judge(self._reference, hidden_only=True, seconds=seconds / 2)
        self._mutant_seconds = seconds if all(map(_has_full_marks, results)) else None

    def answerable(self, mutant: Mutant) -> list[str]:
        """List the exercises that must catch a mutant: its own, or those that use its helper."""
        owner = mutant.change.function.partition(".")[0]
        if owner in self._assignment.exercises:
            return [owner]
        return self._users(owner, self._program) or list(self._assignment.exercises)

    def catcher(self, mutant: Mutant) -> str | None:
        """Name the first exercise in which a mutant loses marks, if there is one."""
        judge = partial(self._judge, mutant.source, hidden_only=True, seconds=self._mutant_seconds)
        for seed in _MUTANT_SEEDS:
            for name in self.answerable(mutant):
                if not _has_full_marks(judge(seed=seed, only=(name,))[0]):
                    return name
        return None

    def _users(self, name: str, program: CompiledWork) -> list[str]:
        exercises = self._assignment.in_prerequisite_order()
        return [e.name for e in exercises if e.name != name and name in program.reach([e.name])]

    def _program_of(self, source: str) -> CompiledWork:
        return CompiledWork(Work.of(self._assignment.name, source), self._assignment.exercises)

    def _judge(
        self,
        source: str,
        *,
        seed: str | None = None,  # None is the course's own
        only: Iterable[str] = (),
        hidden_only: bool = False,
        seconds: float | None = None,
    ) -> list[ExerciseResult]:
        job = Job(Work.of(self._assignment.name, source), seed, tuple(only), hidden_only, seconds)
        judgement = self._pool.submit(job).result()
        if judgement.fault:
            raise Broken(judgement.fault)
        return judgement.exercises


def _has_full_marks(result: ExerciseResult) -> bool:
    return result.score >= result.max_score


def _wronged(results: list[ExerciseResult], seeds: int) -> str:
    check = results[0].first_failure
    if not check:
        return "leaves it unwritten. Write it."
    side = "public" if check.public else "hidden"
    often = "" if check.public else f" under {len(results)} of {seeds} seeds"
    return (
        f'fails a {side} check{often}: "{check.title}" {check.reason} '
        "If that code is right, make the check accept it."
    )


def _mischarged(entry: CatalogueEntry, results: list[ExerciseResult]) -> list[str]:
    """Say how the parts that a mistake lost differ from its own. Each seed gives one result."""
    if not entry.parts:
        return []
    own = joined(f'"{name}"' for name in entry.parts)
    caught = [result for result in results if not _has_full_marks(result)]
    says = []
    for name in (part.name for part in results[0].parts):
        if name in entry.parts:
            wrong = [result for result in caught if name not in lost_parts(result)]
        else:
            wrong = [result for result in caught if name in faulty_parts(result)]
        seeds = f"under {len(wrong)} of {len(results)} seeds"
        if wrong and name in entry.parts:
            says.append(
                f'belongs to {own}, but keeps the points for "{name}" {seeds}. '
                "Add a hidden check to that part that it fails, or correct its `part=`."
            )
        elif wrong:
            says.append(
                f'belongs to {own}, but loses "{name}" {seeds}. {_why_lost(name, wrong[0])}, '
                "or add that part to its `part=`."
            )
    return says


def _why_lost(part: str, result: ExerciseResult) -> str:
    if part == ARGUMENTS_PART:
        return "It changes an argument. Have it work on a copy"
    failing = [c for c in result.checks if not c.public and c.part == part and not c.ok]
    check = min(failing, key=lambda check: check.verdict is Verdict.PASSED)
    return f'It fails "{check.title}" {check.reason} Keep that check to its own part'


def _misnamed(entry: CatalogueEntry, result: ExerciseResult) -> str:
    named = result.diagnosis and result.diagnosis.mistake
    if named == entry.id:
        return ""
    observed = behaviour(result.checks)
    if not any(observed):
        return "passes every public check, so it cannot be named. Add a public check that it fails."
    if not is_telling(observed):
        return (
            "raises an exception in every public check, so it cannot be named. "
            "Add a public check on which it returns, or remove the entry."
        )
    like = f"`{named}`" if named else "another entry"
    return (
        f"is not named: on the public checks it behaves like {like}, or differently each time. "
        "Add a public check that tells them apart, or join them with `same_as`."
    )

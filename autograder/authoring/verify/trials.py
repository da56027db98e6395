"""Grades right answers, worthless ones and mutants, and says where the suites misjudge them."""

from autograder.authoring.verify.answers import AnswerGrader, has_full_marks
from autograder.authoring.verify.memory import TrialMemory
from autograder.authoring.verify.mutants import Mutant
from autograder.authoring.verify.report import Problem
from autograder.base.digests import digest
from autograder.judge.solution import with_text
from autograder.model.assignment import ExerciseKind
from autograder.model.judgement import ExerciseResult
from autograder.model.work import Work

# Never the course's own, so that every copy of a course needs the same waivers.
_MUTANT_SEEDS = ("mutant-1", "mutant-2", "mutant-3")


class Trials:
    """Grades answers whose worth is known, to test the suites of some exercises."""

    def __init__(
        self, grader: AnswerGrader, memory: TrialMemory, reference: Work, exercises: list[str]
    ) -> None:
        self._grader, self._memory, self._assignment = grader, memory, grader.assignment
        self._reference, self._exercises = reference, exercises
        self._program = grader.program(reference)
        self._mutant_seconds: float | None = None
        self.can_join_seeds = True  # False if a check fails the reference when it runs again

    def reference(self) -> list[Problem]:
        """Grade the reference, and learn from it which short cuts the other trials may take.

        Many mutants never end, so they get a fifth of the time, if the reference needs a tenth.
        """
        fact, seconds = "is quick and repeats", self._assignment.seconds / 5
        # One is run in any case, which has a worker try the reference on every check.
        names = [name for name in self._exercises if not self._memory.knows(name, fact)]
        names = names or self._exercises[:1]
        results = self._grader.grade_at_once(self._reference, names, ["again"], seconds)
        if results and all(map(_is_flawless, results)):
            self._mutant_seconds = seconds
            for name in names:
                self._memory.note(name, fact)
            return []
        problems = self._right_exactly("The reference", self._reference, names, [])
        results = self._grader.grade_at_once(self._reference, names, ["again"])
        self.can_join_seeds = bool(results) and all(map(_is_flawless, results))
        results = self._grader.grade(self._reference, names, hidden_only=True, seconds=seconds / 2)
        self._mutant_seconds = seconds if all(map(has_full_marks, results)) else None
        return problems

    def right(self, label: str, source: Work, seeds: list[str]) -> list[Problem]:
        """Grade a right answer under each seed, and list the exercises in which it fails."""
        fact = "right", digest(source), seeds
        names = [name for name in self._exercises if not self._memory.knows(name, *fact)]
        is_quick = names and self.can_join_seeds
        results = self._grader.grade_at_once(source, names, seeds) if is_quick else []
        passed = {result.name for result in results if _is_flawless(result)}
        doubtful = [name for name in names if name not in passed]
        problems = self._right_exactly(label, source, doubtful, seeds) if doubtful else []
        for name in set(names) - {problem.exercise for problem in problems}:
            self._memory.note(name, *fact)
        return problems

    def worthless(self, label: str, source: Work) -> list[Problem]:
        """Grade an answer that deserves nothing, and list the exercises that give it points."""
        fact, problems = ("worthless", label), []
        names = [name for name in self._exercises if not self._memory.knows(name, *fact)]
        for result in self._with_prerequisites(source, names, hidden_only=True) if names else []:
            if not result.score:
                self._memory.note(result.name, *fact)
                continue
            says = (
                f"{label} earns {result.score:g} of {result.max_score:g} points. Add a hidden "
                "check that it fails" + (", in every part." if result.parts else ".")
            )
            problems.append(Problem(says, result.name))
        return problems

    def answerable(self, mutant: Mutant, file: str) -> list[str]:
        """List the exercises that must catch a mutant: its own, or those that use its helper."""
        assignment, owner = self._assignment, mutant.change.function.partition(".")[0]
        beside = [name for name in assignment.exercises if assignment.file_of(name) == file]
        scripts = [name for name in assignment.of_kind(ExerciseKind.SCRIPT) if name in beside]
        if owner in beside and owner not in scripts:
            return [owner]
        return scripts or self.users(owner) or beside or list(assignment.exercises)

    def catcher(self, mutant: Mutant, file: str) -> str | None:
        """Name the first exercise in which a mutant loses marks, if there is one."""
        work = with_text(self._reference, file, mutant.source)
        for seed in _MUTANT_SEEDS:
            for name in self.answerable(mutant, file):
                if self._is_caught(work, name, seed):
                    return name
        return None

    def users(self, name: str) -> list[str]:
        """List the exercises whose reference calls a function, however indirectly."""
        exercises, reach = self._assignment.in_prerequisite_order(), self._program.reach
        return [e.name for e in exercises if e.name != name and name in reach([e.name])]

    def _is_caught(self, mutant: Work, name: str, seed: str) -> bool:
        fact = "mutant", digest(mutant), seed
        for is_caught in (True, False):
            if self._memory.knows(name, *fact, is_caught):
                return is_caught
        is_caught = not self._grader.passes(mutant, name, seed, self._mutant_seconds)
        self._memory.note(name, *fact, is_caught)
        return is_caught

    def _right_exactly(
        self, label: str, source: Work, names: list[str], seeds: list[str]
    ) -> list[Problem]:
        """The public checks use no seed, so they run once, with the course's own."""
        failures: dict[str, list[ExerciseResult]] = {}
        for seed in [None, *seeds]:
            for result in self._with_prerequisites(source, names, seed, seed is not None):
                if not _is_flawless(result):
                    failures.setdefault(result.name, []).append(result)
        return [
            Problem(f"{label} {_wronged(results, len(seeds) + 1)}", name)
            for name, results in failures.items()
        ]

    def _with_prerequisites(
        self, source: Work, names: list[str], seed: str | None = None, hidden_only: bool = False
    ) -> list[ExerciseResult]:
        """Grade some exercises with the stand-ins that they would get in a whole grading."""
        needed = set(names).union(*map(self._assignment.prerequisites, names))
        results = self._grader.grade(
            source,
            sorted(needed),
            seed=seed,
            hidden_only=hidden_only,
            unscored=needed.difference(names),
        )
        return [result for result in results if result.name in names]


def _is_flawless(result: ExerciseResult) -> bool:
    return has_full_marks(result) and not result.first_failure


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

"""Says whether the suites catch each known mistake, name it and charge it once."""

import ast
from dataclasses import dataclass

from autograder.authoring.verify.answers import AnswerGrader, Broken, has_full_marks
from autograder.authoring.verify.memory import TrialMemory
from autograder.authoring.verify.report import Problem
from autograder.base.wording import joined
from autograder.judge.explain.diagnosis import behaviour, is_telling
from autograder.judge.solution import with_entries
from autograder.model.assignment import ARGUMENTS_PART
from autograder.model.judgement import ExerciseResult, Verdict
from autograder.model.parts import faulty_parts, lost_parts
from autograder.model.work import Work
from autograder.source.catalogue import Catalogue, CatalogueEntry
from autograder.source.nodes import bound_by

_ALWAYS_FAILS = "def _always_fails(*args, **kwargs): raise RuntimeError"


@dataclass(frozen=True)
class MistakeTrial:
    """How the suites dealt with one known mistake."""

    caught: bool  # it loses marks under every seed
    named: bool  # the feedback gives its own id
    problems: list[Problem]


class MistakeAudit:
    """Grades the reference with one known mistake at a time."""

    def __init__(
        self,
        grader: AnswerGrader,
        memory: TrialMemory,
        reference: Work,
        catalogue: Catalogue,
        seeds: list[str],
    ) -> None:
        """`seeds` are tried besides the course's own."""
        self._grader, self._memory = grader, memory
        self._reference, self._catalogue, self._seeds = reference, catalogue, seeds
        program = grader.program(reference)
        defined = {name for statement in program.statements for name in statement.defines}
        support = (s for s in catalogue.support if not isinstance(s, ast.Import | ast.ImportFrom))
        self._replaces_helpers = any(defined & set(bound_by(statement)) for statement in support)

    def trial(self, entry: CatalogueEntry, *, at_once: bool) -> MistakeTrial:
        """Grade a mistake in its own exercise. With `at_once`, the quick way is tried first."""
        own = entry.exercise
        fact = "mistake", entry.name, self._memory.keys.mistakes(own), self._seeds
        if self._memory.knows(own, *fact):
            return MistakeTrial(caught=True, named=True, problems=[])
        source, grader = self._source(entry), self._grader
        together = grader.grade_at_once(source, [own], self._seeds) if at_once else []
        results = grader.by_seed(together[0], len(self._seeds) + 1) if together else []
        if not results or _assess(entry, results).problems:
            results = grader.grade(source, [own])
            for seed in self._seeds:
                results += grader.grade(source, [own], seed=seed, hidden_only=True)
        trial = _assess(entry, results)
        if not trial.problems:
            self._memory.note(own, *fact)
        return trial

    def charges(self, own: str, callers: list[str]) -> list[Problem]:
        """List the mistakes of one exercise that also cost marks in these, which call it."""
        problems = []
        exposed = callers if self._replaces_helpers else self._unshielded(own, callers)
        for entry in self._catalogue.entries:
            if exposed and entry.exercise == own:
                charged = ", ".join(self._losing(self._source(entry), own, exposed))
                says = (
                    f"The mistake `{entry.name}` also costs marks in {charged}. Add `{own}` to "
                    "their `needs` in assignment.toml, and have each check call only its own "
                    "exercise."
                )
                problems += [Problem(says, own)] if charged else []
        return problems

    def _unshielded(self, own: str, callers: list[str]) -> list[str]:
        """List the callers that lose marks when `own` always fails.

        The others pass with the stand-in, which is the same whatever mistake it replaces.
        """
        unknown = [name for name in callers if not self._memory.knows(name, "shielded from", own)]
        if not unknown:
            return []
        (definition,) = ast.parse(_ALWAYS_FAILS).body
        assert isinstance(definition, ast.FunctionDef)
        entry = CatalogueEntry(own, definition, "")
        try:
            work = with_entries(
                self._reference, self._grader.assignment, Catalogue([], []), [entry]
            )
            losing = self._losing(work, own, unknown)
        except Broken:
            return unknown
        for name in set(unknown) - set(losing):
            self._memory.note(name, "shielded from", own)
        return losing

    def _losing(self, source: Work, own: str, callers: list[str]) -> list[str]:
        seed = self._seeds[0]  # one is enough to see them charged
        results = self._grader.grade(
            source, [own, *callers], seed=seed, hidden_only=True, unscored=[own, *callers]
        )
        return [r.name for r in results if r.name != own and not has_full_marks(r)]

    def _source(self, entry: CatalogueEntry) -> Work:
        return with_entries(self._reference, self._grader.assignment, self._catalogue, [entry])


def _assess(entry: CatalogueEntry, results: list[ExerciseResult]) -> MistakeTrial:
    """Weigh a mistake's result under each seed. The first holds the public checks too."""
    says, missed = _mischarged(entry, results), sum(map(has_full_marks, results))
    if missed:
        says.append(
            f"gets full marks under {missed} of {len(results)} seeds. "
            "Add a hidden check that it fails under any seed."
        )
    misnamed = _misnamed(entry, results[0])
    says += [misnamed] if misnamed else []
    problems = [Problem(f"The mistake `{entry.name}` {text}", entry.exercise) for text in says]
    return MistakeTrial(not missed, not misnamed, problems)


def _mischarged(entry: CatalogueEntry, results: list[ExerciseResult]) -> list[str]:
    """Say how the parts that a mistake lost differ from its own. Each seed gives one result."""
    if not entry.parts:
        return []
    own = joined(f'"{name}"' for name in entry.parts)
    caught = [result for result in results if not has_full_marks(result)]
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
    if not any(observed) and result.first_failure and result.first_failure.public:
        return ""  # it breaks the exercise's rule, which the feedback says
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

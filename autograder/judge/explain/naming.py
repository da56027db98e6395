"""Names the mistakes in one failing exercise, from all that is known of the assignment's."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from autograder.checks.expect import Mismatch
from autograder.judge.explain.derived import is_distinctive
from autograder.judge.explain.diagnosis import KnownMistake, behaviour, is_telling, name_mistakes
from autograder.judge.explain.swaps import swapped_parameters
from autograder.judge.explain.topics import CATALOGUE, inline_in, pairs_in
from autograder.judge.stand_ins import ExerciseRun
from autograder.model.assignment import Assignment
from autograder.model.judgement import Diagnosis
from autograder.model.work import Work
from autograder.sandbox.describe import observe
from autograder.source.excerpts import Excerpt, excerpts
from autograder.suites.run import Run


class Unlearnt(Exception):
    """Naming needs topics that have not been learnt yet. Learn them, and judge again."""

    def __init__(self, topics: list[str]) -> None:
        super().__init__(topics)
        self.topics = topics


@dataclass(frozen=True)
class MistakeBook:
    """The known mistakes of one assignment, by topic."""

    starter: tuple[str, ...] = ()  # the texts that students start from
    topics: Mapping[str, Sequence[KnownMistake]] = field(default_factory=dict)
    is_complete: bool = True  # or else a topic that is absent can still be learnt

    @classmethod
    def of(cls, starter: Iterable[str], known: Iterable[KnownMistake]) -> Self:
        """Make the complete book that holds these mistakes."""
        topics: dict[str, list[KnownMistake]] = {}
        for mistake in known:
            topic = pairs_in(mistake.exercise) if mistake.beside else CATALOGUE
            topic = inline_in(mistake.exercise) if mistake.inline else topic
            topics.setdefault(topic, []).append(mistake)
        return cls(tuple(starter), topics)

    def diagnose(
        self, name: str, public: ExerciseRun, work: Work, assignment: Assignment
    ) -> Diagnosis | None:
        """Name what is wrong with the exercise `name`, if it is known. May raise `Unlearnt`."""
        try:
            return self._diagnose(name, public, work, assignment)
        except Unlearnt:
            raise
        except Exception:  # the scores are settled, and a name is not worth holding them for
            return None

    def _diagnose(
        self, name: str, public: ExerciseRun, work: Work, assignment: Assignment
    ) -> Diagnosis | None:
        observed = behaviour(public.results)
        if not any(observed):
            return None
        own_code = excerpts(work, [name], without=assignment.exercises.keys() - {name})
        if swapped := swapped_parameters(name, own_code, work, self.starter, assignment):
            return swapped
        for error in (run.error for run in public.runs):
            if isinstance(error, Mismatch) and error.mistake:
                return Diagnosis(str(error), mistake=error.mistake)
        if not is_telling(observed):
            return None

        def derived() -> list[KnownMistake]:
            uncalled = _done_inline(name, own_code, assignment)
            topics = [pairs_in(name)] if is_distinctive(observed) else []
            topics += [inline_in(name)] if uncalled else []
            return [m for m in self._read(topics) if not m.inline or m.inline in uncalled]

        own = [mistake for mistake in self._read([CATALOGUE]) if mistake.exercise == name]
        runs = iter(public.runs)
        right = [_expected(next(runs)) if result.ran else None for result in public.results]
        return name_mistakes(observed, own, derived, right)

    def _read(self, topics: list[str]) -> list[KnownMistake]:
        if not self.is_complete and not self.topics.keys() >= set(topics):
            raise Unlearnt(topics)
        return [mistake for topic in topics for mistake in self.topics.get(topic, ())]


NO_MISTAKES = MistakeBook()


def _done_inline(name: str, own_code: list[Excerpt], assignment: Assignment) -> set[str]:
    """Give the prerequisites whose work an exercise must do itself, as it does not call them."""
    mentioned = {name for excerpt in own_code for name in _outside_names(excerpt.node)}
    uncalled: set[str] = set()
    waiting = list(assignment.exercises[name].needs)
    while waiting:
        need = waiting.pop()
        if need not in uncalled | mentioned:
            uncalled.add(need)
            waiting += assignment.exercises[need].needs
    return uncalled


def _outside_names(definition: ast.stmt) -> set[str]:
    """Give the names that code reads and does not bind. A variable may be called `gradient`."""
    read, bound = set(), set()
    for node in ast.walk(definition):
        match node:
            case ast.Name(name, ast.Load()) | ast.Call(ast.Attribute(attr=name)):
                read.add(name)
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name):
                bound.add(name)
    return read - bound


def _expected(run: Run) -> Any:
    compared = run.error.comparison if isinstance(run.error, Mismatch) else None
    return observe(compared.expected) if compared else None

"""Looks into one group of failing checks: traces them, searches for a mend, and marks a line.

Values are read before any edit is sent to the guest, or else in a new guest.
"""

import ast
import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import monotonic  # a check may patch `time`
from typing import Any

from autograder.judge.explain import blame, misreadings
from autograder.judge.explain.blame import Blame
from autograder.judge.explain.listings import Lister
from autograder.judge.explain.rehearsal import Stage
from autograder.judge.explain.search import Mend, by_mends, find_mends
from autograder.judge.explain.shrinking import Function, Shrunk, shrink
from autograder.judge.explain.suspicion import changes_to_try
from autograder.judge.explain.traces import Spot, Trace, TracedRun, Tracer
from autograder.judge.explain.trials import Edit, Trials
from autograder.model.judgement import CheckResult, ExerciseResult, Verdict, Walkthrough
from autograder.model.work import Work
from autograder.sandbox.describe import show
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Stopped
from autograder.sandbox.wire.proxies import label
from autograder.source.compiling import StatementKind
from autograder.source.excerpts import excerpts
from autograder.source.program import CompiledWork
from autograder.source.routines import Routine, routines_of
from autograder.source.tweaks.constants import literal_of
from autograder.source.tweaks.draft import Draft
from autograder.source.tweaks.vocabulary import Vocabulary

_SECONDS_FOR_WORK = 40  # a backstop, well within the time after which a worker gives a job up
_MAX_EDITED_LINES = 400  # of all the functions together


@dataclass(frozen=True)
class Reading:
    """One work as explaining reads it, with the notes on how it was loaded."""

    program: CompiledWork
    routines: list[Routine]
    lister: Lister
    notes: Sequence[str]
    began: float = field(default_factory=monotonic)


@dataclass(frozen=True)
class _Failure:
    """The smallest failing example of one exercise."""

    result: ExerciseResult
    traced: TracedRun
    shown: CheckResult


class Inquiry:
    """Explains exercises that fail through the same functions."""

    def __init__(
        self,
        stage: Stage,
        reading: Reading,
        trusted: Collection[str],  # functions that are known to work
        vouched: Collection[str] = (),  # helpers that those functions use
    ) -> None:
        self._stage, self._reading = stage, reading
        self._trusted, self._vouched = trusted, vouched
        self._runs: list[TracedRun] = []
        self._mends: list[Mend] = []

    def explain(self, results: Sequence[ExerciseResult]) -> list[ExerciseResult]:
        """Give those of the results that can be explained, each with its walkthrough."""
        if monotonic() > self._reading.began + _SECONDS_FOR_WORK:
            return []
        with self._tracer() as tracer:
            runs_on = any(map(_running_on, results))
            traced = tracer.run_all(self._stage.checks)
            self._runs = [each for each in traced if runs_on or not each.trace.stopped]
            failures = [f for result in results if (f := self._failure(result, tracer))]
            if not failures:
                return []
            first, shrunk = failures[0].traced, None
            is_plain = self._misread(first) or misreadings.undefined_name(first)
            if self._stage.searches and not is_plain:
                with contextlib.suppress(Stopped, RemoteError):  # an edit took the guest down
                    shrunk = self._search(tracer, first)
        explained = [self._explained(failures[0], shrunk, self._mends)]
        whole = [mend for mend in self._mends if mend.is_single]
        return explained + [self._explained(failure, None, whole) for failure in failures[1:]]

    @contextlib.contextmanager
    def _tracer(self) -> Iterator[Tracer]:
        with contextlib.closing(self._stage.start()) as rehearsal:
            yield Tracer(rehearsal, self._reading.routines, self._trusted)

    def _failure(self, result: ExerciseResult, tracer: Tracer) -> _Failure | None:
        own = [t for t in self._runs if not t.ok and t.run.check.exercise == result.name]
        # Of several calls, the one that went wrong need not be the last, which is the one shown.
        own = [traced for traced in own if len(traced.run.calls) == 1] or own
        own = [traced for traced in own if traced.trace.stopped][:1] or own
        failures = []
        for traced in own:
            shown = tracer.rehearsal.disclose(traced.run)
            if traced.trace.stopped and (original := _running_on(result)):
                shown = replace(shown, verdict=original.verdict, reason=original.reason)
            failures.append(_Failure(result, traced, shown))
        smallest = replace(result, checks=[failure.shown for failure in failures]).first_failure
        return next((failure for failure in failures if failure.shown is smallest), None)

    def _misread(self, example: TracedRun) -> Blame | None:
        reading, name = self._reading, misreadings.undefined_name(example)
        return misreadings.stray_global(
            example.trace.visits, reading.program, self._vocabulary
        ) or (misreadings.skipped_statement(name, reading.program, reading.notes) if name else None)

    def _search(self, tracer: Tracer, example: TracedRun) -> Shrunk | None:
        """Look for mends, and then for a shorter example."""
        drafts = self._drafts()
        if not drafts or sum(len(draft.routine.lines) for draft in drafts) > _MAX_EDITED_LINES:
            return None
        trials = Trials(tracer, drafts, self._runs)
        changes = changes_to_try(drafts, self._runs, self._vouched)
        self._mends = find_mends(trials, changes, self._runs, example)
        if not example.run.calls or example.run.calls[0].operation != "call":
            return None
        function = example.run.calls[0].args[0]

        def with_edit(edit: Edit) -> Function:
            def call(*arguments: Any) -> Any:
                trials.install(edit)
                return function(*arguments)

            return call

        reference = self._stage.reference.get(label(function))
        witnesses = [reference] if reference else []
        witnesses += [with_edit(mend.edit) for mend in self._mends[:1]]
        return shrink(example.run, with_edit(()), witnesses)

    def _drafts(self) -> list[Draft]:
        functions = [r.name for r in self._reading.routines if not r.owner]
        kinds: dict[Routine, dict[str, set[str]]] = {}
        for traced in sorted(self._runs, key=lambda each: each.ok):
            for routine, visit in traced.trace.visits.items():
                if not traced.ok or routine in kinds:
                    held = kinds.setdefault(routine, {})
                    for name, seen in visit.kinds.items():
                        held.setdefault(name, set()).update(seen)
        reached = excerpts(self._stage.work, {routine.name for routine in kinds}, self._trusted)
        constants = [excerpt for excerpt in reached if literal_of(excerpt)]
        return [Draft(r, held, functions, self._vocabulary, constants) for r, held in kinds.items()]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        names = {routine.name for traced in self._runs for routine in traced.trace.visits}
        routines, literals = list[Routine](), list[ast.expr]()
        for solution in (Work.of("solution", text) for text in self._stage.solutions):
            found = excerpts(solution, names, self._trusted)
            reached = {excerpt.name for excerpt in found}
            routines += [routine for routine in routines_of(solution) if routine.name in reached]
            literals += filter(None, map(literal_of, found))
        return Vocabulary.of(routines, literals)

    def _blame(self, example: TracedRun, mends: Sequence[Mend]) -> Blame | None:
        if misread := self._misread(example):
            return misread
        found = by_mends(mends, example) if mends else blame.without_mends(example)
        if not found and not mends:
            program = self._reading.program
            found = misreadings.shared_default(example.trace.visits) or blame.by_elimination(
                example.trace, program.defined_by(StatementKind.OTHER)
            )
        if found:
            names = misreadings.globals_on(found.spot, example.trace.visits, self._reading.program)
            says = "".join(f" It reads the global variable `{name}`." for name in names[:2])
            return replace(found, says=found.says + says)
        return None if example.trace.visits else self._signature(example)

    def _signature(self, example: TracedRun) -> Blame | None:
        """Blame a `def` line, if the function could not even be called."""
        error, calls = example.run.error, example.run.calls
        if isinstance(error, RemoteError) and error.builtin == "TypeError" and not error.where:
            for routine in reversed(self._reading.routines):
                if calls and routine.node.name == label(calls[-1].args[0]) and not routine.owner:
                    says = "These parameters do not fit the call that the handout describes."
                    return Blame(Spot(routine.module, routine.node.lineno), says)
        return None

    def _explained(
        self, failure: _Failure, shrunk: Shrunk | None, mends: Sequence[Mend]
    ) -> ExerciseResult:
        lister, trace, shown = self._reading.lister, failure.traced.trace, failure.shown
        found, note = self._blame(failure.traced, mends), ""
        if shrunk:
            trace, shown = self._on_fewer_rows(failure, shrunk)
            note = (
                f"This is the check's example, cut from {shrunk.size} items to {len(shrunk.rows)}."
            )
        has_raised = trace.stopped or isinstance(failure.traced.run.error, RemoteError)
        if has_raised and (stop := blame.where_it_stopped(trace)):
            shown = replace(shown, place=self._reading.program.place(stop))
        chain = lister.chain(trace) if has_raised else []
        walkthrough = Walkthrough(shown, lister.functions(trace, found), note, chain)
        where = lister.pointer(found) if found else None
        return replace(failure.result, where=where, walkthrough=walkthrough)

    def _on_fewer_rows(self, failure: _Failure, shrunk: Shrunk) -> tuple[Trace, CheckResult]:
        """Trace the shorter example in a new guest, which has seen no edit."""
        with self._tracer() as tracer:
            run = tracer.rehearsal.run(failure.traced.run.check)
            call = run.calls[0]
            arguments = tuple(shrunk.arguments(call))
            tracer.start()
            value = call.args[0](*shrunk.arguments(call))
            trace = tracer.finish()
            short = replace(call, args=(call.args[0], *arguments), value=value)
            example = tracer.rehearsal.disclose(replace(run, calls=[short])).example
        assert example
        example = replace(example, expected=show(shrunk.expected), actual=show(value))
        reason = "The result is not right."
        return trace, replace(failure.shown, reason=reason, example=example, printed="")


def _running_on(result: ExerciseResult) -> CheckResult | None:
    """Give a public check in which the code never came to an end, when it was scored."""
    runaway = (Verdict.TIMEOUT, Verdict.MEMORY)
    public = (check for check in result.checks if check.public and check.ran)
    return next((c for c in public if c.verdict in runaway or "RecursionError" in c.reason), None)

"""Tries edits on the public checks in a throwaway guest, and learns only which of them pass."""

import json
from collections.abc import Sequence
from time import process_time  # a check may patch `time`
from typing import Any, NamedTuple

import numpy as np

from autograder.checks.expect import is_numeric
from autograder.judge.explain.traces import (
    BACKSTOP_SECONDS,
    MAX_DEPTH,
    TracedRun,
    Tracer,
    has_passed,
)
from autograder.sandbox.describe import is_table
from autograder.sandbox.guest import editing
from autograder.sandbox.wire.proxies import is_proxy
from autograder.source.routines import Routine
from autograder.source.tweaks.draft import Draft, Tweak

# Work is counted in steps, each about one line of Python or a microsecond.
_STEPS_FOR_SEARCH = 900_000
_STEPS_PER_RUN, _STEPS_PER_CALL, _STEPS_FOR_PYTEST = 400, 150, 1500
_LEAST_OWN_STEPS, _LEAST_STEPS, _LEAST_DEPTH = 1500, 60_000, 25
_LONGER_THAN_UNEDITED = 5
_IN_A_REAL_RUN = 3  # steps for each of the guest's, since the host works as well
_MAX_REPLAYED_CALLS = 100


class Change(NamedTuple):
    """A tweak of one function, with its cost in the light of the traces."""

    cost: float
    routine: Routine
    tweak: Tweak
    is_twofold: bool = False  # it is two tweaks in one, for slips on different lines


Edit = tuple[Change, ...]


class Trials:
    """Says which edits pass a check, until its allowance of steps is spent.

    Where it can, the guest repeats a check's calls by itself and sorts the edits by what they do.
    The check then runs once for each sort.
    """

    def __init__(self, tracer: Tracer, drafts: Sequence[Draft], runs: Sequence[TracedRun]) -> None:
        self._tracer = tracer
        self._numbers = {routine: number for number, routine in enumerate(tracer.routines)}
        self._verdicts: dict[int, dict[int, bool]] = {}  # by a run's id, and then by outcome
        self.left = _STEPS_FOR_SEARCH
        self._deadline = process_time() + BACKSTOP_SECONDS
        ended = [each.trace for each in runs if not each.trace.stopped]

        def limit(least: int, seen: list[int]) -> int:
            return max(least, _LONGER_THAN_UNEDITED * max(seen, default=0))

        limits = [
            limit(_LEAST_STEPS, [trace.steps for trace in ended]),
            limit(_LEAST_OWN_STEPS, [trace.own_steps for trace in ended]),
            min(limit(_LEAST_DEPTH, [trace.deepest for trace in ended]), MAX_DEPTH),
        ]
        texts = {self._numbers[draft.routine]: draft.text for draft in drafts}
        tracer.ask(editing.prepare, json.dumps(texts), limits)

    def passing(self, edits: Sequence[Edit], traced: TracedRun) -> list[Edit]:
        """Give those of the edits that pass a check. Any that there is no time for are left out."""
        if not edits or self.left <= 0:
            return []
        if id(traced) not in self._verdicts:
            self._add_probe(traced)
        verdicts, key = self._verdicts[id(traced)], list(self._verdicts).index(id(traced))
        told = self._tracer.ask(
            editing.screen, key, json.dumps([*map(self._plain, edits)]), self.left
        )
        outcomes, steps = json.loads(told)
        self.left -= max(steps, len(edits))
        passed = []
        for edit, outcome in zip(edits, outcomes, strict=False):
            is_pass = verdicts.get(outcome)
            if is_pass is None and self.left > 0:
                self.install(edit)
                run = self._tracer.rehearsal.run(traced.run.check)
                self.left -= _STEPS_PER_RUN + _STEPS_PER_CALL * len(run.calls)
                self.left -= _STEPS_FOR_PYTEST * run.check.needs_pytest
                is_pass = has_passed(run)
                if process_time() > self._deadline:
                    self.left = 0
                # A check that got further than before made calls which the guest did not repeat.
                if outcome != editing.UNKNOWN and len(run.calls) <= len(traced.run.calls):
                    verdicts[outcome] = is_pass
            passed += [edit] * bool(is_pass)
        return passed

    def install(self, edit: Edit) -> None:
        """Make this the guest's only edit, for one run."""
        steps = self._tracer.ask(editing.install, json.dumps(self._plain(edit)))
        self.left -= max(steps, 0) * _IN_A_REAL_RUN

    def _plain(self, edit: Edit) -> list[list[Any]]:
        return [[self._numbers[c.routine], *splice] for c in edit for splice in c.tweak.splices]

    def _add_probe(self, traced: TracedRun) -> None:
        key, run = len(self._verdicts), traced.run
        self._verdicts[id(traced)] = {editing.USELESS: False}
        calls = [(call.args[1:], call.kwargs) for call in run.calls]
        are_plain = all(call.operation == "call" for call in run.calls) and is_plain(calls)
        if not are_plain or not 0 < len(calls) <= _MAX_REPLAYED_CALLS:
            return
        compared = run.failed_on
        values = (compared.actual, compared.expected) if compared else ()
        numbers = values if is_plain(values) and all(map(is_numeric, values)) else ()
        functions = [call.args[0] for call in run.calls]
        returned = sum(call.returned for call in run.calls)
        self._tracer.ask(editing.add_probe, key, functions, calls, returned, numbers)


def is_plain(value: Any) -> bool:
    """Say whether a value is all data, with no function or object of either side's in it."""
    if is_proxy(value):
        return False
    if type(value) is dict:
        return is_plain(list(value.items()))
    if type(value) in (list, tuple, set, frozenset):
        return all(map(is_plain, value))
    if isinstance(value, np.ndarray):
        return not value.dtype.hasobject
    scalars = int | float | complex | str | bytes | range | np.generic | np.random.Generator | None
    return isinstance(value, scalars) or is_table(value)

"""Blames a line from a trace alone: where the code stopped, or where a value first went bad."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass

from autograder.judge.explain.traces import MAX_DEPTH, Spot, Trace, TracedRun
from autograder.sandbox.host.oversight import RemoteError
from autograder.source.nodes import Import
from autograder.source.routines import Routine

_MANY_ROUNDS = {ast.While: 20, ast.For: 500}
_MANY_CALLS = MAX_DEPTH // 10


@dataclass(frozen=True)
class Blame:
    """A line to mark, and a sentence on why. It never says what to write there."""

    spot: Spot
    says: str


def without_mends(example: TracedRun) -> Blame | None:
    """Blame a line on the evidence of the trace alone."""
    return by_running_on(example.trace) or by_error(example) or by_nan(example)


def by_running_on(trace: Trace) -> Blame | None:
    """Blame the loop or the call that was still going round when the code was stopped."""
    if not trace.stopped:
        return None
    frames = own_frames(trace)
    spots = [Spot(routine.module, line) for routine, line in frames]
    busiest = max(reversed(spots), key=spots.count, default=None)
    if busiest and spots.count(busiest) >= _MANY_CALLS:
        return Blame(busiest, "The calls from this line go ever deeper. What should end them?")
    for kind, rounds in _MANY_ROUNDS.items():
        for routine, line in frames:
            for loop in routine.loops_round(line):
                if type(loop) is kind and trace.visits[routine].hits.get(loop.lineno, 0) >= rounds:
                    says = "This loop was still going round when it was stopped. What ends it?"
                    return Blame(Spot(routine.module, loop.lineno), says)
    return None


def by_error(example: TracedRun) -> Blame | None:
    """Blame the line that raised, or that passed something unfit to a function that works.

    A line that had worked on other values is not blamed, since the fault may be in those.
    """
    error, frames = example.run.error, own_frames(example.trace)
    if not isinstance(error, RemoteError) or not frames or example.trace.stopped:
        return None
    routine, line = frames[-1]
    if example.trace.visits[routine].hits.get(line, 0) > 1 and error.builtin != "NameError":
        return None
    return Blame(Spot(routine.module, line), f"The {error.builtin} comes from this line.")


def where_it_stopped(trace: Trace) -> Spot | None:
    """Give the line of an error or an endless loop, looking past functions that work."""
    if endless := by_running_on(trace):
        return endless.spot
    frames = own_frames(trace)
    return Spot(frames[-1][0].module, frames[-1][1]) if frames else None


def by_nan(example: TracedRun) -> Blame | None:
    """Blame the line that first computed a nan, if that is what the check complains of."""
    if example.trace.first_nan and re.search(r"\bnan\b", str(example.run.error)):
        return Blame(example.trace.first_nan, "The first nan is computed on this line.")
    return None


def by_elimination(trace: Trace, variables: Collection[str]) -> Blame | None:
    """Blame the only line that there is, unless it reads one of these top-level variables."""
    if len(trace.visits) != 1 or not trace.entries:
        return None
    (routine,) = trace.visits
    statements = [s for s in routine.statements if not isinstance(s, Import)]
    if len(statements) != 1 or routine.owner or any(n.id in variables for n in routine.names):
        return None
    return Blame(Spot(routine.module, statements[0].lineno), "The result comes from this line.")


def own_frames(trace: Trace) -> list[tuple[Routine, int]]:
    """List the functions on the stack that are under suspicion, each with its statement's line."""
    return [
        (routine, routine.starts[spot.line])
        for spot in trace.stack
        for routine in trace.visits
        if routine.module == spot.module and spot.line in routine.starts
    ]

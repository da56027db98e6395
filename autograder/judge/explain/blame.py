"""Decides which line to mark, from the mends that were found and from where the code stopped."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.judge.explain.search import CLEAR_LEAD, Mend
from autograder.judge.explain.traces import MAX_DEPTH, Spot, Trace, TracedRun
from autograder.sandbox.host.oversight import RemoteError
from autograder.source.routines import Routine

_MANY_ROUNDS = 50
_MANY_CALLS = MAX_DEPTH // 10


@dataclass(frozen=True)
class Blame:
    """A line to mark, and a sentence on why. It never says what to write there."""

    spot: Spot
    says: str


def by_mends(mends: Sequence[Mend], example: TracedRun) -> Blame | None:
    """Blame the line of the likeliest mend, unless another line's is nearly as likely."""
    if not mends:
        return None
    best, *others = mends
    if any(other.cost < best.cost + CLEAR_LEAD for other in others):
        return None
    endless = by_running_on(example.trace)
    if endless and endless.spot == best.spot:
        return endless
    if len(best.edit) > 1:
        return Blame(best.spot, "One slip is at this line, and there is at least one more.")
    return Blame(best.spot, "A small change at this line would pass the public checks.")


def without_mends(example: TracedRun) -> Blame | None:
    """Blame a line on the evidence of the trace alone."""
    return by_running_on(example.trace) or by_error(example) or by_values(example)


def by_running_on(trace: Trace) -> Blame | None:
    """Blame the loop or the call that was still going round when the code was stopped."""
    if not trace.stopped:
        return None
    frames = own_frames(trace)
    spots = [Spot(routine.module, line) for routine, line in frames]
    busiest = max(reversed(spots), key=spots.count, default=None)
    if busiest and spots.count(busiest) >= _MANY_CALLS:
        return Blame(busiest, "The calls from this line go ever deeper. What should end them?")
    for routine, line in frames:
        for loop in routine.loops_round(line):
            if trace.visits[routine].hits.get(loop.lineno, 0) >= _MANY_ROUNDS:
                says = "This loop was still going round when it was stopped. What should end it?"
                return Blame(Spot(routine.module, loop.lineno), says)
    return None


def by_error(example: TracedRun) -> Blame | None:
    """Blame the line that raised, or that passed something unfit to a function that works."""
    error, frames = example.run.error, own_frames(example.trace)
    if not isinstance(error, RemoteError) or not frames or example.trace.stopped:
        return None
    routine, line = frames[-1]
    return Blame(Spot(routine.module, line), f"The {error.builtin} comes from this line.")


def by_values(example: TracedRun) -> Blame | None:
    """Blame the line that first computed a nan, or the only line that there is."""
    trace = example.trace
    if trace.first_nan and "nan" in str(example.run.error):
        return Blame(trace.first_nan, "The first nan is computed on this line.")
    if len(trace.visits) == 1:
        (routine,) = trace.visits
        statements = [
            s for s in routine.statements if not isinstance(s, ast.Import | ast.ImportFrom)
        ]
        if len(statements) == 1 and not routine.owner:
            return Blame(
                Spot(routine.module, statements[0].lineno), "The result comes from this line."
            )
    return None


def own_frames(trace: Trace) -> list[tuple[Routine, int]]:
    """List the functions on the stack that are under suspicion, each with its statement's line."""
    return [
        (routine, routine.starts[spot.line])
        for spot in trace.stack
        for routine in trace.visits
        if routine.module == spot.module and spot.line in routine.starts
    ]

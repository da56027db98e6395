"""Puts the possible changes in order, by how likely each slip is and by what the traces show."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from autograder.judge.explain.blame import by_error
from autograder.judge.explain.traces import Spot, TracedRun
from autograder.judge.explain.trials import Change
from autograder.source.tweaks.draft import Draft, are_apart
from autograder.source.tweaks.listing import tweaks_of

_VOUCHED_FOR = 1.0  # added in a helper that a passing exercise uses
_ONLY_IN_FAILURES = 0.3  # taken off on a line that no passing check runs
_RAISES = 0.3  # taken off on a line that raises as soon as it is reached
_TWOFOLD = 1.2  # added to the costs of two tweaks that are made together
_MAX_PAIRED = 28


def changes_to_try(
    drafts: Sequence[Draft], runs: Sequence[TracedRun], vouched: Collection[str]
) -> list[Change]:
    """List the changes to the lines that failing checks ran, the cheapest first."""
    raising = {found.spot for run in runs if not run.ok and (found := by_error(run))}
    changes: list[Change] = []
    for draft in drafts:
        routine = draft.routine
        reaching = [run for run in runs if routine in run.trace.visits]
        failing = {n for run in reaching if not run.ok for n in run.trace.visits[routine].hits}
        passing = {n for run in reaching if run.ok for n in run.trace.visits[routine].hits}
        only_failing = failing - passing if passing else set()
        own = []
        for tweak in tweaks_of(draft, failing):
            line = routine.starts.get(tweak.line, tweak.line)
            cost = tweak.cost + _VOUCHED_FOR * (routine.name in vouched)
            cost -= _RAISES * (Spot(routine.module, line) in raising)
            cost -= _ONLY_IN_FAILURES * (line in only_failing)
            own.append(Change(round(cost, 2), routine, tweak))
        own.sort(key=lambda change: change.cost)
        changes += [*own, *_pairs(own[:_MAX_PAIRED], across_lines=draft.has_fractions)]
    return sorted(changes, key=lambda change: change.cost)


def _pairs(changes: list[Change], *, across_lines: bool) -> Iterator[Change]:
    """Join changes two at a time, for slips of which neither can be mended alone.

    Among so many pairs, one may give a few whole numbers or truth values by chance. So the two
    may be on different lines only where the code computes fractions.
    """
    for one, other in combinations(sorted(changes, key=lambda change: change.tweak.line), 2):
        is_twofold = one.tweak.line != other.tweak.line
        if (across_lines or not is_twofold) and are_apart(one.tweak.splices, other.tweak.splices):
            both = one.tweak._replace(splices=one.tweak.splices + other.tweak.splices)
            yield Change(round(one.cost + other.cost + _TWOFOLD, 2), one.routine, both, is_twofold)

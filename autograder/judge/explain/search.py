"""Searches for small edits that make the public checks pass, the likeliest first."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.judge.explain.blame import Blame, by_running_on
from autograder.judge.explain.traces import Spot, TracedRun
from autograder.judge.explain.trials import Change, Edit, Trials
from autograder.source.tweaks.draft import are_apart

# One line is blamed only if every other needs an edit that costs this much more.
CLEAR_LEAD = 0.25
_BATCH = 40
_MAX_CHANGES = 3
_MAX_PARTIAL_COST = 2.05


@dataclass(frozen=True)
class Mend:
    """An edit that passes every check. Its first change alone passes the example's check."""

    edit: Edit

    @property
    def cost(self) -> float:
        """Give the cost of the first change."""
        return self.edit[0].cost

    @property
    def is_single(self) -> bool:
        """Say whether it mends just one slip."""
        return len(self.edit) == 1 and not self.edit[0].is_twofold

    @property
    def spot(self) -> Spot:
        """Give the line of the first change."""
        return Spot(self.edit[0].routine.module, self.edit[0].tweak.line)


def find_mends(
    trials: Trials, changes: Sequence[Change], runs: Sequence[TracedRun], example: TracedRun
) -> list[Mend]:
    """Give the cheapest mend, and the cheapest on each other line that comes close to it."""
    failing = [example, *(run for run in runs if not run.ok and run is not example)]
    search = _Search(trials, changes, [run for run in runs if run.ok])
    mends = search.extend((), failing)
    # Code that draws random numbers, or keeps state, may pass by chance with any edit or none.
    if mends and trials.passing([(), ()], example):
        return []
    return mends


def by_mends(mends: Sequence[Mend], example: TracedRun) -> Blame | None:
    """Blame the line of the likeliest mend, unless another line's is nearly as likely."""
    best, *others = mends
    endless = by_running_on(example.trace)
    is_unclear = any(other.cost < best.cost + CLEAR_LEAD for other in others)
    if is_unclear or (endless and endless.spot == best.spot):
        return endless
    if not best.is_single:
        return Blame(best.spot, "One slip is at this line, and there is at least one more.")
    if best.edit[0].tweak.adds:
        return Blame(best.spot, "Something seems to be missing after this line.")
    return Blame(best.spot, "A small change at this line would pass the public checks.")


class _Search:
    def __init__(self, trials: Trials, changes: Sequence[Change], passing: list[TracedRun]) -> None:
        self._trials, self._changes, self._passing = trials, changes, passing

    def extend(
        self, base: Edit, failing: list[TracedRun], fixed: Sequence[TracedRun] = ()
    ) -> list[Mend]:
        """Add one change to `base` so that the failing checks pass, or else several in turn."""
        mends: dict[Spot, Mend] = {}
        partial: dict[Edit, list[TracedRun]] = {}  # with the checks that each still fails
        waiting = [change for change in self._changes if _fits(change, base, failing[0])]
        while waiting and self._trials.left > 0:
            edits = [(*base, change) for change in waiting[:_BATCH]]
            del waiting[:_BATCH]
            for run in (failing[0], *self._passing, *fixed):
                edits = self._trials.passing(edits, run)
            for edit, rest in self._still_failing(edits, failing[1:]).items():
                if not rest:
                    mends.setdefault(_statement(edit[0]), Mend(edit))
                elif edit[-1].cost <= _MAX_PARTIAL_COST:
                    partial[edit] = rest
            if mends:
                most = min(mend.cost for mend in mends.values()) + CLEAR_LEAD
                waiting = [c for c in waiting if c.cost < most and _statement(c) not in mends]
                waiting = [] if base else waiting
            elif base and waiting and waiting[0].cost > _MAX_PARTIAL_COST:
                break
        if mends or len(base) + 1 == _MAX_CHANGES:
            return sorted(mends.values(), key=lambda mend: mend.cost)
        return self._build_on(partial, failing, fixed)

    def _still_failing(
        self, edits: list[Edit], runs: list[TracedRun]
    ) -> dict[Edit, list[TracedRun]]:
        rest: dict[Edit, list[TracedRun]] = {edit: [] for edit in edits}
        for run in runs:
            for edit in set(edits).difference(self._trials.passing(edits, run)):
                rest[edit].append(run)
        return rest

    def _build_on(
        self,
        partial: dict[Edit, list[TracedRun]],
        failing: list[TracedRun],
        fixed: Sequence[TracedRun],
    ) -> list[Mend]:
        for edit in sorted(partial, key=lambda edit: (len(partial[edit]), edit[-1].cost))[:2]:
            now_fixed = [run for run in failing if all(run is not r for r in partial[edit])]
            if mends := self.extend(edit, partial[edit], [*fixed, *now_fixed]):
                return mends
        return []


def _statement(change: Change) -> Spot:
    routine, line = change.routine, change.tweak.line
    return Spot(routine.module, routine.starts.get(line, line))


def _fits(change: Change, base: Edit, run: TracedRun) -> bool:
    """Say whether a change could affect a run, and leaves the text of earlier changes alone."""
    if not base:
        return change.routine in run.trace.visits
    taken = [s for other in base if other.routine is change.routine for s in other.tweak.splices]
    return not change.is_twofold and are_apart(taken, change.tweak.splices)

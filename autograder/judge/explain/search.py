"""Searches for small edits that make the public checks pass, the likeliest first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from autograder.judge.explain.traces import Spot, TracedRun
from autograder.judge.explain.trials import Change, Edit, Trials
from autograder.source.tweaks.draft import Draft
from autograder.source.tweaks.listing import tweaks_of

# One line is blamed only if every other needs an edit that costs this much more.
CLEAR_LEAD = 0.25
_BATCH = 40
_MAX_CHANGES = 3
_MAX_PARTIAL_COST = 2.05
_VOUCHED_FOR = 1.0  # added in a helper that a passing exercise uses
_ONLY_IN_FAILURES = 0.3  # taken off on a line that no passing check runs
_RAISES = 0.2  # taken off on the line of an error


@dataclass(frozen=True)
class Mend:
    """An edit that passes every check. Its first change alone passes the example's check."""

    edit: Edit

    @property
    def cost(self) -> float:
        """Give the cost of the first change."""
        return self.edit[0].cost

    @property
    def spot(self) -> Spot:
        """Give the line of the first change."""
        return Spot(self.edit[0].routine.module, self.edit[0].tweak.line)


def changes_to_try(
    drafts: Sequence[Draft], runs: Sequence[TracedRun], vouched: Collection[str]
) -> list[Change]:
    """List the changes to the lines that failing checks ran, the cheapest first."""
    changes = []
    for draft in drafts:
        routine = draft.routine
        visits = [
            (run.ok, run.trace.visits[routine]) for run in runs if routine in run.trace.visits
        ]
        failing = {line for ok, visit in visits if not ok for line in visit.hits}
        passing = {line for ok, visit in visits if ok for line in visit.hits}
        stacks = [run.trace.stack for run in runs if not run.ok and not run.trace.stopped]
        raising = {
            routine.starts.get(s.line) for k in stacks for s in k if s.module == routine.module
        }
        for tweak in tweaks_of(draft, failing):
            line = routine.starts.get(tweak.line, tweak.line)
            cost = (
                tweak.cost + _VOUCHED_FOR * (routine.name in vouched) - _RAISES * (line in raising)
            )
            cost -= _ONLY_IN_FAILURES * bool(passing and line in failing - passing)
            changes.append(Change(round(cost, 2), routine, tweak))
    return sorted(changes, key=lambda change: change.cost)


def find_mends(
    trials: Trials, changes: Sequence[Change], runs: Sequence[TracedRun], example: TracedRun
) -> list[Mend]:
    """Give the cheapest mend, and the cheapest on each other line that comes close to it."""
    failing = [example, *(run for run in runs if not run.ok and run is not example)]
    search = _Search(trials, changes, [run for run in runs if run.ok])
    return search.extend((), failing)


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
    return all(a.end <= b.start or b.end <= a.start for a in taken for b in change.tweak.splices)

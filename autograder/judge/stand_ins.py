"""Tries one exercise's checks: on the student's own code, and with stand-ins where that is fair."""

from dataclasses import dataclass, field, replace

from autograder.judge import scoring
from autograder.judge.guests import Guests, GuestSetup
from autograder.model.assignment import Exercise
from autograder.model.judgement import CheckResult, Doubt, Verdict
from autograder.sandbox.guest.output import MAX_PRINTED
from autograder.sandbox.launch.link import Budget, Stopped
from autograder.source.program import CompiledWork
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.suites.disclosure import cannot_cross, disclose
from autograder.suites.run import Fault, Run, Subject

OWN_CODE: frozenset[str] = frozenset()
# One call's share of the budget, when it goes through a function already seen to loop for ever.
_REPEATED_LOOP_SHARE = 1 / 8
_RUNAWAY = (Verdict.TIMEOUT, Verdict.MEMORY)


@dataclass
class ExerciseRun:
    """One run of an exercise's checks, with one set of stand-ins."""

    stand_ins: frozenset[str]
    runs: list[Run] = field(default_factory=list)
    results: list[CheckResult] = field(default_factory=list)
    relied_on: set[str] = field(default_factory=set)
    skipped: list[Run] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Say whether every check passed."""
        return all(result.ok for result in self.results)

    @property
    def ran_away(self) -> bool:
        """Say whether any check ran out of time or memory."""
        return any(result.verdict in _RUNAWAY for result in self.results)


class ExerciseRunner:
    """Runs each exercise with the stand-ins that are fairest to the student.

    It remembers budgets and endless loops from the public suite to the hidden one.
    """

    def __init__(
        self, setup: GuestSetup, program: CompiledWork, guests: Guests, seed: str, seconds: float
    ) -> None:
        self._setup = setup
        self._program = program
        self._guests = guests
        self._seed = seed
        self._seconds = seconds
        self._budgets: dict[tuple[str, frozenset[str]], Budget] = {}
        self._stops: dict[tuple[str, frozenset[str]], Stopped] = {}
        self._runaway: set[str] = set()
        self._looping: set[str] = set()
        self._noisy: set[str] = set()
        self._used: set[Subject] = set()
        self.doubts: list[Doubt] = []

    def best(self, exercise: Exercise, checks: list[Check], failed: set[str]) -> ExerciseRun:
        """Give the fairest run of an exercise's checks, which are all public or all hidden.

        `failed` holds the exercises so far that did not earn full marks in this suite.
        """
        trial = self._fairest(exercise, checks, failed)
        if not checks[0].public:
            self.doubts += self._doubts(exercise, trial)
            _keep_one_place(trial.results)
        return trial

    def _doubts(self, exercise: Exercise, trial: ExerciseRun) -> list[Doubt]:
        """Give a doubt if a part's points hang on a verdict that may not be plain pytest's."""
        failures = [run for run in trial.runs if run.error is not None]
        lost = {run.check.part for run in failures if not run.doubt}
        unsure = [(run, cannot_cross(run, run.doubt)) for run in failures if run.doubt]
        for run in trial.skipped:
            is_alone = all(result.part != run.check.part for result in trial.results)
            if is_alone or not self._baseline(run.check).is_skipped:
                why = f"{run.check.label} was skipped for this work ({run.skip_reason[:200]})."
                if is_alone:
                    raise Fault(f"{why} No other hidden check decides those points.")
                unsure.append((run, why))
        name = self._setup.assignment.name
        return [
            Doubt(
                f"The grader could not be sure of its verdict on `{exercise.name}`.",
                f"{why} Change the check and grade again, or mark it by hand: `grader adjust "
                f"{name} STUDENT --exercise {exercise.name} --score POINTS --reason WHY`.",
                exercise.name,
            )
            for run, why in unsure
            if run.check.part not in lost
        ][:1]

    def _baseline(self, check: Check) -> Baseline:
        return self._setup.baselines.get(check.key) or Baseline()

    def _fairest(self, exercise: Exercise, checks: list[Check], failed: set[str]) -> ExerciseRun:
        needs = self._setup.assignment.prerequisites(exercise.name)
        needs &= (
            self._setup.public_reference if checks[0].public else self._setup.reference
        ).keys()
        broken = frozenset(needs & (failed | self._runaway))

        tried: list[ExerciseRun] = []
        own = None
        # Try the student's own code first, unless a prerequisite loops for ever. Each exercise
        # that calls it would wait for that loop again.
        if not broken & self._runaway or not self._loads_with(broken, exercise):
            own = self._run_all(exercise, checks, OWN_CODE)
            if own.ok:
                return own
        if broken and not self._loads_with(broken, exercise):
            broken = OWN_CODE
        called = self._program.reach([exercise.name])
        if broken and not (own and own.ran_away and not broken & called):
            tried.append(self._run_all(exercise, checks, broken))
        latest = tried[0] if tried else own
        assert latest
        wider = set() if latest.ok else self._also_suspect(exercise, latest, needs & called, broken)
        if wider:
            tried.append(self._run_all(exercise, checks, broken | wider))

        # On equal scores the first counts, since it has the fewest of the student's slips in it.
        tried += [own] if own else []
        best = max(tried, key=lambda each: (scoring.score(exercise, each.results), each.ok))
        if best.ran_away:
            self._note_runaway(exercise.name, best, failed)
        return best

    def _loads_with(self, stand_ins: frozenset[str], exercise: Exercise) -> bool:
        """Say whether an exercise loads with these stand-ins."""
        return exercise.name in self._guests.get(stand_ins).written

    def _also_suspect(
        self, exercise: Exercise, latest: ExerciseRun, called: set[str], broken: frozenset[str]
    ) -> set[str]:
        """Give the prerequisites that earned their points, and may yet be what fails here."""
        # One may be right only together with a broken one, or be slow through its callbacks.
        built_on_broken = {name for name in called - broken if broken & self._program.reach([name])}
        if not latest.ran_away:
            return built_on_broken if latest.relied_on else set()
        busy = self._budgets[exercise.name, latest.stand_ins].callbacks > self._seconds / 5
        return (called & self._noisy) - broken | (built_on_broken if busy else set())

    def _note_runaway(self, name: str, trial: ExerciseRun, failed: set[str]) -> None:
        self._runaway.add(name)
        self._looping.add(name)
        where = self._stops[name, trial.stand_ins].where
        if not where or name not in self._program.defined_at(where):
            sound = self._setup.assignment.prerequisites(name) - failed
            without = sound | trial.stand_ins
            self._looping |= self._program.reach([name], without) & self._program.functions

    def _run_all(
        self, exercise: Exercise, checks: list[Check], stand_ins: frozenset[str]
    ) -> ExerciseRun:
        key, trial = (exercise.name, stand_ins), ExerciseRun(stand_ins)
        budget = self._budgets.setdefault(key, Budget(self._seconds))
        if self._looping and self._looping & self._program.reach([exercise.name], stand_ins):
            budget.per_call = self._seconds * _REPEATED_LOOP_SHARE
        crashes: dict[str, Stopped] = {}
        settled: dict[str | None, CheckResult] = {}
        for check in checks:
            if failure := settled.get(check.question):
                trial.results.append(replace(failure, title=check.title, part=check.part))
                continue
            if stop := self._stops.get(key) or crashes.get(check.part):
                trial.results.append(_not_run(check, stop))
                continue
            run = self._run(exercise, check, trial, budget)
            if check.question and run.error is not None and not run.skipped:
                settled[check.question] = trial.results[-1]
            if isinstance(run.error, Stopped):
                crashes[check.part] = run.error
                if run.error.verdict in _RUNAWAY:
                    self._stops[key] = run.error
        # What wrong work did to the suite's own data must not cost a retry, or another exercise.
        for subject in self._used:
            subject.keep_changes(trial.ok)
        self._used.clear()
        return trial

    def _run(self, exercise: Exercise, check: Check, trial: ExerciseRun, budget: Budget) -> Run:
        guest = self._guests.get(trial.stand_ins)
        guest.host.meter.budget = budget
        guest.served.clear()
        self._used.add(guest.subject)
        run = self._guests.run(guest, check, self._seed, self._baseline(check))
        trial.relied_on |= guest.served
        if guest.served_at_load:
            trial.relied_on |= guest.served_at_load & self._program.reach([exercise.name])
        if len(run.printed) >= MAX_PRINTED:
            self._noisy.add(exercise.name)
        if run.skipped:
            trial.skipped.append(run)
        else:
            trial.runs.append(run)
            trial.results.append(
                disclose(run, self._program.place, guest.parameters, trial.results)
            )
        return run


def _keep_one_place(results: list[CheckResult]) -> None:
    """Keep the place of the first error alone.

    The student's code chooses where it raises, so each further place could leak a hidden input.
    """
    placed = [at for at, result in enumerate(results) if result.place]
    for at in placed[1:]:
        results[at] = replace(results[at], place=None)


def _not_run(check: Check, stop: Stopped) -> CheckResult:
    reason = f"Not run, because of an earlier check. {stop.reason}"
    observed = ["raised", stop.verdict.value] if check.public else None
    result = CheckResult(check.title, check.public, stop.verdict, reason, part=check.part)
    return replace(result, observed=observed, ran=False)

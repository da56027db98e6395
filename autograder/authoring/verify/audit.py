"""Audits an assignment: are its suites fair and strict, and is its public folder fit to release?"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from threading import Lock

from autograder.authoring.build import outdated
from autograder.authoring.handout.page import handout_html
from autograder.authoring.reference import Reference, read_references
from autograder.authoring.release.bundling import files_under
from autograder.authoring.release.leaks import find_leaks
from autograder.authoring.verify.answers import AnswerGrader, Broken
from autograder.authoring.verify.memory import TrialMemory
from autograder.authoring.verify.mistake_audit import MistakeAudit
from autograder.authoring.verify.mutants import Mutant, Mutation, mutants
from autograder.authoring.verify.report import (
    AuditOptions,
    AuditReport,
    AuditRow,
    Problem,
    Progress,
    chosen_exercises,
)
from autograder.authoring.verify.trials import Trials
from autograder.authoring.verify.waivers import diff_of, read_waivers, survivor
from autograder.course.directory import Course
from autograder.course.environment import missing_requirements
from autograder.intake.module_files import work_of
from autograder.judge.solution import with_entries
from autograder.model.work import Work
from autograder.source.catalogue import CatalogueEntry, read_catalogue
from autograder.workers.job import WorkerSetup
from autograder.workers.keys import CacheKeys
from autograder.workers.pool import LocalPool

# Failing a right answer is the worst fault, and there are few of them, so they get more seeds.
RIGHT_SEEDS, MISTAKE_SEEDS = 10, 3
_CONSTANTS = ["None", "0", "1", "-1", "0.5", "True", "False", "''", "[]", "{}", "(0, 0)"]
_NON_ANSWERS = ["pass", *(f"return {constant}" for constant in _CONSTANTS)]
_MISTAKE = "The mistake"

_Trial = Callable[[], list[Problem]]


def audit_native(
    course: Course, setup: WorkerSetup, pool: LocalPool, options: AuditOptions, progress: Progress
) -> AuditReport:
    """Audit a native assignment, skipping the trials that went well and are still untouched."""
    memory = TrialMemory(setup.cache, CacheKeys(setup, course.assignment(setup.name)))
    audit = _Audit(course, setup.name, options)
    report = audit.report
    if missing := missing_requirements(audit.assignment):
        report.problems.append(Problem(missing))
        return report
    report.problems += _check_public_files(course, setup.name)
    threads = ThreadPoolExecutor(2 * pool.width)  # so that no worker waits for its next job
    try:
        audit.run(pool, memory, threads, progress)
    finally:
        pool.close()  # first, so that after Ctrl-C no thread waits for a job
        threads.shutdown(cancel_futures=True)
        memory.save(is_whole=report.complete and report.is_whole)
    return report


def _check_public_files(course: Course, name: str) -> list[Problem]:
    files = course.files(name)
    problems = [
        Problem(f"{_short(path, course)} is out of date. Run `grader build {name}`.")
        for path in outdated(course, name)
    ]
    handout_html(files)  # for its errors: a missing picture, a formula that cannot be read
    public = {_short(path, course): path.read_bytes() for path in files_under(files.public)}
    return problems + [Problem(str(leak)) for leak in find_leaks(course, name, public)]


def _short(path: Path, course: Course) -> str:
    return path.relative_to(course.root).as_posix()


class _Audit:
    def __init__(self, course: Course, name: str, options: AuditOptions) -> None:
        files = course.files(name)
        self.assignment = assignment = course.assignment(name)
        self._references = read_references(files, assignment)
        self._solution = self._work(lambda reference: reference.text)
        self._mistakes = read_catalogue(files.mistakes, assignment)
        self._alternatives = read_catalogue(files.alternatives, assignment)
        self._waivers = read_waivers(files.waivers)
        self._waivers_file = _short(files.waivers, course)
        self._private = _short(files.private, course)
        self._needed_waivers: set[Mutation] = set()
        self._counting = Lock()
        self._exercises = chosen_exercises(assignment, options.exercises)
        tallies, seeds = {exercise: AuditRow() for exercise in self._exercises}, options.seeds
        self.report = AuditReport(name, tallies, max(seeds, RIGHT_SEEDS), max(seeds, MISTAKE_SEEDS))
        self.report.is_whole, self.report.beside = not options.exercises, assignment.beside

    def run(
        self,
        pool: LocalPool,
        memory: TrialMemory,
        threads: ThreadPoolExecutor,
        progress: Progress,
    ) -> None:
        def run_trial(label: str, trial: _Trial) -> list[Problem]:
            try:
                return trial()
            except Broken as broken:
                return [Problem(f"{label} cannot be graded. Mend this:", code=str(broken))]

        solution, seeds = self._solution, _seeds(self.report.mistake_seeds - 1)
        grader = AnswerGrader(self.assignment, pool)
        trials = Trials(grader, memory, solution, self._exercises)
        plan = self._plan(trials, MistakeAudit(grader, memory, solution, self._mistakes, seeds))
        memory.keys.note_checks(pool.checks())
        if problems := run_trial("The reference", trials.reference):
            self.report.problems += problems
            return
        # One worker learns the catalogue at the first mistake, while the others have other work.
        first = [at for at, (label, _) in enumerate(plan) if label.startswith(_MISTAKE)][:1]
        order = dict.fromkeys([*first, *range(len(plan))])
        futures = {at: threads.submit(run_trial, *plan[at]) for at in order}
        for done, _ in enumerate(as_completed(futures.values()), 1):
            progress(done, len(futures))
        problems = [problem for at in sorted(futures) for problem in futures[at].result()]
        self.report.problems += problems + self._stale_waivers()
        self.report.complete = True

    def _plan(self, trials: Trials, mistakes: MistakeAudit) -> list[tuple[str, _Trial]]:
        plan: list[tuple[str, _Trial]] = []
        seeds = _seeds(self.report.right_seeds - 1)
        for label, source in self._right_answers().items():
            plan.append((label, partial(trials.right, label, source, seeds)))
        worthless = {"The stub": self._work(Reference.stub)}
        for answer in _NON_ANSWERS:
            worthless[f"`{answer}`"] = self._work(partial(Reference.answering, statement=answer))
        for label, source in worthless.items():
            plan.append((label, partial(trials.worthless, label, source)))
        for entry in self._mistakes.entries:
            if entry.exercise in self._exercises:
                trial = partial(self._mistake, trials, mistakes, entry)
                plan.append((f"{_MISTAKE} `{entry.name}`", trial))
        for own in dict.fromkeys(entry.exercise for entry in self._mistakes.entries):
            callers = [n for n in trials.users(own) if {n, own} & set(self._exercises)]
            plan.append((f"A mistake in `{own}`", partial(mistakes.charges, own, callers)))
        scored = {name for name in self._exercises if self.assignment.exercises[name].points}
        for file, reference in self._references.items():
            for mutant in mutants(reference):
                if scored.intersection(trials.answerable(mutant, file)):
                    label = f"The mutant `{mutant.change.mutant}`"
                    plan.append((label, partial(self._mutant, trials, mutant, file)))
        return plan

    def _work(self, text_of: Callable[[Reference], str]) -> Work:
        return work_of({path: text_of(reference) for path, reference in self._references.items()})

    def _right_answers(self) -> dict[str, Work]:
        # Two entries of one style for one exercise make two submissions.
        styles: dict[str, list[CatalogueEntry]] = {}
        for entry in self._alternatives.entries:
            self._tally(entry.exercise).styles += 1
            label = f"The style `{entry.style}`"
            if any(other.exercise == entry.exercise for other in styles.get(label, [])):
                label = f"The alternative `{entry.name}`"
            styles.setdefault(label, []).append(entry)
        return {"The reference": self._solution} | {
            label: with_entries(self._solution, self.assignment, self._alternatives, entries)
            for label, entries in styles.items()
        }

    def _mistake(
        self, trials: Trials, mistakes: MistakeAudit, entry: CatalogueEntry
    ) -> list[Problem]:
        found = mistakes.trial(entry, at_once=trials.can_join_seeds)
        with self._counting:
            tally = self.report.tallies[entry.exercise]
            tally.mistakes += 1
            tally.caught += found.caught
            tally.named += found.named
        return found.problems

    def _mutant(self, trials: Trials, mutant: Mutant, file: str) -> list[Problem]:
        change, catcher = mutant.change, trials.catcher(mutant, file)
        exercise = catcher or trials.answerable(mutant, file)[0]
        waived = not catcher and change in self._waivers
        with self._counting:
            tally = self._tally(exercise)
            tally.mutants += 1
            tally.killed += bool(catcher)
            tally.waived += waived
            if waived:
                self._needed_waivers.add(change)
        if catcher or waived:
            return []
        where = f"{self._private}/{file}, line {mutant.line}"
        return [survivor(change, where, exercise, self._waivers_file)]

    def _tally(self, exercise: str) -> AuditRow:
        """Give an exercise's row, or a spare one if it is left out of this audit."""
        return self.report.tallies.get(exercise) or AuditRow()

    def _stale_waivers(self) -> list[Problem]:
        return [
            Problem(
                f"{self._waivers_file} has a stale waiver for `{change.function}`: the mutant "
                "no longer exists, or the hidden checks now fail it. Remove the waiver.",
                code=diff_of(change),
            )
            for change in sorted(self._waivers - self._needed_waivers, key=repr)
            if self.report.is_whole or change.function.partition(".")[0] in self._exercises
        ]


def _seeds(count: int) -> list[str]:
    return [f"verify-{number}" for number in range(1, count + 1)]

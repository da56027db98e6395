"""A worker's loop for a native assignment: runs each step in a fork, and keeps what is learnt."""

import importlib
import pickle
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn

from autograder.judge.explain.naming import Unlearnt
from autograder.judge.explain.topics import CATALOGUE
from autograder.judge.portability.runtime import Runtime
from autograder.model.judgement import Judgement, Verdict
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.workers.channel import Channel
from autograder.workers.fork import isolation
from autograder.workers.job import Calibration, Crash, Job
from autograder.workers.lessons import Lessons
from autograder.workers.sandboxes import NotWarm, Sandboxes
from autograder.workers.worker_suites import WorkerSuites

_EXPLAINING = "autograder.judge.explain.native"


@dataclass(frozen=True)
class _Reply:
    """An answer that is ready to pass on, so that the worker's own memory stays small."""

    pickled: bytes
    flawed: frozenset[str]  # the exercises that did not plainly pass


class NativeWorker:
    """Serves one grader's requests."""

    def __init__(
        self, suites: WorkerSuites, sandboxes: Sandboxes, lessons: Lessons, channel: Channel
    ) -> None:
        self._suites, self._sandboxes = suites, sandboxes
        self._lessons, self._channel = lessons, channel
        self._exercises = frozenset(suites.assignment.exercises)
        self._remembered = frozenset[str]()  # whose checks only an earlier worker has calibrated

    def serve(self, checks: list[Check]) -> NoReturn:
        """Answer with a Calibration, and then answer each request until the grader hangs up."""
        suites, channel = self._suites, self._channel
        warnings.simplefilter("ignore")
        suites.accept(checks)
        seconds = suites.assignment.seconds * len(suites.assignment.exercises)
        self._isolated = isolation(channel.requests, 60 + 10 * seconds)
        self._start = self._sandboxes.get(self._sandboxes.load_what_checks_use()).start
        exercises = {check.key: check.exercise for check in checks}
        self._lessons.note_checks(exercises)
        ready = self._get_ready()
        if isinstance(ready, Calibration):
            ready = replace(ready, exercises=exercises)
        channel.answer(pickle.dumps(ready))
        while True:
            job: Job | list[str] = pickle.load(channel.requests)
            if not isinstance(job, Job):
                channel.answer(pickle.dumps(self._learn(job)))
                continue
            reply = self._judge(job)
            channel.answer(reply.pickled)
            if reply.flawed and not suites.setup.own_code:
                # Or every later fork would do these for itself.
                importlib.import_module(_EXPLAINING)
                Runtime.here()

    def _get_ready(self) -> Calibration | Crash:
        suites = self._suites
        # An author's run always tries the reference, though only once.
        is_authors = suites.setup.own_code
        must_run = is_authors and not self._channel.is_sibling
        baselines = None if must_run else self._lessons.baselines()
        suites.calibration = Calibration(self._lessons.topics(), baselines=baselines or {})
        if baselines is not None:
            self._remembered = frozenset() if is_authors else self._exercises
            return Calibration()
        suites.read_mistakes()  # for its errors
        return self._calibrate()

    def _calibrate(self) -> Calibration | Crash:
        found = self._run_reference(self._exercises)
        if isinstance(found, Calibration) and not found.fault:
            self._suites.calibration = replace(self._suites.calibration, baselines=found.baselines)
            self._lessons.keep_baselines(found)
            self._remembered = frozenset()
        return found

    def _run_reference(self, exercises: frozenset[str]) -> Calibration | Crash:
        task = partial(self._suites.calibrate, self._start, exercises)
        found: Calibration | Crash = self._in_fork(task)
        return found

    def _judge(self, job: Job) -> _Reply:
        reply = self._attempt(job)
        if not (unsure := reply.flawed & self._remembered):
            return reply
        # A check may now fail the reference too, through something that no key covers.
        remembered = _untimed(self._suites.calibration.baselines)
        found = self._run_reference(unsure)
        seen = found.baselines if isinstance(found, Calibration) else {}
        if seen and _untimed(seen).items() <= remembered.items():
            self._remembered -= unsure
            return reply
        if fault := self._calibrate().fault:
            self._remembered = self._exercises  # so that the next job is held too
            self._lessons.forget_baselines()
            return self._fault(Judgement(fault=fault))
        is_same = _untimed(self._suites.calibration.baselines) == remembered
        return reply if is_same else self._attempt(job)

    def _attempt(self, job: Job) -> _Reply:
        while True:
            match self._in_fork(partial(self._judge_here, job)):
                case _Reply() as reply:
                    return reply
                case NotWarm():
                    self._sandboxes.get(heavy=True)
                case Unlearnt(topics=topics):
                    if fault := self._learn(topics).fault:
                        return self._fault(Judgement(fault=fault))
                case crash:
                    return self._fault(crash)

    def _judge_here(self, job: Job) -> _Reply | Unlearnt | NotWarm:
        try:
            judged = self._suites.judge(job, self._start, self._sandboxes.start_for)
        except NotWarm as cold:
            return cold
        if isinstance(judged, Unlearnt):
            return judged
        if judged.fault or judged.doubts:
            return self._fault(judged)
        flawed = (r for r in judged.exercises if r.verdict is not Verdict.PASSED or r.first_failure)
        return _Reply(pickle.dumps(judged), frozenset(result.name for result in flawed))

    def _fault(self, answer: Judgement | Crash) -> _Reply:
        return _Reply(pickle.dumps(answer), self._exercises)

    def _learn(self, topics: list[str]) -> Calibration | Crash:
        suites = self._suites
        known = self._lessons.topics() | suites.calibration.known
        suites.calibration = replace(suites.calibration, known=known)
        if known.keys() >= {CATALOGUE, *topics}:  # another worker has learnt them meanwhile
            return suites.calibration

        def learn() -> Calibration:
            entries = {} if CATALOGUE in known else self._lessons.entries()
            learnt = suites.learn_mistakes(self._start, topics, entries)
            if not learnt.fault:
                self._lessons.keep_topics(learnt.known)
            return learnt

        learnt: Calibration | Crash = self._in_fork(learn)
        if isinstance(learnt, Calibration) and not learnt.fault:
            suites.calibration = learnt
        return learnt

    def _in_fork(self, task: Callable[[], object]) -> Any:
        return pickle.loads(self._isolated(task))


def _untimed(baselines: dict[str, Baseline]) -> dict[str, Baseline]:
    return {key: replace(baseline, seconds=0) for key, baseline in baselines.items()}

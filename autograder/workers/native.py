"""A worker's loop for a native assignment: runs each step in a fork, and keeps what is learnt."""

import importlib
import pickle
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn

from autograder.judge.explain.naming import CATALOGUE, Unlearnt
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
    is_flawless: bool = False


class NativeWorker:
    """Serves one grader's requests."""

    def __init__(
        self, suites: WorkerSuites, sandboxes: Sandboxes, lessons: Lessons, channel: Channel
    ) -> None:
        self._suites, self._sandboxes = suites, sandboxes
        self._lessons, self._channel = lessons, channel
        self._is_remembered = False  # the reference has been run only by an earlier worker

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
            job: Job | None = pickle.load(channel.requests)
            if job is None:
                channel.answer(pickle.dumps(self._learn(None)))
                continue
            reply = self._judge(job)
            channel.answer(reply.pickled)
            if not reply.is_flawless and not suites.setup.own_code:
                importlib.import_module(_EXPLAINING)  # or every later fork would

    def _get_ready(self) -> Calibration | Crash:
        suites = self._suites
        # An author's run always tries the reference, though only once.
        is_authors = suites.setup.own_code
        must_run = is_authors and not self._channel.is_sibling
        baselines = None if must_run else self._lessons.baselines()
        suites.calibration = Calibration(self._lessons.topics(), baselines=baselines or {})
        if baselines is not None:
            self._is_remembered = not is_authors
            return Calibration()
        suites.read_mistakes()  # for its errors
        return self._calibrate()

    def _calibrate(self) -> Calibration | Crash:
        self._is_remembered = False
        found: Calibration | Crash = self._in_fork(partial(self._suites.calibrate, self._start))
        if isinstance(found, Calibration) and not found.fault:
            self._suites.calibration = replace(self._suites.calibration, baselines=found.baselines)
            self._lessons.keep_baselines(found)
        return found

    def _judge(self, job: Job) -> _Reply:
        reply = self._attempt(job)
        if reply.is_flawless or not self._is_remembered:
            return reply
        # A check may now fail the reference too, through something that no key covers.
        remembered = _untimed(self._suites.calibration.baselines)
        if fault := self._calibrate().fault:
            self._is_remembered = True  # so that the next job is held too
            self._lessons.forget_baselines()
            return _Reply(pickle.dumps(Judgement(fault=fault)))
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
                        return _Reply(pickle.dumps(Judgement(fault=fault)))
                case crash:
                    return _Reply(pickle.dumps(crash))

    def _judge_here(self, job: Job) -> _Reply | Unlearnt | NotWarm:
        try:
            judged = self._suites.judge(job, self._start, self._sandboxes.start_for)
        except NotWarm as cold:
            return cold
        if isinstance(judged, Unlearnt):
            return judged
        is_right = all(
            r.verdict is Verdict.PASSED and not r.first_failure for r in judged.exercises
        )
        is_flawless = is_right and not (judged.fault or judged.doubts)
        return _Reply(pickle.dumps(judged), is_flawless)

    def _learn(self, topics: list[str] | None) -> Calibration | Crash:
        suites = self._suites
        known = self._lessons.topics() | suites.calibration.known
        suites.calibration = replace(suites.calibration, known=known)
        if topics and known.keys() >= set(topics):  # another worker has learnt them meanwhile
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

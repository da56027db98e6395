"""Keeps on disk what the reference and the known mistakes do, for the next worker."""

from autograder.judge.explain.diagnosis import KnownMistake
from autograder.judge.explain.topics import CATALOGUE
from autograder.model.assignment import Assignment
from autograder.suites.baseline import Baseline
from autograder.workers.job import Calibration, WorkerSetup
from autograder.workers.keys import CacheKeys

Topics = dict[str, list[KnownMistake]]


class Lessons:
    """One assignment's cached lessons. A worker with no cache finds none, and keeps none."""

    def __init__(self, setup: WorkerSetup, assignment: Assignment) -> None:
        """Make it before the course's files are loaded, so that an edit meanwhile is noticed."""
        self._cache, self._exercises = setup.cache, assignment.exercises
        self._keys = CacheKeys(setup, assignment) if setup.cache.folder else None

    def note_checks(self, exercises: dict[str, str]) -> None:
        """Take in each check's exercise, by its pytest id."""
        if self._keys:
            self._keys.note_checks(exercises)

    def baselines(self) -> dict[str, Baseline] | None:
        """Give what the reference did in each check, if it passed them as they now stand."""
        if not self._keys:
            return None
        return self._cache.get("baselines", self._keys.everything(), dict[str, Baseline])

    def topics(self) -> Topics:
        """Give the topics of known mistakes that any worker has learnt."""
        topics = self._keys and self._cache.get("topics", self._keys.catalogue(), Topics)
        return topics or {}

    def entries(self) -> Topics:
        """Give what the catalogue's entries do, for each exercise that no edit has touched."""
        found = {}
        for name in self._exercises if self._keys else ():
            assert self._keys
            found[name] = self._cache.get(
                f"of {name}", self._keys.mistakes(name), list[KnownMistake]
            )
        return {name: known for name, known in found.items() if known is not None}

    def keep_baselines(self, calibration: Calibration) -> None:
        """Store what the reference did."""
        if self._keys and self._keys.are_current():
            self._cache.put("baselines", self._keys.everything(), calibration.baselines)

    def forget_baselines(self) -> None:
        """Have the next worker run the reference first."""
        self._cache.put("baselines", "", None)

    def keep_topics(self, topics: Topics) -> None:
        """Store these topics, beside those that other workers have stored."""
        if not (self._keys and self._keys.are_current()):
            return
        stored = self.topics()
        self._cache.put("topics", self._keys.catalogue(), stored | topics)
        for name in () if CATALOGUE in stored else self._exercises:
            known = [mistake for mistake in topics[CATALOGUE] if mistake.exercise == name]
            self._cache.put(f"of {name}", self._keys.mistakes(name), known)

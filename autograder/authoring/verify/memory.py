"""Remembers which trials went well, so that `verify` repeats only what an edit touches."""

from autograder.base.digests import digest
from autograder.course.cache import Cache
from autograder.workers.keys import CacheKeys

_ENTRY = "verified"


class TrialMemory:
    """A set of facts, each the digest of one outcome and of all that it depends on.

    A problem is never among them, so every problem that `verify` reports was seen in that run.
    """

    def __init__(self, cache: Cache, keys: CacheKeys) -> None:
        self._cache, self.keys = cache, keys
        self._earlier = cache.get(_ENTRY, keys.common, set[str]) or set()
        self._current: set[str] = set()

    def knows(self, exercise: str, *fact: object) -> bool:
        """Say whether an earlier run noted this fact, with the exercise's checks as they are."""
        is_known = self._digest(exercise, fact) in self._earlier
        if is_known:
            self.note(exercise, *fact)
        return is_known

    def note(self, exercise: str, *fact: object) -> None:
        """Note a fact about an exercise's checks."""
        self._current.add(self._digest(exercise, fact))

    def save(self, *, is_whole: bool) -> None:
        """Store the facts. After a whole audit, those that it had no use for are dropped."""
        if self.keys.are_current():
            facts = self._current if is_whole else self._current | self._earlier
            self._cache.put(_ENTRY, self.keys.common, facts)

    def _digest(self, exercise: str, fact: object) -> str:
        return digest([exercise, self.keys.checks(exercise), fact])

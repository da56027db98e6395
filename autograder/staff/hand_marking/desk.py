"""One assignment, open for marking. Every action of a marker is saved through it."""

from collections.abc import Iterator
from contextlib import contextmanager

from autograder.base.errors import GraderError
from autograder.course.directory import Course
from autograder.records.formats import AnyDecision
from autograder.records.marking import Signature
from autograder.records.store import now
from autograder.staff.hand_marking.batches import Batch
from autograder.staff.hand_marking.claims import Claims, Marker
from autograder.staff.hand_marking.history import Action, History
from autograder.staff.hand_marking.lanes import Lane
from autograder.staff.hand_marking.queue import MarkingQueue

_BATCHES_REMEMBERED = 1000


class Unseen(GraderError):
    """Something has changed that the marker has not seen, so nothing was saved."""


class Desk:
    """The queue of one assignment, with who has what open and what has been done."""

    def __init__(self, course: Course, name: str) -> None:
        self.queue = MarkingQueue(course, name)
        self.store = self.queue.records.store
        self.claims, self.history = Claims(self.store), History(self.store)
        self.history.refresh()
        self._shown: dict[str, Batch] = {}  # by state, oldest first

    def refresh(self) -> None:
        """Take in what other markers and commands have done."""
        self.queue.refresh()
        self.history.refresh()

    @contextmanager
    def acting(self, marker: Marker, reason: str = "marking page") -> Iterator[Signature]:
        """Keep everyone else from deciding meanwhile, and give the signature for new decisions."""
        with self.store.deciding():
            self.refresh()
            yield Signature(by=marker.name, at=now(), reason=reason)

    def save(
        self,
        marker: Marker,
        signed: Signature,
        says: str,
        logs: dict[str, list[AnyDecision]],
        *,
        item: str = "",
        undoes: str = "",
    ) -> None:
        """Log an action, and then each student's decisions. Call it within `acting`."""
        logs = {student: log for student, log in logs.items() if log}
        by, at = signed["by"], signed["at"]
        self.history.add(Action(by, at, marker.browser, says, item, tuple(logs), undoes))
        for student, log in logs.items():
            self.store.decide(student, *log)

    def show(self, marker: Marker, batch: Batch) -> None:
        """Claim a batch that a marker is about to see, and remember who is in it."""
        self.claims.take(marker, batch.key)
        self._shown.pop(batch.state, None)
        self._shown[batch.state] = batch
        if len(self._shown) > _BATCHES_REMEMBERED:
            del self._shown[next(iter(self._shown))]

    def as_shown(self, state: str) -> Batch | None:
        """Give the batch that had this state when it was shown."""
        return self._shown.get(state)

    def hand_out(self, marker: Marker, lane: Lane | None, after: Batch | None) -> Batch | None:
        """Claim the next unmarked batch that nobody else has open."""
        with self.store.deciding():
            batch = self.queue.next_unmarked(lane, after, self.claims.of_others(marker))
            if batch:
                self.claims.take(marker, batch.key)
        return batch

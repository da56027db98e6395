"""A lane is the batches that a marker goes through in order, such as one question's answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from autograder.staff.hand_marking.batches import Batch
from autograder.staff.hand_marking.likeness import AnswerKind


@dataclass(frozen=True)
class LaneName:
    """Names a lane. All failed exercises share one, so that the largest batch comes first."""

    kind: AnswerKind
    item: str = ""

    @classmethod
    def of(cls, kind: AnswerKind, item: str) -> "LaneName":
        """Name the lane for answers of this kind to this item."""
        return cls(kind, "" if kind is AnswerKind.FAILED else item)


class Lane:
    """Batches, largest first. Marking one costs the same however many there are."""

    def __init__(self, name: LaneName) -> None:
        self.name = name
        self.answers = 0
        self.marked_answers = 0
        self.unmarked = 0  # batches
        self._batches: dict[str, Batch] = {}
        self._order: list[str] = []
        self._places: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._batches)

    def find(self, key: str) -> Batch | None:
        """Give the batch with this key, if it has any members."""
        return self._batches.get(key)

    def put(self, batch: Batch) -> None:
        """Put a batch in place of the one with its key. One with no members is removed."""
        old = self._batches.pop(batch.key, None)
        if old:
            self._count(old, -1)
        if batch.seats:
            self._batches[batch.key] = batch
            self._count(batch, 1)
        if not old or len(old.seats) != len(batch.seats):
            self._order = []

    def part(self, start: int, count: int) -> list[Batch]:
        """List `count` batches in order, from the one at `start`."""
        return [self._batches[key] for key in self._sorted()[start : start + count]]

    def place_of(self, batch: Batch) -> int:
        """Count the batches that come before this one."""
        self._sorted()
        return self._places[batch.key]

    def after(self, batch: Batch | None) -> Iterator[Batch]:
        """Give the other batches from the one after this, and then from the first."""
        order = self._sorted()
        place = self.place_of(batch) if batch else -1
        places = chain(range(place + 1, len(order)), range(max(place, 0)))
        return (self._batches[order[each]] for each in places)

    def _count(self, batch: Batch, sign: int) -> None:
        self.answers += sign * len(batch.seats)
        self.marked_answers += sign * batch.marked
        self.unmarked += sign * (not batch.is_marked)

    def _sorted(self) -> list[str]:
        if not self._order:
            ranked = sorted((-len(b.seats), b.item, b.key) for b in self._batches.values())
            self._order = [key for _, _, key in ranked]
            self._places = {key: place for place, key in enumerate(self._order)}
        return self._order

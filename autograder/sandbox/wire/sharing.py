"""The table of values that both processes have a copy of, which makes each pair act as one.

Both sides number the values in the order in which they cross. Before each message, the sender
looks for copies that it has changed, and for copies that nothing on its side refers to any more.
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from autograder.sandbox.wire import arrays
from autograder.sandbox.wire.forms import Mutable
from autograder.sandbox.wire.limits import MALFORMED, CodecError

ARRAY = Mutable(np.empty, arrays.pack, arrays.overwrite, is_current=arrays.is_current)  # type: ignore[arg-type]


class Shared:
    """One value in the table."""

    __slots__ = ("arrived", "form", "number", "size", "state", "value")

    def __init__(
        self, number: int, value: Any, form: Mutable | None, state: Any, arrived: bool
    ) -> None:
        self.number = number
        self.value = value
        self.form = form  # None if it cannot change, or is a view of one that can
        self.state = state  # as both sides last knew it
        self.arrived = arrived  # the original is the other side's
        self.size = 0  # the items in it, at any depth


class Earlier(NamedTuple):
    """A state that a value was in before it changed."""

    value: Any
    form: Mutable
    state: Any
    arrived: bool


def _references_when_unused() -> int:
    shared = Shared(0, [], None, None, False)
    return sys.getrefcount(shared.value)


_UNUSED = _references_when_unused()


class SharedValues:
    """One side's half of the table."""

    def __init__(self, *, marks_views: bool = False) -> None:
        self.marks_views = marks_views  # a guest learns nothing of an argument's base
        self.by_number: dict[int, Shared] = {}
        self.by_id: dict[int, Shared] = {}
        # For each block of memory, a contiguous array in it that other arrays may be views of.
        self.by_memory: dict[int, Shared] = {}
        self.on_change: Callable[[Earlier, bool], None] = lambda earlier, by_us: None
        self.is_ending = False  # the next message tells of the last changes, and empties the table
        self.is_lost = False  # a message could not be sent, so the other side must start afresh
        self._count = 0
        self._withdrawn: list[int] = []

    def add(self, value: Any, form: Mutable | None, state: Any, arrived: bool) -> Shared:
        """Enter a value as it crosses."""
        number = self._count = self._count + 1
        shared = Shared(number, value, form, state, arrived)
        self.by_number[number] = self.by_id[id(value)] = shared
        return shared

    def reserve(self, arrived: bool) -> Shared:
        """Number an immutable value, which can be built only once its items have crossed."""
        number = self._count = self._count + 1
        shared = self.by_number[number] = Shared(number, None, None, None, arrived)
        return shared

    def complete(self, shared: Shared, value: Any) -> None:
        """Put a value in the entry that was reserved for it."""
        shared.value = value
        self.by_id[id(value)] = shared

    def add_array(self, array: np.ndarray, packed: arrays.Packed, arrived: bool) -> None:
        """Enter an array that crosses with all of its data."""
        shared = self.add(array, ARRAY, packed, arrived)
        if not arrived and array.base is not None and array.flags.forc:
            self.by_memory[id(array.base)] = shared

    def sweep(self) -> tuple[list[Shared], list[int]]:
        """Give the values that this side has changed, and the numbers that it has let go of."""
        changed, dropped = [], self._withdrawn
        self._withdrawn = []
        # A container comes before its items, so dropping it frees them within the same pass.
        for shared in [*self.by_number.values()]:
            form = shared.form
            if form is not None and not form.is_current(shared.value, shared.state):
                self.on_change(Earlier(shared.value, form, shared.state, shared.arrived), True)
                changed.append(shared)
            elif sys.getrefcount(shared.value) == _UNUSED and (
                # An original's base would still show it.
                form is not ARRAY or shared.arrived or shared.value.base is None
            ):
                dropped.append(shared.number)
                self.drop(shared.number)
        return changed, dropped

    def apply(self, shared: Shared, state: Any) -> None:
        """Make a change that the other side made to its copy."""
        form, value = shared.form, shared.value
        if form is None:
            raise CodecError(MALFORMED)
        self.on_change(Earlier(value, form, shared.state, shared.arrived), False)
        if form is ARRAY and shared.arrived and not value.flags.writeable:
            value.flags.writeable = True  # the original is a read-only view of something else
            form.fill(value, state)
            value.flags.writeable = False
        else:
            form.fill(value, state)
        shared.state = form.state(value)

    def drop(self, number: int) -> None:
        """Take a value out of the table. If it crosses again, it does so as a new copy."""
        shared = self.by_number.pop(number)
        self.by_id.pop(id(shared.value), None)
        if self.by_memory and shared.form is ARRAY:
            self.by_memory.pop(id(shared.value.base), None)
        shared.value = shared.state = None

    def withdraw(self, value: object) -> None:
        """Let the two copies of a value go their own ways from now on."""
        if shared := self.by_id.get(id(value)):
            self._withdrawn.append(shared.number)
            self.drop(shared.number)

    def clear(self) -> None:
        """Empty the table. The other side must do so at the same point of the conversation."""
        self.by_number.clear()
        self.by_id.clear()
        self.by_memory.clear()
        self._withdrawn, self._count = [], 0
        self.is_ending = self.is_lost = False

"""Notes what student code changes in the values that it shares with a check, and can undo it."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from autograder.sandbox.host.oversight import Call
from autograder.sandbox.wire import reader, writer
from autograder.sandbox.wire.arrays import Packed, is_packable
from autograder.sandbox.wire.forms import Mutable, Parts
from autograder.sandbox.wire.sharing import ARRAY, Earlier, SharedValues
from autograder.sandbox.wire.value_types import form_name, form_named


class Journal:
    """The state that each changed value was in, before its first change."""

    def __init__(self) -> None:
        self.earlier: dict[int, Earlier] = {}

    def note(self, earlier: Earlier) -> None:
        """Record a change that is about to take effect."""
        self.earlier.setdefault(id(earlier.value), earlier)

    def undo(self) -> list[Earlier]:
        """Put every value back and empty the journal. Gives the states that were replaced."""
        changes = list(self.earlier.values())
        self.earlier = {}
        later = [Earlier(c.value, c.form, c.form.state(c.value), c.arrived) for c in changes]
        restore(reversed(changes))
        return later


def restore(states: Iterable[Earlier]) -> None:
    """Put values into the states that were taken from them."""
    for earlier in states:
        if earlier.form is not ARRAY or earlier.value.flags.writeable:
            earlier.form.fill(earlier.value, earlier.state)


def settle_arguments(call: Call, journal: Journal, table: SharedValues, protects: bool) -> None:
    """Deal with what a finished call has changed in its arguments.

    If it was meant to leave them alone, the change goes into `call.changed` and is undone, so
    that it is charged once and cannot spoil the rest of the check.
    """
    given: dict[Any, Any] = {**dict(enumerate(call.args[1:])), **call.kwargs}
    numbers: dict[Hashable, int] = {}
    after = _Fingerprints(numbers).of_each(given)
    later = journal.undo()
    before = _Fingerprints(numbers)
    changed = [key for key, found in before.of_each(given).items() if found != after[key]]
    inside = before.inside
    if not changed:
        restore(later)
        return
    if not protects:
        call.altered = [given[key] for key in changed]
        call.args, call.kwargs = copies((call.args, call.kwargs))  # an example shows what went in
        restore(later)
        return
    for earlier in later:
        journal.note(Earlier(earlier.value, earlier.form, earlier.form.state(earlier.value), False))
    restore(later)
    call.value, call.changed = copies((call.value, {key: given[key] for key in changed}))
    restore(earlier for key, earlier in reversed(journal.earlier.items()) if key in inside)
    for value in inside.values():
        table.withdraw(value)


def overlaps_another(array: np.ndarray, table: SharedValues) -> bool:
    """Say whether an array shares memory with another that the guest has a separate copy of."""
    others = (shared.value for shared in table.by_number.values() if shared.form is ARRAY)
    return any(other is not array and np.shares_memory(array, other) for other in others)


class _Fingerprints:
    """Gives values something that is equal before and after a call, unless it changed them."""

    def __init__(self, numbers: dict[Hashable, int]) -> None:
        self.inside: dict[int, object] = {}  # all that was looked into, by id
        self._numbers = numbers  # one for each content, so that a graph takes linear time
        self._found: dict[int, Hashable] = {}

    def of_each(self, values: dict[Any, Any]) -> dict[Any, Hashable]:
        return {key: self._of(value) for key, value in values.items()}

    def _of(self, value: Any) -> Hashable:
        kind = type(value)
        if kind is Packed:
            return value.layout[:3], value.data
        if isinstance(value, np.void):
            return value.tobytes()
        if kind in (int, float, str, bool, bytes) or isinstance(value, np.generic):
            return value if value == value else "nan"
        if id(value) not in self.inside:
            self.inside[id(value)] = value
            number = self._numbers.setdefault(self._content(value), len(self._numbers))
            self._found[id(value)] = "content", number
        return self._found.get(id(value), "a value that holds itself")

    def _content(self, value: Any) -> Hashable:
        kind: Any = type(value)
        if kind is np.ndarray and is_packable(value.dtype):
            return value.shape, value.tobytes()
        if kind is tuple or kind is Parts:
            items = value
        elif name := form_name(kind):
            form = form_named(name)
            if not isinstance(form, Mutable):
                items = form.parts(value)
            else:
                items = form.state(value) if form.is_data else []
        else:
            return id(value)
        prints = tuple(map(self._of, items))
        if kind is set:
            return frozenset(prints)
        if isinstance(value, dict) and kind.__name__ != "OrderedDict":
            count = len(value)  # their order is no part of them
            keys, values = prints[-2 * count : -count], prints[len(prints) - count :]
            return frozenset(zip(keys, values, strict=True))
        return kind, prints


class _SameObjects:
    """Lets whatever is not a plain value pass through a copy untouched."""

    def __init__(self) -> None:
        self._objects: list[object] = []

    def describe(self, value: object) -> int:
        self._objects.append(value)
        return len(self._objects) - 1

    def restore(self, description: Any) -> object:
        return self._objects[description]


def copies(values: Iterable[Any]) -> Any:
    """Copy the plain data in some values. Any other object stays the same one."""
    objects = _SameObjects()
    data = bytes(writer.encode([*values], objects, SharedValues()))
    return reader.decode(data, objects, SharedValues())

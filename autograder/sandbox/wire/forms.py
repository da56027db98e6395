"""The two forms in which a type of value can cross as a copy: immutable and mutable."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import is_
from typing import Any

from autograder.sandbox.wire.arrays import Packed


class Parts(list[Any]):
    """A list that only groups its items for the journey. It has no identity of its own."""


@dataclass(frozen=True)
class Immutable:
    """A type whose values are taken apart, and built again on the other side."""

    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]  # its arguments may be anything that a guest chose to send


def same_objects(old: list[Any], new: list[Any]) -> bool:
    """Say whether two lists hold the very same objects."""
    return len(old) == len(new) and all(map(is_, old, new))


def same_data(old: Any, new: Any) -> bool:
    """Compare two states whose parts were made afresh, and so are never the same objects."""
    kind = type(old)
    if old is new or kind is not type(new):
        return old is new
    if kind is list or kind is Parts or kind is tuple:
        return same_objects(old, new) or (len(old) == len(new) and all(map(same_data, old, new)))
    if kind is Packed or kind is str or kind is int:
        return bool(old == new)
    return repr(old) == repr(new)  # nan, NaT and NA equal nothing


class Mutable:
    """A type whose values are made empty and then filled, and filled again after each change."""

    def __init__(
        self,
        new: Callable[..., Any],  # takes the settings
        state: Callable[[Any], list[Any]],
        fill: Callable[[Any, list[Any]], object],
        *,
        settings: Callable[[Any], list[Any]] = lambda value: [],  # what never changes
        is_same: Callable[[list[Any], list[Any]], bool] = same_objects,  # compares two states
        is_current: Callable[[Any, Any], bool] | None = None,  # compares a value with a state
        is_data: bool = True,  # False for a random generator or a stream, which any use changes
    ) -> None:
        self.new, self.settings, self.state, self.fill = new, settings, state, fill
        self.is_current = is_current or (lambda value, old: is_same(old, state(value)))
        self.is_data = is_data


Form = Immutable | Mutable

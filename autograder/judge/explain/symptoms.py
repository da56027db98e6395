"""Reads what a public check observed: the JSON data by which a mistake is recognised."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

# Loose enough for an epsilon inside a logarithm, which is no part of the mistake.
_RELATIVE, _ABSOLUTE = 5e-4, 1e-4
_SMALLEST_TELLING = 50 * _ABSOLUTE


@dataclass(frozen=True)
class Symptom:
    """How one public check failed. Every field is empty if it passed."""

    failure: Any = None  # how the result was wrong, or what was raised
    changed: tuple[Any, ...] = ()  # the arguments that the call changed
    step: int = 0  # how many comparisons the check had begun when one failed
    value: Any = None  # what that comparison was given
    reason: str = ""  # the check's own words, if it failed on a property and not a value

    @classmethod
    def of(cls, observed: Any) -> "Symptom":
        """Take apart the `observed` of a check's result."""
        if not observed or raised(observed):
            return cls(observed)
        how, changes = observed
        changed = tuple(change[0] for change in changes or () if change)
        match how:
            case "returned":
                return cls(None, changed)
            case [str(step), [_, value]] if step.isdigit():
                return cls(how, changed, int(step), value)
            case [str(step), str(reason)] if step.isdigit():
                return cls(how, changed, int(step), reason=reason)
        return cls(how, changed)


def raised(observed: Any) -> bool:
    """Say whether a check saw the code raise or be stopped."""
    return bool(observed) and observed[0] == "raised"


def alike(one: Any, other: Any) -> bool:
    """Say whether two behaviours are the same, apart from small differences in their numbers."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(alike, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    return bool(one == other)


def telling_numbers(values: Iterable[Any]) -> int:
    """Count the different numbers that unrelated code is unlikely to hit on, as it may 0 or 2."""
    sizes = {round(abs(number), 4) for number in numbers_in(list(values))}
    return sum(size > _SMALLEST_TELLING and not (2 * size).is_integer() for size in sizes)


def numbers_in(value: Any) -> Iterator[float]:
    """Give every number in an observed value."""
    if isinstance(value, float):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from numbers_in(item)

"""What can be said of a wrong answer on any assignment, from its public checks alone.

A finding must hold for every public comparison, and rest on more than one number.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks import expect
from autograder.checks.expect import Mismatch
from autograder.model.judgement import Diagnosis
from autograder.sandbox.describe import printable
from autograder.sandbox.wire.proxies import is_proxy
from autograder.suites.run import Run


@dataclass(frozen=True)
class _Pair:
    got: np.ndarray
    wanted: np.ndarray
    rows: dict[str, int]  # the length of each argument that has one


def general_finding(runs: list[Run], parameters: dict[int, list[str]]) -> Diagnosis | None:
    failing = [run for run in runs if run.error]
    if not failing:
        if not any(call.changed for run in runs for call in run.calls):
            return None
        return Diagnosis(
            "It gives the right result, but changes an argument that its caller still needs.",
            "Look for `-=`, or an assignment into an argument, and work on a copy.",
        )
    last_calls = [run.calls[-1] for run in failing if run.calls]
    if len(failing) == len(runs) == len(last_calls) and all(
        call.returned and call.value is None and "None" in str(run.error)
        for call, run in zip(last_calls, failing, strict=True)
    ):
        if all(call.stdout for call in last_calls):
            return Diagnosis(
                "It prints, but returns nothing.", "A caller gets only what follows `return`."
            )
        return Diagnosis("It returns None.", "Does every path through it end in a `return`?")

    # Checks of properties say nothing about numbers, so they neither prove nor refute these.
    compared = [run.error.comparison for run in failing if isinstance(run.error, Mismatch)]
    whats = {comparison.what for comparison in compared if comparison}
    if len(whats) != 1 or not (pairs := _pairs(runs, what := whats.pop(), parameters)):
        return None
    subject = f"The value for {what}" if what else "The result"
    for rule in _RULES:
        with np.errstate(all="ignore"):
            if found := rule(pairs):
                return Diagnosis(f"{subject} {found[0]}.", found[1])
    return None


def _pairs(runs: list[Run], what: str, parameters: dict[int, list[str]]) -> list[_Pair]:
    pairs = []
    for run in runs:
        rows = {}
        for call in run.calls[-1:]:
            for name, value in zip(
                parameters.get(id(call.args[0]), []), call.args[1:], strict=False
            ):
                if type(value) in (list, str) or (isinstance(value, np.ndarray) and value.ndim):
                    rows[printable(name)] = len(value)
        for comparison in run.comparisons:
            if comparison.what == what:
                values = comparison.actual, comparison.expected
                if any(map(is_proxy, values)) or not all(map(expect.is_numeric, values)):
                    return []
                got, wanted = (np.asarray(value, dtype=float) for value in values)
                pairs.append(
                    _Pair(got.reshape(()) if wanted.ndim < got.size == 1 else got, wanted, rows)
                )
    return pairs


def _near(one: Any, other: Any) -> bool:
    same_shape = np.shape(one) == np.shape(other)
    return same_shape and bool(np.allclose(one, other, rtol=5e-4, atol=1e-6))


def _enough(pairs: list[_Pair]) -> bool:
    """One wrong number is off by some factor and by some offset, and so shows neither."""
    wanted = np.concatenate([pair.wanted.ravel() for pair in pairs])
    comparable = all(pair.got.shape == pair.wanted.shape for pair in pairs)
    return comparable and len(np.unique(wanted[wanted != 0].round(9))) > 1


_Found = tuple[str, str] | None


def _not_a_number(pairs: list[_Pair]) -> _Found:
    if any(np.isnan(pair.got).any() for pair in pairs):
        return (
            "holds nan",
            "It comes from 0/0, 0 * inf, inf - inf, or the log of a negative number.",
        )
    return None


def _transposed(pairs: list[_Pair]) -> _Found:
    if all(pair.wanted.ndim == 2 and _near(pair.got.T, pair.wanted) for pair in pairs):
        return "is transposed: its rows should be its columns", "Check the shape that is asked for."
    return None


def _sign(pairs: list[_Pair]) -> _Found:
    if _enough(pairs) and all(_near(-pair.got, pair.wanted) for pair in pairs):
        return "has the right size but the wrong sign", "Look at each minus and each subtraction."
    return None


def _factor(pairs: list[_Pair]) -> _Found:
    if not _enough(pairs):
        return None
    counts = [name for name in pairs[0].rows if all(name in pair.rows for pair in pairs)]
    for name in counts:
        for power, way in ((1, "too large"), (-1, "too small")):
            if all(_near(p.got, p.wanted * np.float64(p.rows[name]) ** power) for p in pairs):
                m = next((pair.rows[name] for pair in pairs if pair.rows[name] != 1), 1)
                if m != 1 and len({pair.rows[name] for pair in pairs}) > 1:
                    says = (
                        f"is {way} by a factor of {m} here, and that is m, the length of `{name}`"
                    )
                    return says, "Where should a sum be a mean, or a mean a sum?"
    got, wanted = _flat(pairs)
    factor = got @ wanted / (wanted @ wanted)
    if not _near(got, factor * wanted) or _near(factor, 1.0) or _near(factor, 0.0):
        return None
    says = f"is always {factor:.4g} times what it should be"
    for name in counts:
        if all(_near(factor, float(pair.rows[name])) for pair in pairs):
            return f"{says}, and that is m, the length of `{name}`", "Should a sum be a mean?"
    return says, "Look for a constant that is missing, or there twice."


def _offset(pairs: list[_Pair]) -> _Found:
    if not _enough(pairs):
        return None
    got, wanted = _flat(pairs)
    offset = float(np.mean(got - wanted))
    if abs(offset) < 1e-3 or not _near(got - wanted, np.full(got.shape, offset)):
        return None
    way = "too high" if offset > 0 else "too low"
    return f"is always {abs(offset):.4g} {way}", "Look at what is added, or where counting starts."


def _first_entry(pairs: list[_Pair]) -> _Found:
    vectors = all(pair.wanted.ndim == 1 and pair.got.shape == pair.wanted.shape for pair in pairs)
    if not vectors or not _enough(pairs) or all(_near(p.got, p.wanted) for p in pairs):
        return None
    if sum(p.wanted.size - 1 for p in pairs) > 1 and all(
        _near(p.got[1:], p.wanted[1:]) for p in pairs
    ):
        return "is wrong in its first entry only", "Is the first entry a special case here, or not?"
    return None


def _flat(pairs: list[_Pair]) -> tuple[np.ndarray, np.ndarray]:
    got, wanted = zip(*((pair.got.ravel(), pair.wanted.ravel()) for pair in pairs), strict=True)
    return np.concatenate(got), np.concatenate(wanted)


_RULES: tuple[Callable[[list[_Pair]], _Found], ...] = (
    _not_a_number,
    _transposed,
    _sign,
    _factor,
    _offset,
    _first_entry,
)

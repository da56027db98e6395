"""What can be said of a wrong answer on any assignment, from its public checks alone.

A finding must hold for every public comparison, and rest on more than one number.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autograder.checks import expect
from autograder.checks.expect import Mismatch
from autograder.judge.explain.returns import PRINTS_ONLY, RETURNS_NONE
from autograder.model.judgement import Diagnosis
from autograder.sandbox.describe import printable
from autograder.sandbox.wire.proxies import is_proxy
from autograder.suites.run import Run

_THAT_IS_M = "and that is m, the length of"


@dataclass(frozen=True)
class _Pair:
    got: np.ndarray
    wanted: np.ndarray
    rows: dict[str, int]  # the length of each argument that has one


def general_finding(runs: list[Run], parameters: dict[int, list[str]]) -> Diagnosis | None:
    """Describe any pattern in an exercise's public failures, such as a wrong sign."""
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
            return PRINTS_ONLY
        return RETURNS_NONE

    # Checks of properties say nothing about numbers, so they neither prove nor refute these.
    compared = [run.error.comparison for run in failing if isinstance(run.error, Mismatch)]
    whats = {comparison.what for comparison in compared if comparison}
    if len(whats) != 1:
        return None
    what = whats.pop()
    pairs = _pairs(runs, what, parameters)
    with np.errstate(all="ignore"):
        found = _pattern_in(pairs) if pairs else None
    subject = f"The value for {what}" if what else "The result"
    return replace(found, says=f"{subject} {found.says}.") if found else None


def _pattern_in(pairs: list[_Pair]) -> Diagnosis | None:
    """Find how the numbers are wrong. What it says still lacks a subject and a full stop."""
    if any(np.isnan(pair.got).any() for pair in pairs):
        nudge = "It comes from 0/0, 0 * inf, inf - inf, or the log of a negative number."
        return Diagnosis("holds nan", nudge)
    if all(pair.wanted.ndim == 2 and _near(pair.got.T, pair.wanted) for pair in pairs):
        nudge = "Check the shape that is asked for."
        return Diagnosis("is transposed: its rows should be its columns", nudge)
    if not _enough(pairs):
        return None
    if all(_near(-pair.got, pair.wanted) for pair in pairs):
        nudge = "Look at each minus and each subtraction."
        return Diagnosis("has the right size but the wrong sign", nudge)
    return _factor(pairs) or _offset(pairs) or _first_entry(pairs)


def _pairs(runs: list[Run], what: str, parameters: dict[int, list[str]]) -> list[_Pair]:
    pairs = []
    for run in runs:
        rows = {}
        for call in run.calls[-1:]:
            function, *arguments = call.args
            for name, value in zip(parameters.get(id(function), []), arguments, strict=False):
                if type(value) in (list, str) or (isinstance(value, np.ndarray) and value.ndim):
                    rows[printable(name)] = len(value)
        for comparison in run.comparisons:
            if comparison.what == what:
                values = comparison.actual, comparison.expected
                if any(map(is_proxy, values)) or not all(map(expect.is_numeric, values)):
                    return []
                got, wanted = (np.asarray(value, dtype=float) for value in values)
                is_boxed_number = wanted.ndim == 0 and got.size == 1
                pairs.append(_Pair(got.reshape(()) if is_boxed_number else got, wanted, rows))
    return pairs


def _near(one: Any, other: Any) -> bool:
    same_shape = np.shape(one) == np.shape(other)
    return same_shape and bool(np.allclose(one, other, rtol=5e-4, atol=1e-6))


def _enough(pairs: list[_Pair]) -> bool:
    """Say whether there are enough numbers to show a pattern.

    Any one wrong number is off by some factor and by some offset, so it is evidence of neither.
    """
    wanted = np.concatenate([pair.wanted.ravel() for pair in pairs])
    comparable = all(pair.got.shape == pair.wanted.shape for pair in pairs)
    return comparable and len(np.unique(wanted[wanted != 0].round(9))) > 1


def _factor(pairs: list[_Pair]) -> Diagnosis | None:
    counts = [name for name in pairs[0].rows if all(name in pair.rows for pair in pairs)]
    for name in counts:
        for power, way in ((1, "too large"), (-1, "too small")):
            if all(_near(p.got, p.wanted * np.float64(p.rows[name]) ** power) for p in pairs):
                m = next((pair.rows[name] for pair in pairs if pair.rows[name] != 1), 1)
                if m != 1 and len({pair.rows[name] for pair in pairs}) > 1:
                    says = f"is {way} by a factor of {m} here, {_THAT_IS_M} `{name}`"
                    return Diagnosis(says, "Where should a sum be a mean, or a mean a sum?")
    got, wanted = _flat(pairs)
    factor = got @ wanted / (wanted @ wanted)
    if not _near(got, factor * wanted) or _near(factor, 1.0) or _near(factor, 0.0):
        return None
    says = f"is always {factor:.4g} times what it should be"
    for name in counts:
        if all(_near(factor, float(pair.rows[name])) for pair in pairs):
            return Diagnosis(f"{says}, {_THAT_IS_M} `{name}`", "Should a sum be a mean?")
    return Diagnosis(says, "Look for a constant that is missing, or there twice.")


def _offset(pairs: list[_Pair]) -> Diagnosis | None:
    got, wanted = _flat(pairs)
    offset = float(np.mean(got - wanted))
    if abs(offset) < 1e-3 or not _near(got - wanted, np.full(got.shape, offset)):
        return None
    says = f"is always {abs(offset):.4g} {'too high' if offset > 0 else 'too low'}"
    return Diagnosis(says, "Look at what is added, or where counting starts.")


def _first_entry(pairs: list[_Pair]) -> Diagnosis | None:
    if any(p.wanted.ndim != 1 for p in pairs) or all(_near(p.got, p.wanted) for p in pairs):
        return None
    later_entries = sum(pair.wanted.size - 1 for pair in pairs)
    if later_entries > 1 and all(_near(pair.got[1:], pair.wanted[1:]) for pair in pairs):
        nudge = "Is the first entry a special case here, or not?"
        return Diagnosis("is wrong in its first entry only", nudge)
    return None


def _flat(pairs: list[_Pair]) -> tuple[np.ndarray, np.ndarray]:
    got, wanted = zip(*((pair.got.ravel(), pair.wanted.ravel()) for pair in pairs), strict=True)
    return np.concatenate(got), np.concatenate(wanted)

"""Names a known mistake by how it behaves on the public checks. Never changes a score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from autograder.results import CheckResult, Diagnosis, ExerciseResult

# Loose enough for an epsilon inside a logarithm, which is no part of the mistake.
_RELATIVE, _ABSOLUTE = 5e-4, 1e-4


@dataclass(frozen=True)
class KnownMistake:
    """What a release may hold of a mistake: its words and its outputs, but not its code."""

    exercise: str
    id: str
    says: str
    nudge: str
    behaviour: list[Any]


def behaviour(checks: Sequence[CheckResult]) -> list[Any]:
    return [check.observed for check in checks if check.public]


def is_telling(observed: list[Any]) -> bool:
    """Passing everything, or raising on everything, is no evidence of any one mistake."""
    return any(observed) and not all(how and how[0] == "raised" for how in observed)


def name_mistake(result: ExerciseResult, known: Sequence[KnownMistake]) -> Diagnosis | None:
    observed = behaviour(result.checks)
    matches = [m for m in known if m.exercise == result.name and alike(m.behaviour, observed)]
    if len({match.id for match in matches}) != 1 or not is_telling(observed):
        return None
    return Diagnosis(matches[0].says, matches[0].nudge, matches[0].id)


def alike(one: Any, other: Any) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(alike, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    return bool(one == other)

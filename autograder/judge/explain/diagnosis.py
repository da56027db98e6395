"""Names a known mistake by how it behaves on the public checks. Never changes a score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from autograder.model.judgement import CheckResult, Diagnosis, ExerciseResult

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
    """List what each public check observed, by which a mistake is recognised."""
    return [check.observed for check in checks if check.public]


def is_telling(observed: list[Any]) -> bool:
    """Say whether a behaviour is evidence of a mistake. Always passing or always raising is not."""
    return any(observed) and not all(map(_raised, observed))


def name_mistake(result: ExerciseResult, known: Sequence[KnownMistake]) -> Diagnosis | None:
    """Give the one known mistake that this result shows, if there is one."""
    observed = behaviour(result.checks)
    own = [mistake for mistake in known if mistake.exercise == result.name]
    matches = [mistake for mistake in own if alike(mistake.behaviour, observed)]
    matches = matches or _apart_from_errors(own, observed)
    if len({match.id for match in matches}) != 1 or not is_telling(observed):
        return None
    return Diagnosis(matches[0].says, matches[0].nudge, matches[0].id)


def _apart_from_errors(known: list[KnownMistake], observed: list[Any]) -> list[KnownMistake]:
    """Find the mistakes that explain every wrong answer of code that also raises somewhere.

    A missing rule often lets an edge case crash, with an error that depends on the spelling.
    """
    answered = [index for index, how in enumerate(observed) if not _raised(how)]
    if not any(observed[index] for index in answered):
        return []
    possible = [
        mistake
        for mistake in known
        if len(mistake.behaviour) == len(observed)
        and all(alike(mistake.behaviour[index], observed[index]) for index in answered)
    ]
    # An error must not hide one of the wrong answers by which the mistake is known.
    shown_in_full = any(
        all(index in answered or not how or _raised(how) for index, how in enumerate(m.behaviour))
        for m in possible
    )
    return possible if shown_in_full else []


def _raised(how: Any) -> bool:
    return bool(how) and how[0] == "raised"


def alike(one: Any, other: Any) -> bool:
    """Say whether two behaviours are the same, apart from small differences in their numbers."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(alike, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    return bool(one == other)

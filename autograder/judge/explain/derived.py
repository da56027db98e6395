"""Chooses which derived mistakes, pairs and inline ones, could be known by their behaviour.

There are many, and each is rarer than an unlisted slip. So a behaviour must say more than that
something is wrong: a wrong gain may show only as a wrong column, as many other slips would.
"""

from collections.abc import Sequence
from typing import Any

from autograder.judge.explain.diagnosis import KnownMistake, is_telling
from autograder.judge.explain.symptoms import Symptom, alike, numbers_in, telling_numbers

_ENOUGH_LABELS = 6
_ENOUGH_REASONS = 3


def recognisable(
    derived: Sequence[KnownMistake], catalogue: Sequence[KnownMistake]
) -> list[KnownMistake]:
    """Keep the derived mistakes that show clearly, and unlike every entry of their exercise."""

    def shows_as_at_home(mistake: KnownMistake) -> bool:
        forms = (m for m in catalogue if (m.exercise, m.id) == (mistake.inline, mistake.id))
        reasons = set() if mistake.beside else _reasons(mistake.behaviour)
        return any(reasons & _reasons(form.behaviour) for form in forms)

    def is_listed(mistake: KnownMistake) -> bool:
        own = (m for m in catalogue if m.exercise == mistake.exercise)
        return any(alike(m.behaviour, mistake.behaviour) for m in own)

    return [
        mistake
        for mistake in derived
        if is_telling(mistake.behaviour)
        and (is_distinctive(mistake.behaviour) or shows_as_at_home(mistake))
        and not is_listed(mistake)
    ]


def is_distinctive(behaviour: list[Any]) -> bool:
    """Say whether a behaviour has enough detail that two unlike slips would hardly share it."""
    numbers = list(numbers_in([Symptom.of(observed).value for observed in behaviour]))
    if len(set(numbers)) > 1 and (telling_numbers(numbers) or len(numbers) >= _ENOUGH_LABELS):
        return True
    return len(_reasons(behaviour)) >= _ENOUGH_REASONS


def _reasons(behaviour: list[Any]) -> set[str]:
    return {Symptom.of(observed).reason for observed in behaviour} - {""}

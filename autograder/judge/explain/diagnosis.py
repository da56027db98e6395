"""Names known mistakes by how they behave on the public checks. Never changes a score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.judge.explain.pairs import Suspect, mistakes_among_two
from autograder.judge.explain.symptoms import Symptom, alike, raised
from autograder.model.judgement import CheckResult, Diagnosis


@dataclass(frozen=True)
class KnownMistake:
    """What a release may hold of a mistake: its words and its outputs, but not its code."""

    exercise: str
    id: str
    says: str
    nudge: str
    behaviour: list[Any]
    inline: str = ""  # the prerequisite whose mistake it is, if `exercise` does that work itself
    beside: str = ""  # the id of a second mistake that is made with it

    @property
    def diagnosis(self) -> Diagnosis:
        """Give the words for a student who makes it."""
        where = f"Look at the part that does the work of `{self.inline}`. " if self.inline else ""
        return Diagnosis(self.says, where + self.nudge, self.id)


def behaviour(checks: Sequence[CheckResult]) -> list[Any]:
    """List what each public check observed, by which a mistake is recognised."""
    return [check.observed for check in checks if check.public]


def is_telling(observed: list[Any]) -> bool:
    """Say whether a behaviour is evidence of a mistake. Always passing or always raising is not."""
    return any(observed) and not all(map(raised, observed))


def name_mistakes(
    observed: list[Any],
    own: Sequence[KnownMistake],
    derived: Callable[[], Sequence[KnownMistake]] = tuple,
    right: Sequence[Any] = (),
) -> Diagnosis | None:
    """Name the known mistakes that an exercise's behaviour shows, if it surely shows any.

    `derived` gives its pairs and inline mistakes, and is called only if none of its `own` fits.
    `right` has what each check's failed comparison expected, so that numbers can be combined.
    """
    if not is_telling(observed):
        return None
    known = [mistake for mistake in own if len(mistake.behaviour) == len(observed)]
    matches = _matches(known, observed)
    if not matches:
        more = [mistake for mistake in derived() if len(mistake.behaviour) == len(observed)]
        known += [mistake for mistake in more if not mistake.beside]
        matches = _matches(known, observed) or _matches(more, observed)
    # Any one of them would explain it, so only what they share is sure.
    ids = set.intersection(*({m.id, m.beside} for m in matches)) - {""} if matches else set()
    if not any(alike(match.behaviour, observed) for match in matches):
        suspects = [Suspect(m.id, list(map(Symptom.of, m.behaviour))) for m in known]
        seen = list(map(Symptom.of, observed))
        found = mistakes_among_two(seen, right or [None] * len(seen), suspects)
        ids = found if found >= ids else ids  # an error may be a second mistake's
    named: dict[str, Diagnosis] = {}
    for mistake in (*matches, *known):  # a form that matches may have words of its own
        if mistake.id in ids and not mistake.beside:
            named.setdefault(mistake.id, mistake.diagnosis)
    if not named:
        return None
    first, *others = named.values()
    return replace(first, others=tuple(others))


def _matches(known: list[KnownMistake], observed: list[Any]) -> list[KnownMistake]:
    exact = [mistake for mistake in known if alike(mistake.behaviour, observed)]
    return exact or _apart_from_errors(known, observed)


def _apart_from_errors(known: list[KnownMistake], observed: list[Any]) -> list[KnownMistake]:
    """Find the mistakes that explain every wrong answer of code that also raises somewhere.

    A missing rule often lets an edge case crash, with an error that depends on the spelling.
    """
    answered = [index for index, how in enumerate(observed) if not raised(how)]
    if not any(observed[index] for index in answered):
        return []
    possible = [
        mistake
        for mistake in known
        if all(alike(mistake.behaviour[index], observed[index]) for index in answered)
    ]
    # An error must not hide one of the wrong answers by which the mistake is known.
    shown_in_full = any(
        all(index in answered or not how or raised(how) for index, how in enumerate(m.behaviour))
        for m in possible
    )
    return possible if shown_in_full else []

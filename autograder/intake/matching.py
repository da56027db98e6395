"""Finds a person by an id that they are known to have. A name never makes a match."""

from collections import defaultdict
from collections.abc import Iterable

from autograder.intake.names import folded, safe_id, words
from autograder.standing import Person
from autograder.submission import Origin

# Their numbers can coincide with a stranger's: a group's, or one from the registrar's series.
_OWN_NUMBERING = ("moodle", "brightspace")


class Directory:
    """A roster, or the rows of a grade sheet. An id that two people share finds neither."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._exact: dict[str, set[Person]] = defaultdict(set)
        self._folded: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            for known in filter(None, (person.id, person.email, *person.other_ids)):
                for spelling in {known, safe_id(known)}:
                    self._exact[spelling].add(person)
                    self._folded[folded(spelling)].add(person)

    def find_id(self, text: str) -> Person | None:
        people = self._exact.get(text) or self._folded.get(folded(text), set())
        return next(iter(people)) if len(people) == 1 else None

    def find(self, origin: Origin) -> Person | None:
        person = self.find_id(origin.student)
        if person and origin.platform in _OWN_NUMBERING and _differ(origin.name, person.name):
            return None
        return person


def _differ(one: str, other: str) -> bool:
    first, second = words(one), words(other)
    if not first or not second or set(first) & set(second):
        return False
    return sorted("".join(first)) != sorted("".join(second))  # 김민준 and 민준 김

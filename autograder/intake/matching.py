"""Finds a person by an id that they are known to have. A name never makes a match."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from autograder.intake.names import folded, safe_id, words
from autograder.standing import Person
from autograder.submission import Origin

# Their numbers can coincide with a stranger's: a group's, or one from the registrar's series.
_OWN_NUMBERING = ("canvas", "moodle", "brightspace")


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
        return _only(self._having(text))

    def find(self, origin: Origin) -> Person | None:
        people = self._having(origin.student)
        if origin.platform in _OWN_NUMBERING:
            people = {person for person in people if not _plainly_differ(origin.name, person.name)}
        return _only(people)

    def _having(self, text: str) -> set[Person]:
        return self._exact.get(text) or self._folded.get(folded(text), set())


def _only(people: set[Person]) -> Person | None:
    return next(iter(people)) if len(people) == 1 else None


def _plainly_differ(one: str, other: str) -> bool:
    """Whether two names in one script have no part in common. Canvas runs the parts together."""
    first, second = _parts(one), _parts(other)
    if not first or not second or first[0][0].isascii() != second[0][0].isascii():
        return False
    return not any(part in "".join(b) for a, b in ((first, second), (second, first)) for part in a)


def _parts(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name)
    return words("".join(letter for letter in letters if not unicodedata.combining(letter)))

"""Finds a person by an id that they are known to have. A name never makes a match."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from autograder.base.names import folded, safe_id, words
from autograder.model.grade import Person
from autograder.model.submission import Origin
from autograder.records.group_names import GroupNames, group_key

# Their numbers can coincide with a stranger's: a group's, or one from the registrar's series.
_OWN_NUMBERING = ("canvas", "moodle", "brightspace")


class PeopleIndex:
    """A roster, or the rows of a grade sheet. An id that two people share finds neither."""

    def __init__(self, people: Iterable[Person]) -> None:
        people = list(people)
        self.groups = GroupNames(person.group for person in people)
        self._exact: dict[str, set[Person]] = defaultdict(set)
        self._folded: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            for known in filter(None, (person.id, person.email, *person.other_ids)):
                for spelling in {known, safe_id(known)}:
                    self._exact[spelling].add(person)
                    self._folded[folded(spelling)].add(person)

    def find_id(self, text: str) -> Person | None:
        """Find the one person with this id, further id or email address."""
        return _only(self._having(text))

    def knows(self, text: str) -> bool:
        """Say whether anyone has this id, further id or email address."""
        return bool(self._having(text))

    def find(self, origin: Origin) -> Person | None:
        """Find who handed in a piece of work. On Moodle, a group's is no one person's."""
        if origin.platform == "moodle" and self.groups.of(origin):
            return None
        people = self._having(origin.student)
        if origin.platform in _OWN_NUMBERING and not origin.group:
            people = {person for person in people if _may_be_named(person, origin.name)}
        return _only(people)

    def _having(self, text: str) -> set[Person]:
        return self._exact.get(text) or self._folded.get(folded(text), set())


def _only(people: set[Person]) -> Person | None:
    return next(iter(people)) if len(people) == 1 else None


def _may_be_named(person: Person, name: str) -> bool:
    """Say whether a download could give this name to this person's work.

    Canvas names a group's work after the group, and numbers it after one member.
    """
    is_their_group = bool(person.group) and group_key(person.group) == group_key(name)
    return is_their_group or not _plainly_differ(name, person.name)


def _plainly_differ(one: str, other: str) -> bool:
    """Whether two names in one script have no part in common. Canvas runs the parts together."""
    first, second = _parts(one), _parts(other)
    if not first or not second or first[0][0].isascii() != second[0][0].isascii():
        return False
    return not any(part in "".join(b) for a, b in ((first, second), (second, first)) for part in a)


def _parts(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name)
    parts = words("".join(letter for letter in letters if not unicodedata.combining(letter)))
    return [part for part in parts if len(part) > 1 or not part.isascii()]  # no initials

"""Finds the student or the group that staff mean by what they typed."""

import difflib
from dataclasses import dataclass
from functools import cached_property

from autograder.base.errors import GraderError
from autograder.base.names import safe_id, words
from autograder.model.grade import Person
from autograder.records.group_names import group_key
from autograder.records.groups import Group
from autograder.records.store import Store


class UnknownStudent(GraderError):
    """Nobody in the class has the id, address or name that was given."""


@dataclass(frozen=True)
class StudentFinder:
    """Looks people up in one assignment's class."""

    assignment: str
    people: dict[str, Person]
    groups: list[Group]
    elsewhere: list[Store]  # with no roster, a student may be known only by their other work

    def find(self, text: str) -> str:
        """Give the id of the one student with this id, further id, email or full name."""
        if text in self.people:
            return text
        known = self._ids_by_label
        found = sorted(set(known.get(text.strip().casefold()) or self._named(text)))
        if len(found) > 1:
            raise GraderError(f"`{text}` could be {' or '.join(found)}. Use one of those ids.")
        if found:
            return found[0]
        for store in self.elsewhere if safe_id(text) == text else []:
            if store.submissions(store.folder_for(text)):
                return store.folder_for(text)
        near = difflib.get_close_matches(text.casefold(), known, n=1)
        raise UnknownStudent(
            f"`{text}` is not on the roster and has not handed in {self.assignment}. "
            + (f"Did you mean `{near[0]}`?" if near else "`grader roster FILE` adds people.")
        )

    def members_of(self, text: str) -> list[str]:
        """List the members of the group with this name. A student's name comes first."""
        is_student = text.strip().casefold() in self._ids_by_label
        return [] if is_student else self._group_members.get(group_key(text), [])

    def _named(self, name: str) -> list[str]:
        """List who has this full name in any order, as a roster may have it: `Doe, Jane`."""
        return self._ids_by_name.get(tuple(sorted(words(name))), [])

    @cached_property
    def _ids_by_name(self) -> dict[tuple[str, ...], list[str]]:
        known: dict[tuple[str, ...], list[str]] = {}
        for person in self.people.values():
            if len(words(person.name)) > 1:
                known.setdefault(tuple(sorted(words(person.name))), []).append(person.id)
        return known

    @cached_property
    def _ids_by_label(self) -> dict[str, list[str]]:
        known: dict[str, list[str]] = {}
        for person in self.people.values():
            for label in {person.id, person.name, person.email, *person.other_ids} - {""}:
                known.setdefault(label.casefold(), []).append(person.id)
        return known

    @cached_property
    def _group_members(self) -> dict[str, list[str]]:
        return {group_key(g.name): [p.id for p in g.everyone] for g in self.groups if g.name}

"""Keeps those who have left the roster, so that their work stays theirs and they can come back."""

from dataclasses import replace

from autograder.model.grade import Person
from autograder.records.disk import Disk
from autograder.records.matching import PeopleIndex

_DROPPED = "dropped.json"


def dropped_people(disk: Disk, roster: list[Person]) -> list[Person]:
    """List those who have left. An id that someone on `roster` has is no longer theirs."""
    stored = disk.load(_DROPPED, list[Person], [])
    present = PeopleIndex(roster if stored else [])
    return [
        replace(
            person,
            email="" if present.knows(person.email) else person.email,
            other_ids=tuple(other for other in person.other_ids if not present.knows(other)),
        )
        for person in stored
        if not present.knows(person.id)
    ]


def save_roster(disk: Disk, roster: list[Person], dropped: list[Person]) -> None:
    """Store the class list and those who have left it. Call it while holding the roster's lock."""
    returning = [
        person for person in disk.load(_DROPPED, list[Person], []) if person not in dropped
    ]
    # Whenever this is cut short, everyone is in at least one of the two lists.
    if dropped:
        disk.save(_DROPPED, [*dropped, *returning], durable=True)
    disk.save("roster.json", roster, durable=True)
    if returning:
        disk.save(_DROPPED, dropped, durable=True)

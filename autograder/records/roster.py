"""The class list."""

from dataclasses import dataclass, replace

from autograder.course import Course
from autograder.intake.matching import Directory
from autograder.intake.names import safe_id
from autograder.records.disk import Disk
from autograder.standing import Person


@dataclass(frozen=True)
class RosterChange:
    people: list[Person]
    added: list[Person]
    dropped: list[Person]


def stored_roster(disk: Disk) -> list[Person]:
    return disk.load("roster.json", list[Person], [])


def set_roster(course: Course, people: list[Person]) -> RosterChange:
    """Replace the list. Those who stay keep their earlier ids, which old hand-ins are under."""
    disk = Disk(course)
    with disk.writing("the roster"):
        before = stored_roster(disk)
        directory, unclaimed = Directory(before), {person.id: person for person in before}
        kept, added = [], []
        taken = {known for person in people for known in (person.id, *person.other_ids)}
        for person in map(_with_safe_id, people):
            found = directory.find_id(person.id) or directory.find_id(person.email)
            if old := unclaimed.pop(found.id, None) if found else None:
                kept.append(_merged(old, person, taken))
            else:
                kept.append(person)
                added.append(person)
        disk.save("roster.json", kept, durable=True)
    return RosterChange(kept, added, list(unclaimed.values()))


def _with_safe_id(person: Person) -> Person:
    """Marks and extensions for someone who has handed in nothing go in a folder of this name."""
    if safe_id(person.id) == person.id:
        return person
    return replace(person, id=safe_id(person.id), other_ids=(person.id, *person.other_ids))


def _merged(old: Person, new: Person, taken: set[str]) -> Person:
    earlier = [
        known for known in (old.id, *old.other_ids) if known not in taken and known != new.id
    ]
    return Person(new.id, new.name or old.name, new.email or old.email, (*new.other_ids, *earlier))

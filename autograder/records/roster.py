"""The class list."""

from dataclasses import dataclass, replace

from autograder.course import Course
from autograder.records.disk import Disk
from autograder.standing import Person


@dataclass(frozen=True)
class RosterChange:
    people: list[Person]
    added: list[Person]
    dropped: list[Person]


def stored_roster(disk: Disk) -> list[Person]:
    return disk.load("roster.json", list[Person], [])


def roster(course: Course) -> list[Person]:
    return stored_roster(Disk(course))


def set_roster(course: Course, people: list[Person]) -> RosterChange:
    """Replace the list. Those who stay keep their earlier ids, which old hand-ins are under."""
    from autograder.intake.matching import Directory

    disk = Disk(course)
    with disk.writing("the roster"):
        before = stored_roster(disk)
        directory, unclaimed = Directory(before), {person.id: person for person in before}
        kept, added = [], []
        for person in people:
            found = directory.find_id(person.id) or directory.find_id(person.email)
            if old := unclaimed.pop(found.id, None) if found else None:
                kept.append(_merged(old, person))
            else:
                kept.append(person)
                added.append(person)
        disk.save("roster.json", kept, durable=True)
    return RosterChange(kept, added, list(unclaimed.values()))


def _merged(old: Person, new: Person) -> Person:
    ids = dict.fromkeys([*new.other_ids, old.id, *old.other_ids])
    others = tuple(other for other in ids if other != new.id)
    return replace(new, name=new.name or old.name, email=new.email or old.email, other_ids=others)

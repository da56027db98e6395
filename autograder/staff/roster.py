"""Reads and replaces the class list."""

from dataclasses import dataclass, replace

from autograder.base.names import safe_id
from autograder.course.directory import Course
from autograder.model.grade import Person
from autograder.nbgrader.opening import open_records, rehearse
from autograder.records.matching import PeopleIndex
from autograder.records.store import Store, stored_roster


@dataclass(frozen=True)
class RosterChange:
    """The new class list, and how it differs from the one before."""

    people: list[Person]
    added: list[Person]
    dropped: list[Person]
    notices: list[str]  # sentences for staff


def current_roster(course: Course) -> list[Person]:
    """Read the class list without writing anything, not even a migration."""
    with rehearse(course) as disk:
        return stored_roster(disk)


def set_roster(course: Course, people: list[Person]) -> RosterChange:
    """Replace the class list. Those who stay keep their earlier ids, which old work is under."""
    disk = open_records(course)
    with disk.writing("the roster"):
        before = stored_roster(disk)
        directory, unclaimed = PeopleIndex(before), {person.id: person for person in before}
        kept, added = [], []
        taken = {known for person in people for known in (person.id, *person.other_ids)}
        for person in map(_with_safe_id, people):
            found = directory.find_id(person.id) or directory.find_id(person.email)
            if found and found.id in unclaimed:
                kept.append(_merged(unclaimed.pop(found.id), person, taken))
            else:
                kept.append(person)
                added.append(person)
        disk.save("roster.json", kept, durable=True)
    notices = [
        f"{name} keeps the groups that it was graded with. To change them: "
        f"grader adjust {name} --from FILE, with columns `student` and `group`."
        for name in course.assignment_names()
        if _has_other_groups(Store(disk, name), kept)
    ]
    return RosterChange(kept, added, list(unclaimed.values()), notices)


def _has_other_groups(store: Store, roster: list[Person]) -> bool:
    kept = {m.person.id: m.person.group for m in store.members() if m.source == "roster"}
    return any(person.group != kept.get(person.id, person.group) for person in roster)


def _with_safe_id(person: Person) -> Person:
    """Give the person an id that can name the folder for their marks and extensions."""
    if safe_id(person.id) == person.id:
        return person
    return replace(person, id=safe_id(person.id), other_ids=(person.id, *person.other_ids))


def _merged(old: Person, new: Person, taken: set[str]) -> Person:
    earlier = [id_ for id_ in (old.id, *old.other_ids) if id_ not in taken and id_ != new.id]
    name, email = new.name or old.name, new.email or old.email
    return replace(new, name=name, email=email, other_ids=(*new.other_ids, *earlier))

"""Reads and replaces the class list."""

from dataclasses import dataclass, replace

from autograder.base.names import safe_id, words
from autograder.course.directory import Course
from autograder.model.grade import Person
from autograder.nbgrader.opening import open_records, rehearse
from autograder.records.matching import PeopleIndex
from autograder.records.rosters import dropped_people, save_roster
from autograder.records.store import Store, stored_roster

_KEEPS_NOBODY = (
    "This list has no id in common with the one before, so nobody counts as dropped. "
    "Import a roster that has both kinds of id, or earlier work will match nobody on it."
)


@dataclass(frozen=True)
class RosterChange:
    """The new class list, and how it differs from the one before."""

    people: list[Person]
    added: list[Person]
    dropped: list[Person]
    returned: list[Person]  # who had been dropped before
    notices: list[str]  # sentences for staff, about groups
    id_notices: list[str]  # and about people whose id seems to have changed


def current_roster(course: Course) -> list[Person]:
    """List everyone whose work a download may hold, dropped or not. Nothing is written."""
    with rehearse(course) as disk:
        roster = stored_roster(disk)
        return [*roster, *dropped_people(disk, roster)]


def set_roster(course: Course, people: list[Person]) -> RosterChange:
    """Replace the class list. Those who stay keep their earlier ids, which old work is under."""
    disk = open_records(course)
    with disk.writing("the roster"):
        before = stored_roster(disk)
        gone = {person.id: person for person in dropped_people(disk, before)}
        unclaimed = {person.id: person for person in before} | gone
        directory = PeopleIndex(unclaimed.values())
        kept, added, returned = [], [], []
        taken = {known for person in people for known in (person.id, *person.other_ids)}
        own_ids = {person.id for person in people}
        for person in map(_with_safe_id, people):
            found = directory.find_id(person.id) or directory.find_id(person.email)
            found = found or _under_a_further_id(person, unclaimed, own_ids)
            if found and found.id in unclaimed:
                kept.append(_merged(unclaimed.pop(found.id), person, taken))
                returned += [person] if found.id in gone else []
            else:
                kept.append(person)
                added.append(person)
        # A list that keeps nobody has another kind of id, as an anonymous worksheet does.
        keeps_nobody = bool(before) and all(person.id in unclaimed for person in before)
        left = [person for person in unclaimed.values() if person.id in gone or not keeps_nobody]
        save_roster(disk, kept, left)
    dropped = [person for person in left if person.id not in gone]
    notices = [
        f"{name} keeps the groups that it was graded with. To change them: "
        f"grader adjust {name} --from FILE, with columns `student` and `group`."
        for name in course.assignment_names()
        if _has_other_groups(Store(disk, name), kept)
    ]
    id_notices = [_KEEPS_NOBODY] if keeps_nobody else _renamed(added, dropped)
    return RosterChange(kept, added, dropped, returned, notices, id_notices)


def _under_a_further_id(
    person: Person, unclaimed: dict[str, Person], own_ids: set[str]
) -> Person | None:
    """Find who had, as their own id, one that the new list gives as this person's further id."""
    further = (other for other in person.other_ids if other not in own_ids)
    return next((unclaimed[other] for other in further if other in unclaimed), None)


def _renamed(added: list[Person], dropped: list[Person]) -> list[str]:
    """Point out those who seem to have a new id, since their earlier work would not count."""
    new_ids = {frozenset(words(person.name)): person.id for person in added if person.name}
    return [
        f"{person.name} was dropped as {person.id} and added as {new_id}. If that is one person, "
        "import a roster that has both ids, or their earlier work is left out."
        for person in dropped
        if (new_id := new_ids.get(frozenset(words(person.name))))
    ]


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

"""Who is in the class for one assignment, who hands in together, and where their work is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from autograder.base.names import folded, safe_id
from autograder.model.grade import Person
from autograder.model.submission import Origin
from autograder.records.formats import Member
from autograder.records.group_names import GroupNames, group_key, is_like_a_group
from autograder.records.matching import PeopleIndex

_WEAKEST_FIRST = ("roster", "worksheet", "sheet")


@dataclass(frozen=True)
class Group:
    """Students who share their submissions. One who works alone is a group with no name."""

    name: str
    members: tuple[Person, ...]
    folders: tuple[str, ...]  # the ids that their work came under
    has_members: bool = True  # if not, one made-up member stands for them
    former: tuple[Person, ...] = ()  # dropped members, whose work and rulings still count for it

    @property
    def everyone(self) -> tuple[Person, ...]:
        """Its members and then the dropped ones, who need its marks if they come back."""
        return (*self.members, *self.former)


class Seating:
    """Sorts the roster and the submissions of one assignment into people and groups."""

    def __init__(
        self,
        roster: list[Person],
        origins: dict[str, Origin],
        members: list[Member],
        *,
        uses_roster_groups: bool,
        dropped: Sequence[Person] = (),
        without_work: Iterable[str] = (),
    ) -> None:
        """`origins` has each folder's newest submission.

        `dropped` have left the roster. `without_work` are ids that only a decision puts here.
        """
        participants = [member.person for member in members if member.source == "participants"]
        members = [member for member in members if member.source != "participants"]
        roster = _with_ids_of(participants, [*roster, *dropped])
        names = GroupNames(person.group for person in (*roster, *(m.person for m in members)))
        # A Canvas group's work comes under one member's id, but a Moodle group's under its own.
        named = {folder: _moodle_group(origin, names) for folder, origin in origins.items()}
        self.group_folders = {folder: name for folder, name in named.items() if name}
        directory = PeopleIndex(roster)
        self.listed = {
            folder: directory.find(origin)
            for folder, origin in origins.items()
            if folder not in self.group_folders
        }
        self._people = _people(roster, origins, self.listed, PeopleIndex(participants))
        # Otherwise the column is as likely to hold lab sections.
        self.works_in_groups = uses_roster_groups or bool(self.group_folders)
        if not self.works_in_groups:
            self._people = {id_: replace(p, group="") for id_, p in self._people.items()}
        self._seat([m for m in members if self.works_in_groups or m.source == "sheet"])
        self._people = {id_: Person(id_) for id_ in without_work} | self._people
        seats = {person.id: (person, group) for group in self._groups() for person in group.members}
        self.everyone = {id_: person for id_, (person, _) in sorted(seats.items())}
        gone = {folded(person.id) for person in dropped}
        self.dropped = {id_ for id_ in seats if self.term_id(id_) in gone}
        self.people = {id_: p for id_, p in self.everyone.items() if id_ not in self.dropped}
        self.groups = {  # by member's id
            id_: self._seen_by(id_, group) for id_, (_, group) in sorted(seats.items())
        }

    def term_id(self, student: str) -> str:
        """Give the id that a student has in every assignment, whichever one their work came under.

        Moodle numbers its participants anew each time, so without a roster it is their address.
        """
        listed, person = self.listed.get(student), self.everyone.get(student)
        if listed:
            return folded(listed.id)
        if person and student in self.listed and student.startswith("participant-"):
            return folded(person.email or f"{student} {person.name}")
        return folded(student)

    def _seen_by(self, student: str, group: Group) -> Group:
        """Give a student's group, with its other members set apart if they have been dropped."""
        former = tuple(p for p in group.members if p.id in self.dropped and p.id != student)
        if not former:
            return group
        members = tuple(person for person in group.members if person not in former)
        return replace(group, members=members, former=former)

    def _seat(self, members: list[Member]) -> None:
        directory = PeopleIndex(self._people.values() if members else [])
        for member in sorted(members, key=lambda member: _WEAKEST_FIRST.index(member.source)):
            given = member.person
            known = find_person(directory, given)
            if known:
                person = replace(_with_ids(self._people[known.id], given), group=given.group)
                self._people[person.id] = replace(person, name=person.name or given.name)
            elif member.source != "roster":
                self._people[safe_id(given.id)] = replace(given, id=safe_id(given.id))

    def _groups(self) -> list[Group]:
        groups = []
        members: dict[str, list[Person]] = {}
        for _, person in sorted(self._people.items()):
            if person.group:
                members.setdefault(group_key(person.group), []).append(person)
            else:
                groups.append(Group("", (person,), self._own_folders([person])))
        shared: dict[str, list[str]] = {}
        for folder, name in sorted(self.group_folders.items()):
            by_id = group_key(_group_id(folder))
            is_known_by_id = by_id in members and group_key(name) not in members
            shared.setdefault(by_id if is_known_by_id else group_key(name), []).append(folder)
        for key, people in members.items():
            folders = (*shared.pop(key, []), *self._own_folders(people))
            groups.append(Group(people[0].group, tuple(people), folders))
        for unclaimed in shared.values():
            nobody = Person(_group_id(unclaimed[0]), self.group_folders[unclaimed[0]])
            groups.append(Group(nobody.name, (nobody,), tuple(unclaimed), has_members=False))
        return groups

    def _own_folders(self, people: list[Person]) -> tuple[str, ...]:
        return tuple(person.id for person in people if person.id in self.listed)


def find_person(directory: PeopleIndex, given: Person) -> Person | None:
    """Find the person that a row of a sheet is about, by any id in the row."""
    ids = filter(None, (given.email, given.id, *given.other_ids))
    return next(filter(None, map(directory.find_id, ids)), None)


def _with_ids(person: Person, other: Person) -> Person:
    ids = dict.fromkeys((*person.other_ids, other.id, *other.other_ids))
    return replace(person, other_ids=tuple(known for known in ids if known != person.id))


def _with_ids_of(participants: list[Person], roster: list[Person]) -> list[Person]:
    directory = PeopleIndex(roster if participants else [])
    found = {find_person(directory, participant): participant for participant in participants}
    return [_with_ids(person, found[person]) if person in found else person for person in roster]


def _moodle_group(origin: Origin, names: GroupNames) -> str:
    if origin.platform != "moodle":
        return ""
    return names.of(origin) or (origin.name if is_like_a_group(origin.name) else "")


def _group_id(folder: str) -> str:
    """Give a group's id for a folder, which may date from when it passed for a participant's."""
    return folder.replace("participant-", "group-")


def _people(
    roster: list[Person],
    origins: dict[str, Origin],
    listed: dict[str, Person | None],
    participants: PeopleIndex,
) -> dict[str, Person]:
    """Give everyone by id. Work stays under the id it came with, whatever the roster becomes."""
    present = {person.id for person in listed.values() if person}
    people = {person.id: person for person in roster if person.id not in present}
    for student, person in listed.items():
        person = person or participants.find(origins[student]) or Person(student)
        others = tuple(other for other in (person.id, *person.other_ids) if other != student)
        name = person.name or origins[student].name
        people[student] = replace(person, id=student, name=name, other_ids=others)
    return people

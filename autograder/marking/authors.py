"""Names the author of some work on the page, or keeps the marker from learning who it is."""

import re
from dataclasses import dataclass

from autograder.intake.kinds import is_named_after, plain_name
from autograder.records.record import Record

_HIDDEN = "[hidden]"
_SHORTEST_NAME = 3
_SHORTEST_NUMBER = 5  # a shorter id is as likely to be a number in the code


@dataclass(frozen=True)
class Author:
    """A student, or a group of students, as one marker may see them."""

    handle: str
    label: str
    telltales: re.Pattern[str] | None = None

    @classmethod
    def of(cls, record: Record, handle: str, *, hidden: bool) -> "Author":
        """Name the author of a record's work."""
        if hidden:
            return cls(handle, f"Student {handle[:5].upper()}", _telltales(record))
        person = record.person
        named = f"{person.name} · {person.id}" if person.name not in ("", person.id) else person.id
        return cls(handle, f"{named} · {record.group.name}" if record.group.name else named)

    def mask(self, text: str) -> str:
        """Give the author's text without their names, ids and files' names, if those are hidden."""
        return self.telltales.sub(_HIDDEN, text) if self.telltales else text


def _telltales(record: Record) -> re.Pattern[str] | None:
    people = record.group.members
    ids = {id_ for p in people for id_ in (p.id, p.email, *p.other_ids)} | {record.group.name}
    ids = {i for i in ids if len(i) >= (_SHORTEST_NUMBER if i.isdigit() else _SHORTEST_NAME)}
    # A single word must match in case too, so that Max is hidden and `max` is not.
    names = {person.name for person in people if " " in person.name}
    words = {w for p in people for w in re.findall(r"\w+", p.name) if len(w) >= _SHORTEST_NAME}
    patterns = {text: f"(?i:{re.escape(text)})" for text in names | _own_file_names(record)}
    patterns |= {text: re.escape(text) for text in ids | words}
    longest_first = "|".join(patterns[text] for text in sorted(patterns, key=len, reverse=True))
    return re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])") if patterns else None


def _own_file_names(record: Record) -> set[str]:
    """Give the paths of the files that the student named themselves."""
    paths = {file.path for submission in record.submissions for file in submission.files}
    if record.attempt:
        work = record.attempt.work
        paths |= {work.path, work.main.name, *(helper.name for helper in work.helpers)}
    assignment = record.assignment
    names = {path.rpartition("/")[2] for path in paths}
    given = {plain_name(name) for name in (*assignment.handed_in, *assignment.files)}
    own = {n for n in names if "." in n and plain_name(n) not in given}
    folders = {path for path in paths if "/" in path}
    return {name for name in own if not is_named_after(name, assignment)} | folders

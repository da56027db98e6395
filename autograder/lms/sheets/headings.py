"""What the headings of a sheet mean."""

import re
from enum import Enum, auto

from autograder.base.names import words
from autograder.records.group_names import GROUP_WORDS

TITLE_ROWS = 50  # the most that may stand above the headings


class ColumnRole(Enum):
    """What a column says about a person.

    The ids come first, down to EMAIL, in the order in which they are preferred as a person's own.
    """

    ID = auto()
    STUDENT_ID = auto()
    USERNAME = auto()
    FURTHER_ID = auto()
    EMAIL = auto()
    STUDENT = auto()  # a name on Canvas, an id in our own export
    NAME = auto()
    FIRST_NAME = auto()
    LAST_NAME = auto()
    GROUP = auto()


ID_ROLES = tuple(role for role in ColumnRole if role.value <= ColumnRole.EMAIL.value)

# Matched against a heading's letters and digits alone.
_HEADINGS = {
    ColumnRole.ID: "id|identifier",
    ColumnRole.STUDENT_ID: (
        "(student|id|matric(ulation)?|roll|candidate|registration)(id|no|nr|num|number)|sid|uid"
        "|(university|campus|orgdefined)id|matrikel(nummer|nr)|idnummer|matricule|matrícula"
        "|학번|学号|學號|学籍番号"
    ),
    ColumnRole.USERNAME: "user(name)?|login(id|name)?|netid|benutzername|anmeldename|아이디",
    ColumnRole.FURTHER_ID: (
        "(sis(user|login)?|integration|user|canvas(user)?|brightspace(user)?)id"
        "|github(id|login|username)?"
    ),
    ColumnRole.EMAIL: "(student)?e?mail(address|adresse)?|courriel|correo(electrónico)?"
    "|이메일(주소)?",
    ColumnRole.STUDENT: "student",
    ColumnRole.NAME: "(full|student|display)?name|vollständigername|nomcomplet|이름|성명|姓名|氏名",
    ColumnRole.FIRST_NAME: "(first|given|fore)names?|first|vorname|prénom|nombre",
    ColumnRole.LAST_NAME: "(last|family|sur)name|last|nachname|nom|apellidos?|성",
    ColumnRole.GROUP: f"(?!pairs)(project)?({GROUP_WORDS}|조|组)(s|n|name|id|no|number)?",
}
_ROLE = re.compile("|".join(f"(?P<{role.name}>{names})" for role, names in _HEADINGS.items()))
_NUMBERED = re.compile(r"(\D{2,}?) ?([1-9]\d*)")
_MOODLE_COLUMNS = 7  # the fewest that a worksheet has


def role_of(heading: str) -> ColumnRole | None:
    """Say what a heading's column tells about a person, if anything."""
    found = _ROLE.fullmatch("".join(words(heading)))
    return ColumnRole[found.lastgroup] if found and found.lastgroup else None


def find_headings(rows: list[list[str]]) -> tuple[int, int]:
    """Find the row that is likeliest to be the headings, and give its strength and its index.

    A strength of 0 means that no row looks like headings.
    """
    strengths = [_strength(rows, index) for index in range(min(len(rows), TITLE_ROWS + 1))] or [0]
    return max(strengths), strengths.index(max(strengths))


def _strength(rows: list[list[str]], index: int) -> int:
    roles = {role for cell in rows[index] if (role := role_of(cell))}
    if roles & {*ID_ROLES, ColumnRole.STUDENT}:
        return 1 + len(roles)
    below = rows[index + 1 : index + 4]
    is_worksheet = len(rows[index]) >= _MOODLE_COLUMNS and moodle_maximum_column(below) is not None
    return int(is_worksheet and all(rows[index][:_MOODLE_COLUMNS]))


def participant_number(cell: str) -> str | None:
    """Give the number in a cell such as Moodle's `Participant 17`, in any language."""
    found = _NUMBERED.fullmatch(cell)
    return found[2] if found else None


def moodle_maximum_column(body: list[list[str]]) -> int | None:
    """Find `Maximum grade` in any language, by the shape of Moodle's worksheet.

    Each row starts with the same word and a number, and repeats one maximum such as 100.00.
    """
    rows = [row for row in body if any(row)]
    starts = (_NUMBERED.fullmatch(row[0]) for row in rows)
    labels = {found[1] if found else None for found in starts}
    width = min(map(len, rows), default=0)
    if len(labels) != 1 or None in labels or width < _MOODLE_COLUMNS:
        return None
    for column in reversed(range(2, width - 2)):
        values = {row[column] for row in rows}
        if len(values) == 1 and re.fullmatch(r"\d+[.,]\d{2,5}", values.pop()):
            return column
    return None

"""Tells a group's name in a download from a student's."""

import re
from collections.abc import Iterable

from autograder.base.names import words
from autograder.model.submission import Origin

GROUP_WORDS = (
    "group|team|pair|gruppe|groupe|grupo|grupa|gruppo|groep|[eé]quipe|equipo"
    "|그룹|모둠|팀|グループ|チーム|小组"
)
_LIKE_A_GROUP = re.compile(rf"(?:{GROUP_WORDS})(?: \w+| ?\d+)|\d+ ?(?:조|組|组|{GROUP_WORDS})")


def group_key(name: str) -> str:
    """Give what a platform leaves of a group's name: the same for `Team #3` and `team_3`."""
    return "".join(words(name)) or name


def is_like_a_group(name: str) -> bool:
    """Say whether a name is such as `Group A` or `Team 3`, which no person has."""
    return bool(_LIKE_A_GROUP.fullmatch(" ".join(words(name))))


class GroupNames:
    """Finds which of the known groups handed in a piece of work."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {group_key(name): name for name in names if name}

    def __contains__(self, name: str) -> bool:
        return group_key(name) in self._names

    def of(self, origin: Origin) -> str:
        """Give the group's name, as it is known here, or "" for one student's work.

        Work that was collected before its group was known has only the name to show it.
        """
        if origin.group:
            return self._names.get(group_key(origin.group), origin.group)
        if origin.platform in ("canvas", "moodle"):
            return self._names.get(group_key(origin.name), "")
        return ""

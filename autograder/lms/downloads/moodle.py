"""Moodle's group downloads, whose folders are named just as students' are."""

from dataclasses import replace

from autograder.lms.downloads.platforms import Label, Labelled, relabel
from autograder.records.group_names import GroupNames, is_like_a_group


def name_moodle_groups(labelled: Labelled, groups: GroupNames) -> Labelled:
    """Give each folder a group's id, if any of them is a group's: Moodle never mixes the two."""
    ours = [label for label, _ in labelled if label.platform == "moodle"]
    if not any(one.group or one.name in groups or is_like_a_group(one.name) for one in ours):
        return labelled
    return relabel(labelled, "moodle", _as_group)


def _as_group(label: Label) -> Label:
    return replace(label, student=label.student.replace("participant-", "group-"), group=label.name)


def other_reading(student: str) -> str:
    """Give `group-17` for `participant-17`, and the reverse."""
    kind, _, number = student.partition("-")
    return f"{'participant' if kind == 'group' else 'group'}-{number}"

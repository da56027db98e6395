"""Canvas's file names, in which a group's number can pass for a user's.

`team_3_4711_998877_trees.py` is from user 4711 of `team_3`. But `doe_4711_998877_2024_trees.py`
has the same shape, and is user 4711's file `2024_trees.py`.
"""

import math
import re
import statistics
from collections import defaultdict
from dataclasses import replace

from autograder.lms.downloads.platforms import Label, Labelled, read_labels, relabel
from autograder.model.submission import Origin
from autograder.records.group_names import GROUP_WORDS, is_like_a_group
from autograder.records.matching import PeopleIndex

_ENDS_IN_A_GROUP_WORD = re.compile(rf"(?i)(?:{GROUP_WORDS})$")


def name_canvas_groups(labelled: Labelled, roster: PeopleIndex) -> Labelled:
    """Move a group's number from the user id back into its name."""
    senders = defaultdict(list)
    for label, _ in labelled:
        if label.platform == "canvas":
            senders[label.name, label.student].append(label)
    plain = [label for labels in senders.values() for label in labels if not _as_group(label)]
    sure = [label.attachment for label in plain if label.attachment]
    typical = statistics.median(sure) if sure else None
    groups = {key for key, labels in senders.items() if _is_group(labels, typical, roster)}

    def with_group(label: Label) -> Label:
        if (label.name, label.student) in groups:
            return _as_group(label) or label
        return replace(label, group=label.name) if is_like_a_group(label.name) else label

    return relabel(labelled, "canvas", with_group)


def attachment_label(origin: Origin, entry: str) -> Label:
    """Read the name of one of the files in a Canvas submission."""
    label = read_labels(entry, is_folder=False)["canvas"]
    grouped = _as_group(label)
    return grouped if grouped and grouped.student == origin.student else label


def _as_group(label: Label) -> Label | None:
    """Read a label as a numbered group's, if its name can be read that way."""
    if label.late or not label.attachment or not label.student.isdigit():
        return None
    other = read_labels(f"_{label.attachment}_{label.file}", is_folder=False).get("canvas")
    if not other or other.name:
        return None
    name = f"{label.name}_{label.student}"
    return replace(other, name=name, group=name)


def _is_group(labels: list[Label], typical_attachment: float | None, roster: PeopleIndex) -> bool:
    """Say whether the files that start with one name and number are a group's.

    The tests go from the best evidence to the weakest.
    """
    readings = [reading for label in labels if (reading := _as_group(label))]
    if len(readings) < len(labels) or len({reading.student for reading in readings}) > 1:
        return False
    if len(labels) > 1:
        return True  # two files never share an attachment id
    alone, grouped = labels[0], readings[0]
    numbered_like_a_group = len(alone.student) <= 2
    named_like_a_group = bool(_ENDS_IN_A_GROUP_WORD.search(alone.name))
    if numbered_like_a_group and named_like_a_group:
        return True
    student_is_listed = bool(roster.find(Origin(alone.student, alone.name, "canvas")))
    if student_is_listed or roster.find_id(grouped.student):
        return not student_is_listed
    if typical_attachment and alone.attachment and grouped.attachment:
        # Attachment ids rise with time, so those of one assignment are close together.
        typical = math.log(typical_attachment)
        distance_alone = abs(math.log(alone.attachment) - typical)
        return abs(math.log(grouped.attachment) - typical) < distance_alone
    far_smaller = len(alone.student) + 2 <= len(grouped.student)
    return named_like_a_group or (numbered_like_a_group and far_smaller)

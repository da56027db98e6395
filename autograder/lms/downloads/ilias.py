"""ILIAS's downloads: `<exercise>/Submissions/<Last>_<First>_<login>_<user id>/`."""

import re
from collections import Counter
from dataclasses import replace

from autograder.lms.downloads.platforms import Label, Labelled
from autograder.records.matching import PeopleIndex

_FOLDER = re.compile(r"(?P<who>[^_]+_[^_]+_.+)_(?P<user>[1-9]\d*)")


def name_ilias_users(labelled: Labelled, roster: PeopleIndex, *, wrapped: bool) -> Labelled:
    """Read a class of plain folders as ILIAS's, if all of them are named as it names them.

    One such name proves little, unless the folders above it have `wrapped` it as ILIAS does.
    """
    found = [_FOLDER.fullmatch(label.student) for label, _ in labelled if _is_plain_folder(label)]
    folders = [folder for folder in found if folder]
    if not folders or len(folders) < len(labelled):
        return labelled
    labels = [_label(folder["who"], roster) for folder in folders]
    logins = Counter(label.student for label in labels)
    # `ada_b_hw_1` and `bo_c_hw_2` end in neither logins nor user ids.
    numbers_repeat = len({folder["user"] for folder in folders}) < len(folders)
    if numbers_repeat or (len(logins) == 1 and not wrapped):
        return labelled
    return [
        (label if logins[label.student] == 1 else replace(label, student=folder["user"]), entry)
        for label, folder, (_, entry) in zip(labels, folders, labelled, strict=True)
    ]


def _is_plain_folder(label: Label) -> bool:
    return label.platform == "folder" and not label.file


def _label(who: str, roster: PeopleIndex) -> Label:
    """Name and logins may both hold underscores. The roster tells them apart, or capitals do."""
    parts = who.split("_")
    starts = range(2, len(parts))
    listed = [start for start in starts if roster.find_id("_".join(parts[start:]))]
    lower_case = [start for start in starts if "_".join(parts[start:]).islower()]
    start = (listed or lower_case or [len(parts) - 1])[0]
    name = " ".join([parts[start - 1], *parts[: start - 1]])
    return Label("ilias", "_".join(parts[start:]), name=name)

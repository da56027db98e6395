"""Works out whose each top-level entry of a download is."""

import re
from collections import Counter
from dataclasses import dataclass

from autograder.base.names import spellings, storable, words
from autograder.intake import limits
from autograder.intake.entries import Entry, Unreadable
from autograder.intake.gather import NOT_WORK, RELEASED, Gatherer, is_clutter
from autograder.intake.kinds import (
    SOURCES,
    FileKind,
    is_named_after,
    kind_of,
    plain_name,
    released_names,
    stem_of,
)
from autograder.lms.downloads.canvas import name_canvas_groups
from autograder.lms.downloads.ilias import name_ilias_users
from autograder.lms.downloads.moodle import name_moodle_groups
from autograder.lms.downloads.platforms import Label, Labelled, read_labels
from autograder.lms.downloads.titles import name_blackboard_users, name_clones
from autograder.model.assignment import Assignment
from autograder.records.matching import PeopleIndex


@dataclass(frozen=True)
class Stray:
    """An entry of a download that is nobody's."""

    path: str
    reason: str


def sort_out(
    root: Entry, assignment: Assignment, roster: PeopleIndex
) -> tuple[Labelled, list[Stray]]:
    """Label each entry of a download with whose it is, and list those that are nobody's."""
    strays: list[Stray] = []
    folder, prefix = root, ""
    for _ in range(limits.FOLDER_DEPTH):
        entries = folder.children(limits.DOWNLOAD_ENTRIES)
        labelled, left = _label(entries, folder.name, assignment)
        strays += [Stray(storable(prefix + entry.name), why) for entry, why in left]
        labelled = name_ilias_users(labelled, roster, wrapped=prefix.count("/") >= 2)
        if len(labelled) != 1 or not _is_wrapper(*labelled[0], root.name, assignment):
            break
        folder = labelled[0][1]
        prefix += f"{folder.name}/"
    return name_moodle_groups(name_canvas_groups(labelled, roster), roster.groups), strays


def _label(
    entries: list[Entry], folder: str, assignment: Assignment
) -> tuple[Labelled, list[tuple[Entry, str]]]:
    left = [(entry, NOT_WORK) for entry in entries if is_clutter(entry.name)]
    entries = [entry for entry in entries if not is_clutter(entry.name)]
    readings = [read_labels(entry.name, entry.is_folder) for entry in entries]
    platform = _platform(entries, readings)
    released = released_names(assignment)
    labelled: Labelled = []
    for entry, labels in zip(entries, readings, strict=True):
        # A Canvas name alone proves little: `ada_2025_1_final.py` has the same shape.
        distinctive = (label for label in labels.values() if label.platform != "canvas")
        if label := labels.get(platform) or next(distinctive, None):
            labelled.append((label, entry))
        elif platform:
            left.append((entry, f"it is not named as {platform.title()} names a student's file"))
        elif plain_name(entry.name) in released:
            left.append((entry, RELEASED))
        elif label := _plain_label(entry, assignment):
            labelled.append((label, entry))
        else:
            left.append((entry, "it is not a folder, zip, program or document named by an id"))
    return name_clones(name_blackboard_users(labelled, assignment), folder, assignment), left


def _platform(entries: list[Entry], readings: list[dict[str, Label]]) -> str:
    """Name the platform that named most of the entries, if one did."""
    unlabelled = sum(
        not labels and (entry.is_folder or kind_of(entry.name) is not FileKind.OTHER)
        for entry, labels in zip(entries, readings, strict=True)
    )
    counts = Counter(platform for labels in readings for platform in labels)
    return next((name for name, count in counts.most_common(1) if count > unlabelled), "")


def _plain_label(entry: Entry, assignment: Assignment) -> Label | None:
    if entry.is_folder or (entry.is_link and "." not in entry.name):
        return Label("folder", entry.name)
    if kind_of(entry.name) is FileKind.OTHER or is_named_after(entry.name, assignment):
        return None
    stem, title = stem_of(entry.name), spellings(assignment.name)
    return Label("folder", re.sub(f"(?i)^{title}[-_ ]+|[-_ ]+{title}$", "", stem), entry.name)


def _is_wrapper(label: Label, entry: Entry, source: str, assignment: Assignment) -> bool:
    """Say whether the only folder of a download holds the class, and not one student's work."""
    if not entry.is_folder or label.platform != "folder":
        return False
    children = _children(entry)
    inside = _label(children, entry.name, assignment)[0]
    if not inside or any(not c.is_folder and is_named_after(c.name, assignment) for c in children):
        return False
    if inside[0][0].platform != "folder" or _leads_to_ilias(inside, assignment):
        return True
    names = (words(stem_of(source)), words(assignment.name), words(assignment.title))
    if words(entry.name) in names or {"submissions", "submitted"} & set(words(entry.name)):
        return True
    # One student may well hand in two drafts, but seldom three, or two folders of them.
    evidence = 0
    for _, child in inside:
        if _holds_work(child, assignment):
            evidence += 2 if kind_of(child.name) in SOURCES else 3
        if evidence >= 6:
            return True
    return False


def _leads_to_ilias(inside: Labelled, assignment: Assignment) -> bool:
    """Say whether these are ILIAS's students or the one folder that holds them, in any language."""

    def are_students(labelled: Labelled) -> bool:
        named = name_ilias_users(labelled, PeopleIndex([]), wrapped=True)
        return any(label.platform == "ilias" for label, _ in named)

    if are_students(inside):
        return True
    middle = inside[0][1]
    is_one_folder = len(inside) == 1 and middle.is_folder
    return is_one_folder and are_students(_label(_children(middle), "", assignment)[0])


def _children(folder: Entry) -> list[Entry]:
    try:
        return folder.children(limits.DOWNLOAD_ENTRIES)
    except Unreadable:
        return []


def _holds_work(entry: Entry, assignment: Assignment) -> bool:
    gatherer = Gatherer()
    marks = [f"def {name}(".encode() for name in assignment.exercises]
    return any(
        file.data
        and kind_of(file.path) in SOURCES
        and 2 * sum(m in file.data for m in marks) > len(marks)
        for file in gatherer.unpack(gatherer.gather([(entry.name, entry)]))
    )

"""Parts a student's id from the assignment's title, where a name runs the two together."""

import os
import re
from contextlib import suppress
from dataclasses import replace

from autograder.base.names import spellings
from autograder.intake import limits
from autograder.intake.entries import Entry, Unreadable
from autograder.lms.downloads.platforms import Labelled
from autograder.model.assignment import Assignment

_RECEIPT = re.compile(r"[^:\n]*: *(?P<name>[^\n]*) \((?P<username>[^()\n]+)\)\r?\n")


def name_blackboard_users(labelled: Labelled, assignment: Assignment) -> Labelled:
    """`<title>_<username>`: a receipt says where the one ends, or else what all names share."""
    ours = [(label, entry) for label, entry in labelled if label.platform == "blackboard"]
    full_names, title = {}, ""
    for label, entry in ours:
        submission = None if label.file else _RECEIPT.match(_start_of(entry))
        if submission and label.student.endswith(f"_{submission['username']}"):
            full_names[label.student] = submission["name"]
            title = label.student.removesuffix(submission["username"])
    stems = [label.student for label, _ in ours]
    title = title or _known_title(stems, "_", assignment) or _shared_start(stems, "_")
    named = []
    for label, entry in labelled:
        if label.platform == "blackboard":
            name = full_names.get(label.student, "")
            label = replace(label, student=label.student.removeprefix(title), name=name)
        named.append((label, entry))
    return named


def name_clones(labelled: Labelled, parent: str, assignment: Assignment) -> Labelled:
    """`<title>-<student>`, as classroom tools name git clones."""
    plain = {label.student: entry for label, entry in labelled if label.platform == "folder"}
    folders = [name for name, entry in plain.items() if entry.is_folder and "-" in name]
    clones = [name for name in folders if _is_clone(plain[name])]
    # GitHub Classroom clones into a folder `<title>-submissions`.
    title = parent.removesuffix("submissions")
    if not (title.endswith("-") and any(name.startswith(title) for name in clones)):
        title = _known_title(folders, "-", assignment)
    if not title and len(clones) > 1:
        title = _shared_start(clones, "-")
    named = []
    for label, entry in labelled:
        student = label.student.removeprefix(title)
        if label.platform == "folder" and student and student not in plain:
            label = replace(label, platform="git", student=student)
        named.append((label, entry))
    return named


def _known_title(names: list[str], separator: str, assignment: Assignment) -> str:
    titles = f"(?i)({spellings(assignment.name)}|{spellings(assignment.title)}){separator}"
    return next((found[0] for name in names if (found := re.match(titles, name))), "")


def _shared_start(names: list[str], separator: str) -> str:
    shared = os.path.commonprefix(names)  # noqa: RUF071 (these are names, not paths)
    return shared[: shared.rfind(separator) + 1]


def _start_of(submission: Entry) -> str:
    with suppress(Unreadable):
        if not submission.is_folder and submission.size <= limits.MB:
            return submission.read()[:500].decode(errors="replace")
    return ""


def _is_clone(folder: Entry) -> bool:
    with suppress(Unreadable):
        return any(child.name == ".git" for child in folder.children(limits.FOLDER_ENTRIES))
    return False

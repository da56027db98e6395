"""Parts a student's id from the assignment's title, where a name runs the two together."""

import os
import re
from contextlib import suppress
from dataclasses import replace

from autograder.base.names import spellings
from autograder.intake import limits
from autograder.intake.entries import Entry, Unreadable
from autograder.lms.downloads.platforms import Label, Labelled, relabel
from autograder.model.assignment import Assignment

# Blackboard adds a text file to each submission, which starts `Name: Ada Ng (ang)`.
_NAME_LINE = re.compile(r"[^:\n]*: *(?P<name>[^\n]*) \((?P<username>[^()\n]+)\)\r?\n")


def name_blackboard_users(labelled: Labelled, assignment: Assignment) -> Labelled:
    """Cut the title from Blackboard's `<title>_<username>`.

    Blackboard's own text files say where the title ends. Without them, it is the assignment's title
    or else the start that all the names share.
    """
    ours = [(label, entry) for label, entry in labelled if label.platform == "blackboard"]
    full_names, title = {}, ""
    for label, entry in ours:
        found = None if label.file else _NAME_LINE.match(_start_of(entry))
        if found and label.student.endswith(f"_{found['username']}"):
            full_names[label.student] = found["name"]
            title = label.student.removesuffix(found["username"])
    stems = [label.student for label, _ in ours]
    title = title or _known_title(stems, "_", assignment) or _shared_start(stems, "_")

    def without_title(label: Label) -> Label:
        name = full_names.get(label.student, "")
        return replace(label, student=label.student.removeprefix(title), name=name)

    return relabel(labelled, "blackboard", without_title)


def name_clones(labelled: Labelled, parent: str, assignment: Assignment) -> Labelled:
    """Cut the title from `<title>-<student>`, which is how classroom tools name git clones."""
    plain = {label.student: entry for label, entry in labelled if label.platform == "folder"}
    folders = [name for name, entry in plain.items() if entry.is_folder and "-" in name]
    clones = [name for name in folders if _is_clone(plain[name])]
    # GitHub Classroom clones into a folder `<title>-submissions`.
    title = parent.removesuffix("submissions")
    if not (title.endswith("-") and any(name.startswith(title) for name in clones)):
        title = _known_title(folders, "-", assignment)
    if not title and len(clones) > 1:
        title = _shared_start(clones, "-")

    def without_title(label: Label) -> Label:
        student = label.student.removeprefix(title)
        is_new_id = student and student not in plain
        return replace(label, platform="git", student=student) if is_new_id else label

    return relabel(labelled, "folder", without_title)


def _known_title(names: list[str], separator: str, assignment: Assignment) -> str:
    titles = f"(?i)({spellings(assignment.name)}|{spellings(assignment.title)}){separator}"
    return next((found[0] for name in names if (found := re.match(titles, name))), "")


def _shared_start(names: list[str], separator: str) -> str:
    shared = os.path.commonprefix(names)  # noqa: RUF071 (these are names, not paths)
    return shared[: shared.rfind(separator) + 1]


def _start_of(entry: Entry) -> str:
    with suppress(Unreadable):
        if not entry.is_folder and entry.size <= limits.MB:
            return entry.read()[:500].decode(errors="replace")
    return ""


def _is_clone(folder: Entry) -> bool:
    with suppress(Unreadable):
        return any(child.name == ".git" for child in folder.children(limits.FOLDER_ENTRIES))
    return False

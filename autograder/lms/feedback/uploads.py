"""The names under which each platform takes feedback back."""

import re

from autograder.base.names import storable
from autograder.lms.downloads.canvas import attachment_label
from autograder.lms.downloads.platforms import participant_id, read_labels
from autograder.model.grade import Person
from autograder.model.submission import Origin

_PAGE = "feedback.html"


def page_name(origin: Origin) -> str:
    """Name a feedback page after a submission to Moodle, Blackboard, Brightspace or ILIAS."""
    label = read_labels(origin.entry, is_folder=False).get(origin.platform)
    if label and label.file:
        return origin.entry.removesuffix(label.file) + _PAGE
    if origin.platform == "blackboard":
        return f"{origin.entry.removesuffix('.txt')}_{_PAGE}"
    return f"{origin.entry}/{_PAGE}"


def participant_page_name(person: Person) -> str | None:
    """Name a page for a Moodle participant who has no folder in the download."""
    prefix = participant_id("")
    # Numbers change with each assignment, so with several it is not clear which one is meant.
    numbers = [known for known in (person.id, *person.other_ids) if known.startswith(prefix)]
    if len(set(numbers)) != 1:
        return None
    name = re.sub(r"[_/\\]", " ", storable(person.name)).strip(". ") or "Participant"
    return f"{name}_{numbers[0].removeprefix(prefix)}_assignsubmission_file/{_PAGE}"


def canvas_names(origin: Origin) -> dict[str, str]:
    """Map the student's name for each file to the name that Canvas matches back to that file.

    Canvas takes the first two numbers in a name for the user and the file, so the number in a
    group's name is run together with it.
    """
    names = {}
    for entry in origin.attachments or (origin.entry,):
        label = attachment_label(origin, entry)
        if label.attachment:
            sender = re.sub(r"^(?=\d)", "group", re.sub(r"_(?=\d)", "", label.name))
            is_plain = not any(part.isdigit() for part in label.name.split("_"))
            names[label.file] = entry if is_plain else sender + entry.removeprefix(label.name)
    return names

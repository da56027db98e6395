"""What a student handed in, and when."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class SubmittedFile:
    """One file as it arrived.

    A file that was not read, such as a link or one that is too large, has the reason in `unread`.
    """

    path: str  # relative, with "/"
    data: bytes | None
    unread: str = ""


@dataclass(frozen=True)
class Origin:
    """Who a submission is from and when it came, as its platform tells it."""

    student: str  # unique in the class, and safe as a folder name
    name: str = ""
    platform: str = "folder"  # or git, canvas, moodle, blackboard, brightspace, ilias, exchange
    entry: str = ""  # the download's own name for it, which a feedback upload must repeat
    submitted_at: datetime | None = None  # aware; None where the platform gives no time
    flagged_late: bool = False
    attachment: int | None = None  # the highest of Canvas's file ids, which rise with time
    attachments: tuple[str, ...] = ()  # Canvas's name for each file
    group: str = ""  # the group's name, where the download shows that the work is a group's


@dataclass(frozen=True)
class Submission:
    """The files that arrived from one student at one time."""

    origin: Origin
    files: tuple[SubmittedFile, ...]
    held: str = ""  # why staff must look, when that was plain on arrival

"""Keeps a course from the machine's other accounts.

Only the course's own folder is closed. What is inside keeps its usual permissions, so that the
copies which nbgrader puts in the exchange stay readable.
"""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_GROUP, _OTHERS = stat.S_IRWXG, stat.S_IRWXO


def close_course(root: Path) -> bool:
    """Take away the access that other accounts have, and say whether there was any to take.

    A folder that is someone else's stays open, and so does one like /tmp that is everyone's.
    """
    if sys.platform == "win32" or is_everyones(root):
        return False
    before = open_paths(root)
    for path in before:
        with suppress(OSError):
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~_unwanted(root))
    if _exchanges(root) and not open_paths(root):
        with suppress(OSError):
            root.chmod(stat.S_IMODE(root.stat().st_mode) | _unwanted(root) & 0o011)
    return open_paths(root) != before


def open_paths(root: Path) -> list[Path]:
    """List what accounts outside the staff can reach, with the course's own folder last."""
    if sys.platform == "win32" or _is_unused_checkout(root):
        return []
    strangers = _OTHERS | (_GROUP if _group_is_everyones(root) else 0)
    reach = root.stat().st_mode & strangers
    exchanges = _exchanges(root)
    if not exchanges:
        return [root] if reach else []
    # Students must pass through the course to an exchange inside it, so all else is closed.
    beside = [path for path in root.iterdir() if path not in exchanges and not path.is_symlink()]
    exposed = [path for path in sorted(beside) if path.stat().st_mode & strangers]
    return [*exposed, root] if reach & ~0o011 else exposed


def is_everyones(folder: Path) -> bool:
    """Say whether all accounts keep their files in a folder, as they do in /tmp."""
    return bool(folder.stat().st_mode & stat.S_ISVTX) or folder == folder.parent


def staff_group(root: Path) -> str:
    """Name the group that the course has been shared with, or give "" if there is none."""
    if sys.platform == "win32" or not root.stat().st_mode & stat.S_IRGRP:
        return ""
    try:
        return root.group() if _group_was_chosen(root) else ""
    except KeyError:  # the group has no name
        return str(root.stat().st_gid)


def _unwanted(root: Path) -> int:
    return _OTHERS if _group_was_chosen(root) else _OTHERS | _GROUP


def _group_was_chosen(root: Path) -> bool:
    """Say whether someone chose the folder's group, in order to share it.

    A new folder has its owner's own group. Any other group, setgid or an ACL is a choice.
    """
    import pwd

    status = root.stat()
    if status.st_mode & stat.S_ISGID:
        return True
    with suppress(OSError, AttributeError):  # only Linux has these
        if "system.posix_acl_access" in os.listxattr(root):
            return True
    with suppress(KeyError):
        return status.st_gid != pwd.getpwuid(status.st_uid).pw_gid
    return False


def _group_is_everyones(root: Path) -> bool:
    """Say whether the folder's group may hold all accounts, as `users` or `staff` often does."""
    with suppress(KeyError):
        if root.owner() == root.group():
            return False
    return not _group_was_chosen(root)


def _exchanges(root: Path) -> list[Path]:
    """Find nbgrader's exchanges in the course. Unlike students' work, they are open to all."""
    with os.scandir(root) as entries:
        folders = [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]
    return [
        folder
        for folder in folders
        if folder.stat().st_mode & stat.S_IWOTH
        and any(inbound.stat().st_mode & _OTHERS == 0o003 for inbound in folder.glob("*/inbound"))
    ]


def _is_unused_checkout(root: Path) -> bool:
    """Say whether this is gradekit's own repository, which is public until a class is graded."""
    return root == Path(__file__).resolve().parents[2] and not (root / "records").exists()

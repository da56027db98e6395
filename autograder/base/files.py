"""Reading with errors that name the fix, and writing that a crash cannot leave half done."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from autograder.base.errors import GraderError


def read_text(path: Path) -> str:
    """Read a UTF-8 file that course staff wrote."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise GraderError(f"{path} is missing. Put it back.") from None
    except UnicodeDecodeError:
        raise GraderError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def write_atomically(
    path: Path, data: bytes | str, *, durable: bool = False, like: Path | None = None
) -> None:
    """Replace `path` in one step, with the permissions of the file `like` if that is given.

    Pass `durable` for data that cannot be made again. It is then flushed to the disk first.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if like:
                shutil.copymode(like, partial)
            file.write(data.encode() if isinstance(data, str) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def ends_with(path: Path, stamp: bytes) -> bool:
    """Say whether a file exists and ends with `stamp`, which shows that it is whole and current."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        file.seek(-len(stamp), os.SEEK_END)
        return file.read() == stamp
    return False

"""Writing that a crash cannot leave half done."""

import os
import secrets
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, data: bytes | str, *, durable: bool = False) -> None:
    """Replace `path` in one step. `durable` data, which cannot be made again, is flushed first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def ends_with(path: Path, stamp: bytes) -> bool:
    """Whether a file that is written with a stamp at its end is there, whole and current."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        file.seek(-len(stamp), os.SEEK_END)
        return file.read() == stamp
    return False

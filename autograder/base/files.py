"""Reading with errors that name the fix, and writing that a crash cannot leave half done."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from autograder.base.errors import GraderError

_FLUSHES_AT_ONCE = 16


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
    partial = _partial_for(path)
    try:
        _write_partial(partial, path, data, durable, like)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def write_durably(files: Mapping[Path, bytes]) -> None:
    """Replace these files in their order, each in one step and only once it is on the disk."""
    from concurrent.futures import ThreadPoolExecutor

    partials = {path: _partial_for(path) for path in files}
    threads = ThreadPoolExecutor(_FLUSHES_AT_ONCE)  # several take little more time than one
    try:
        writes = [threads.submit(_write_partial, partials[p], p, files[p], True) for p in files]
        for path, write in zip(files, writes, strict=True):
            write.result()
            partials[path].replace(path)
            del partials[path]
    finally:
        threads.shutdown(cancel_futures=True)
        for partial in partials.values():
            partial.unlink(missing_ok=True)


def _partial_for(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.partial")


def _write_partial(
    partial: Path, path: Path, data: bytes | str, durable: bool, like: Path | None = None
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with partial.open("xb") as file:
            if like:
                shutil.copymode(like, partial)
            file.write(data.encode() if isinstance(data, str) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:  # which names the partial file, or on a full disk none
        raise OSError(error.errno, error.strerror, str(path)) from None


def ends_with(path: Path, stamp: bytes) -> bool:
    """Say whether a file exists and ends with `stamp`, which shows that it is whole and current."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        file.seek(-len(stamp), os.SEEK_END)
        return file.read() == stamp
    return False

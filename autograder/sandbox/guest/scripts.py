"""Inside the guest: runs a student's file as `python FILE` would, though no process can start."""

import contextlib
import gc
import os
import runpy
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from autograder.sandbox.guest.output import MAX_PRINTED_FOR_CHECK
from autograder.sandbox.wire.names import is_library

_LAST_STANDARD = 2


def run_script(
    arguments: list[str], typed: bytes, folder: str, variables: dict[str, str], merged: bool
) -> tuple[int, bytes, bytes]:
    """Run `python ARGUMENTS` in `folder`, and give its exit status, its output and its errors.

    `arguments` begins with a file, or with `-m` and a module. `variables` are added to the
    environment. If `merged`, the errors go into the output.
    """
    is_module = arguments[0] == "-m"
    _fill_standard_descriptors()
    with contextlib.ExitStack() as stack:
        stdin, stdout, stderr = (
            stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(3)
        )
        stdin.write(typed)
        stdin.seek(0)
        streams = _with_streams([stdin, stdout, stdout if merged else stderr])
        with contextlib.chdir(folder), _as_new_process(), streams:
            os.environ.update(variables)
            sys.argv = arguments[is_module:]
            sys.path.insert(
                0, str(Path.cwd() if is_module else Path(arguments[0]).resolve().parent)
            )
            status = _exit_status(arguments[is_module], is_module)
        return status, _written_to(stdout), _written_to(stderr)


def _fill_standard_descriptors() -> None:
    """Reopen any that an earlier script has closed, or a new file would take its place."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _LAST_STANDARD:
        pass
    os.close(descriptor)


def _written_to(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read(MAX_PRINTED_FOR_CHECK)


def _exit_status(target: str, is_module: bool) -> int:
    try:
        if is_module:
            runpy.run_module(target, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(target, run_name="__main__")
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return (ending.code or 0) % 256
        print(ending.code, file=sys.stderr)
        return 1
    except MemoryError:
        raise
    except Exception as error:
        sys.last_value = error  # as the interpreter does
        traceback.print_exception(error)
        return 1
    return 0


@contextlib.contextmanager
def _with_streams(files: list[IO[bytes]]) -> Iterator[None]:
    """Make these files the standard streams, down to the descriptors that `open(0)` uses."""
    saved = [os.dup(number) for number in range(len(files))]
    for number, file in enumerate(files):
        os.dup2(file.fileno(), number)
    ours = [
        open(number, mode, encoding="utf-8", newline=newline, closefd=False)  # noqa: SIM115
        for number, (mode, newline) in enumerate([("r", None), ("w", "\n"), ("w", "\n")])
    ]
    sys.stdin, sys.stdout, sys.stderr = ours
    try:
        yield
    finally:
        for stream in (sys.stdout, *ours[1:], sys.stderr):
            with contextlib.suppress(Exception):  # the script may have closed or replaced it
                stream.flush()
        sys.stdin, sys.stdout, sys.stderr = ours
        gc.collect()  # so that files which the script left open are written, as at an exit
        for number, descriptor in enumerate(saved):
            os.dup2(descriptor, number)
            os.close(descriptor)


@contextlib.contextmanager
def _as_new_process() -> Iterator[None]:
    """Give the body its own settings and its own copies of the student's modules."""
    before = {name: getattr(sys, name) for name in ("stdin", "stdout", "stderr", "argv")}
    path, variables, loaded = list(sys.path), dict(os.environ), _forget_modules()
    try:
        yield
    finally:
        vars(sys).update(before)
        sys.path[:] = path
        os.environ.clear()
        os.environ.update(variables)
        _forget_modules()
        sys.modules.update(loaded)


def _forget_modules() -> dict[str, Any]:
    """Take every module that came from the guest's folder out of `sys.modules`, and give them."""
    home = f"{Path(tempfile.gettempdir()).resolve()}{os.sep}"  # which is that folder
    own = [
        name
        for name, module in list(sys.modules.items())
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(home)
        and not is_library(name)
    ]
    return {name: sys.modules.pop(name) for name in own}

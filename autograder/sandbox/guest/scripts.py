"""Inside the guest: runs a student's file as `python FILE` would, though no process can start."""

import contextlib
import io
import os
import runpy
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.sandbox.guest.output import MAX_PRINTED_FOR_CHECK
from autograder.sandbox.wire.names import is_library


class _Pipe(io.BytesIO):
    """Keeps what a script writes, up to a limit."""

    def write(self, data: Any) -> int:
        super().write(bytes(data)[: max(MAX_PRINTED_FOR_CHECK - self.tell(), 0)])
        return len(data)

    def close(self) -> None:
        """Stays open, to be read."""


def run_script(
    arguments: list[str], typed: bytes, folder: str, variables: dict[str, str], merged: bool
) -> tuple[int, bytes, bytes]:
    """Run `python ARGUMENTS` in `folder`, and give its exit status, its output and its errors.

    `arguments` begins with a file, or with `-m` and a module. `variables` are added to the
    environment. If `merged`, the errors go into the output.
    """
    stdout = _Pipe()
    stderr = stdout if merged else _Pipe()
    is_module = arguments[0] == "-m"
    with contextlib.chdir(folder), _as_new_process(typed, stdout, stderr):
        os.environ.update(variables)
        sys.argv = arguments[is_module:]
        sys.path.insert(0, str(Path.cwd() if is_module else Path(arguments[0]).resolve().parent))
        status = _exit_status(arguments[is_module], is_module)
    return status, stdout.getvalue(), b"" if merged else stderr.getvalue()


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
def _as_new_process(typed: bytes, stdout: _Pipe, stderr: _Pipe) -> Iterator[None]:
    """Give the body its own streams and its own copies of the student's modules."""
    before = {name: getattr(sys, name) for name in ("stdin", "stdout", "stderr", "argv")}
    path, variables, loaded = list(sys.path), dict(os.environ), _forget_modules()
    sys.stdin, sys.stdout, sys.stderr = (
        io.TextIOWrapper(stream, "utf-8", write_through=True)
        for stream in (io.BytesIO(typed), stdout, stderr)
    )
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
